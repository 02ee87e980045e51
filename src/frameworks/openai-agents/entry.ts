import type {
  AgentOutputType,
  FunctionToolResult,
  Model,
  ModelRequest,
  ToolUseBehavior,
} from "@openai/agents-core";
import { type Agent, Handoff } from "@openai/agents-core";
import { toSmartString } from "@openai/agents-core/utils";
import * as kit from "../../kit.js";
import { missingMember } from "../shared/private-members.js";
import { heldTool } from "./held.js";
import { gatedModel, withoutGate } from "./model.js";
import { type BareAgent, bareRequest } from "./request.js";
import {
  hasNothingToCall,
  markAsOfGatedAgent,
  requireGatedSubAgent,
  requireSignOfSubAgents,
  watchingLoads,
} from "./sub-agents.js";
import { listedTools } from "./tools.js";

/** Options of `gateAgent`. */
export interface GateAgentOptions extends kit.FrameworkOptions {
  /**
   * The model for the agent, and for each agent that it hands off to and that has no model. It may be left out if the
   * agent's own `model` is an object and not a name.
   */
  model?: Model | undefined;
}

/**
 * Gives a copy of an OpenAI Agents agent that has the gate. Its clones keep the gate, and the agents that it hands
 * off to get the same one. An agent that it uses as a tool must be gated first, unless it has nothing to call.
 *
 * @example
 * await run(gateAgent(agent, { model: new OpenAIResponsesModel(client, name) }), input);
 */
export function gateAgent<Context, Output extends AgentOutputType>(
  agent: Agent<Context, Output>,
  { model, ...options }: GateAgentOptions = {},
): Agent<Context, Output> {
  if (typeof kit.fieldsOf(agent).asTool !== "function")
    throw new TypeError("toolgate: gateAgent takes an Agent of @openai/agents 0.20 or later.");
  if (!kit.fieldsOf(agent).hasExplicitModelSettings)
    missingMember("Agent's hasExplicitModelSettings, of 0.20 or later", "@openai/agents-core");
  if (hasGate(agent))
    throw new TypeError(`toolgate: the agent "${agent.name}" has the gate already. Pass the original.`);
  const entry = new kit.Entry(options);
  if (!entry.isObserving) requireSignOfSubAgents();
  const family = { entry, model, copies: new WeakMap() };
  return gatedCopy(agent, requireModel(model ?? agent.model), family);
}

/** One gate, and the gated copy of each agent that shares it. */
interface Family {
  entry: kit.Entry;
  /** The model that was given, for the agents that have none. */
  model: Model | undefined;
  copies: WeakMap<object, Agent>;
}

function hasGate({ model, tools }: Pick<Agent, "model"> & { tools: { name: string }[] }): boolean {
  return withoutGate(model) !== model || tools.some(({ name }) => name === kit.NOT_RUN);
}

function gatedCopy<Context, Output extends AgentOutputType>(
  agent: Agent<Context, Output>,
  model: Model,
  family: Family,
): Agent<Context, Output> {
  // MCP tools and handoffs are known only at run time.
  for (const tool of agent.tools)
    if (tool.type === "function") family.entry.checkSetup(listedTools({ tools: [tool], handoffs: [] }));
  const gated = install(copyOf(agent, model), agent, family);
  family.copies.set(agent, gated as unknown as Agent);
  // This comes after the copy is known, since a sub-agent may lead back to it.
  checkSubAgents(gated, family);
  // Reading the targets gates them, so that one which cannot be gated throws now and not in the middle of a run.
  Array.from(gated.handoffs);
  return gated;
}

function checkSubAgents({ tools }: { tools: { name: string }[] }, { entry }: Family): void {
  if (!entry.isObserving) tools.forEach(requireGatedSubAgent);
}

/** Gives a clone what the SDK's own `clone` leaves out: the original's class, and the application's fields. */
function completed<Clone extends object>(clone: Clone, original: Clone): Clone {
  Object.defineProperties(clone, {
    ...Object.getOwnPropertyDescriptors(original),
    ...Object.getOwnPropertyDescriptors(clone),
  });
  return Object.setPrototypeOf(clone, Object.getPrototypeOf(original));
}

function copyOf<Context, Output extends AgentOutputType>(
  agent: Agent<Context, Output>,
  model: Model,
): Agent<Context, Output> {
  const copy = completed(agent.clone({ model }), agent);
  // Listeners that are added to either agent, before or after, hear of the copy's runs.
  for (const method of ["on", "once", "off", "emit"] as const)
    Object.defineProperty(copy, method, {
      value: agent[method].bind(agent),
      configurable: true,
      writable: true,
    });
  return copy;
}

function gatedTarget(target: Agent, family: Family): Agent {
  if (hasGate(target)) return target;
  const known = family.copies.get(target);
  if (known) return known;
  if (typeof target.model !== "string") return gatedCopy(target, target.model, family);
  if (target.model === "" && family.model && !family.entry.isObserving)
    return gatedCopy(target, family.model, family);
  // An observer must not break a run.
  if (family.entry.isObserving || hasNothingToCall(target)) return target;
  throw new TypeError(
    `toolgate: the agent "${target.name}" is handed off to, but has no model object to gate. Give it one, or hand off to gateAgent(thatAgent, { model }).`,
  );
}

function requireModel(model: string | Model | undefined): Model {
  if (typeof model === "string" || typeof model?.getResponse !== "function") {
    throw new TypeError(
      'toolgate: gateAgent needs a model object, not a name. Pass { model: await new OpenAIProvider().getModel("name") }.',
    );
  }
  return withoutGate(model);
}

/**
 * Puts the gate into the four fields that hold it, as accessors, so that it survives an assignment to any of them
 * and a `clone` that replaces any. `bare` is the agent as it would be without the gate.
 */
function install<Context, Output extends AgentOutputType>(
  agent: Agent<Context, Output>,
  bare: Agent<Context, Output>,
  family: Family,
): Agent<Context, Output> {
  const { entry } = family;
  type Own = Agent<Context, Output>;
  const keep = <Key extends keyof Own>(key: Key, gated: (value: Own[Key]) => Own[Key]): void => {
    let value = gated(agent[key]);
    const set = (given: Own[Key]): void => {
      value = gated(given);
    };
    Object.defineProperty(agent, key, { get: () => value, set, enumerable: true, configurable: true });
  };
  const owner = {
    tools: () => agent.tools,
    // A tool may have been pushed onto the list since.
    beforeRequest: () => checkSubAgents(agent, family),
    bareRequest: (request: ModelRequest) => bareRequest(request, bare as unknown as BareAgent),
  };
  // An observer must not break a run, so it lets go of a model that it cannot wrap.
  keep("model", (model) =>
    entry.isObserving && typeof model === "string" ? model : gatedModel(requireModel(model), entry, owner),
  );
  keep("handoffs", (handoffs) => gatedHandoffs(handoffs, (target) => gatedTarget(target, family)));
  if (!entry.isObserving) {
    keep("tools", (tools) => [
      ...tools.filter(({ name }) => name !== kit.NOT_RUN).map(watchingLoads),
      heldTool<Context>(),
    ]);
    keep("toolUseBehavior", ignoringHeld);
  }
  const clone = agent.clone.bind(agent);
  const value: Own["clone"] = (config) => {
    const gated = install(clone(config), bare.clone(config), family);
    checkSubAgents(gated, family);
    return gated;
  };
  const asTool = agent.asTool.bind(agent) as (options: unknown) => object;
  const markedTool = (options: unknown): object => markAsOfGatedAgent(asTool(options));
  return Object.defineProperties(agent, {
    clone: { value, configurable: true, writable: true },
    asTool: { value: markedTool, configurable: true, writable: true },
  });
}

/** Feedback must never become the run's final output. */
function ignoringHeld(behavior: ToolUseBehavior): ToolUseBehavior {
  if (behavior !== "stop_on_first_tool" && typeof behavior !== "function") return behavior;
  return (context, results: FunctionToolResult[]) => {
    const [first] = results;
    const goOn = { isFinalOutput: false, isInterrupted: undefined } as const;
    if (results.some(({ tool }) => tool.name === kit.NOT_RUN)) return goOn;
    if (typeof behavior === "function") return behavior(context, results);
    if (first?.type !== "function_output") return goOn;
    return { isFinalOutput: true, isInterrupted: undefined, finalOutput: toSmartString(first.output) };
  };
}

// An agent hands off to others, and those must have the gate too. Agents often refer to each other, so a list of
// handoffs is filled in after its agent was made, and may be filled in after it was gated.

/** The same list, which gives each target with the gate. What is written to it goes to the original. */
function gatedHandoffs<List extends object>(handoffs: List, gated: (agent: Agent) => Agent): List {
  const copies = new WeakMap<Handoff, Handoff>();
  function gatedHandoff(handoff: Handoff): Handoff {
    const known = copies.get(handoff);
    if (known) return known;
    const clone = handoff.clone({
      agent: gated(handoff.agent),
      agentName: handoff.agentName,
      // It may choose another agent than the one that it names.
      onInvokeHandoff: async (...args) => gated(await handoff.onInvokeHandoff(...args)),
    });
    const copy = completed(clone, handoff);
    copies.set(handoff, copy);
    return copy;
  }
  return new Proxy(handoffs, {
    get(list, key) {
      const member: unknown = Reflect.get(list, key);
      if (member instanceof Handoff) return gatedHandoff(member);
      return typeof member === "object" && member !== null ? gated(member as Agent) : member;
    },
  });
}

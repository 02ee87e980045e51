import type {
  Agent,
  AgentOutputType,
  FunctionToolResult,
  Model,
  ModelRequest,
  ToolUseBehavior,
} from "@openai/agents-core";
import { toSmartString } from "@openai/agents-core/utils";
import * as kit from "../../kit.js";
import { heldTool } from "./held.js";
import { GatedModel } from "./model.js";
import { type BareAgent, bareRequest } from "./request.js";
import { listedTools } from "./tools.js";

/** Options of `gateAgent`. */
export interface GateAgentOptions extends kit.FrameworkOptions {
  /** The model to use. It may be left out if the agent's own `model` is an object and not a name. */
  model?: Model | undefined;
}

/**
 * Gives a copy of an OpenAI Agents agent that has the gate. Its clones keep the gate. Each agent that it hands
 * off to, or uses as a tool, needs a gate of its own.
 *
 * @example
 * await run(gateAgent(agent, { model: new OpenAIResponsesModel(client, name) }), input);
 */
export function gateAgent<Context, Output extends AgentOutputType>(
  agent: Agent<Context, Output>,
  { model, ...options }: GateAgentOptions = {},
): Agent<Context, Output> {
  if (typeof kit.fieldsOf(agent).hasExplicitModelSettings !== "function")
    throw new TypeError("toolgate: gateAgent takes an Agent of @openai/agents 0.20 or later.");
  const inner = requireModel(model ?? agent.model);
  if (agent.model instanceof GatedModel || agent.tools.some(({ name }) => name === kit.NOT_RUN)) {
    throw new TypeError(`toolgate: the agent "${agent.name}" has the gate already. Pass the original.`);
  }
  const entry = new kit.Entry(options);
  // MCP tools and handoffs are known only at run time.
  for (const tool of agent.tools)
    if (tool.type === "function") entry.checkSetup(listedTools({ tools: [tool], handoffs: [] }));
  const gated = install(agent.clone({ model: inner }), agent, entry);
  // A clone has no listeners. With one emitter, those added to either agent, before or after, hear of its runs.
  return Object.assign(gated, { eventEmitter: kit.fieldsOf(agent).eventEmitter });
}

function requireModel(model: string | Model | undefined): Model {
  if (typeof model === "string" || typeof model?.getResponse !== "function") {
    throw new TypeError(
      'toolgate: gateAgent needs a model object, not a name. Pass { model: await new OpenAIProvider().getModel("name") }.',
    );
  }
  return model instanceof GatedModel ? model.inner : model;
}

/**
 * Puts the gate into the three fields that hold it, as accessors, so that it survives an assignment to any of them
 * and a `clone` that replaces any. `bare` is the agent as it would be without the gate.
 */
function install<Context, Output extends AgentOutputType>(
  agent: Agent<Context, Output>,
  bare: Agent<Context, Output>,
  entry: kit.Entry,
): Agent<Context, Output> {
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
    beforeRequest: () => warnOfBareHandoffs(agent, entry),
    bareRequest: (request: ModelRequest) => bareRequest(request, bare as unknown as BareAgent),
  };
  // An observer must not break a run, so it lets go of a model that it cannot wrap.
  keep("model", (model) =>
    entry.isObserving && typeof model === "string"
      ? model
      : new GatedModel(requireModel(model), entry, owner),
  );
  if (!entry.isObserving) {
    keep("tools", (tools) => [...tools.filter(({ name }) => name !== kit.NOT_RUN), heldTool<Context>()]);
    keep("toolUseBehavior", ignoringHeld);
  }
  const clone = agent.clone.bind(agent);
  const value: Own["clone"] = (config) => install(clone(config), bare.clone(config), entry);
  return Object.defineProperty(agent, "clone", { value, configurable: true, writable: true });
}

function warnOfBareHandoffs(
  { name, handoffs }: { name: string; handoffs: readonly object[] },
  entry: kit.Entry,
): void {
  for (const handoff of entry.isObserving ? [] : handoffs) {
    const target = kit.fieldsOf(kit.fieldsOf(handoff).agent ?? handoff);
    if (!(target.model instanceof GatedModel))
      entry.warnOnce(
        `"${name}" can hand off to "${target.name}", whose calls no gate checks. Hand off to gateAgent(thatAgent).`,
      );
  }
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

import type { Agent, AgentOutputType, FunctionToolResult, Model, ToolUseBehavior } from "@openai/agents-core";
import { toSmartString } from "@openai/agents-core/utils";
import * as kit from "../../kit.js";
import { HELD, heldTool } from "./held.js";
import { GatedModel } from "./model.js";
import { type BareAgent, bareRequest } from "./request.js";
import { listedTools } from "./tools.js";

/** Options of `gateAgent`. */
export interface GateAgentOptions extends kit.FrameworkOptions {
  /** The model to use. It may be left out if the agent's own `model` is an object and not a name. */
  model?: Model | undefined;
}

/**
 * Gives a copy of an OpenAI Agents agent that has the gate. Gate each agent that it hands off to, too.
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
  const inner = model ?? agent.model;
  if (typeof inner === "string" || typeof inner?.getResponse !== "function") {
    throw new TypeError(
      'toolgate: gateAgent needs a model object, not a name. Pass { model: await new OpenAIProvider().getModel("name") }.',
    );
  }
  if (agent.model instanceof GatedModel || agent.tools.some(({ name }) => name === HELD)) {
    throw new TypeError(`toolgate: the agent "${agent.name}" has the gate already. Pass the original.`);
  }
  const entry = new kit.Entry(options);
  // MCP tools and handoffs are known only at run time.
  for (const tool of agent.tools)
    if (tool.type === "function") entry.checkSetup(listedTools({ tools: [tool], handoffs: [] }));
  const gated: Agent<Context, Output> = agent.clone({
    model: new GatedModel(inner, entry, {
      tools: () => gated.tools,
      bareRequest: (request) => bareRequest(request, agent as unknown as BareAgent),
    }),
    ...(!entry.isObserving && {
      tools: [...agent.tools, heldTool<Context>()],
      toolUseBehavior: ignoringHeld(agent.toolUseBehavior),
    }),
  });
  // A clone has no listeners. With one emitter, those added to either agent, before or after, hear of its runs.
  return Object.assign(gated, { eventEmitter: kit.fieldsOf(agent).eventEmitter });
}

/** Feedback must never become the run's final output. */
function ignoringHeld(behavior: ToolUseBehavior): ToolUseBehavior {
  if (behavior !== "stop_on_first_tool" && typeof behavior !== "function") return behavior;
  return (context, results: FunctionToolResult[]) => {
    const [first] = results;
    const goOn = { isFinalOutput: false, isInterrupted: undefined } as const;
    if (results.some(({ tool }) => tool.name === HELD)) return goOn;
    if (typeof behavior === "function") return behavior(context, results);
    if (first?.type !== "function_output") return goOn;
    return { isFinalOutput: true, isInterrupted: undefined, finalOutput: toSmartString(first.output) };
  };
}

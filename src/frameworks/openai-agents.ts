import type { Agent, AgentOutputType, FunctionToolResult, Model, ToolUseBehavior } from "@openai/agents-core";
import type { FrameworkOptions } from "./common/options.js";
import { Referee } from "./common/referee.js";
import { HELD, heldTool } from "./openai-agents/held.js";
import { GatedModel } from "./openai-agents/model.js";
import { specsOf } from "./openai-agents/tools.js";

export type { FrameworkOptions };

/** Options of `gateAgent`. */
export interface GateAgentOptions extends FrameworkOptions {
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
  const inner = model ?? agent.model;
  if (typeof inner === "string" || typeof inner?.getResponse !== "function") {
    throw new TypeError(
      'toolgate: gateAgent needs a model object, not a name. Pass { model: await new OpenAIProvider().getModel("name") }.',
    );
  }
  if (agent.tools.some(({ name }) => name === HELD)) {
    throw new TypeError(`toolgate: the agent "${agent.name}" has the gate already. Pass the original.`);
  }
  const referee = new Referee(options);
  // So that a broken schema throws now. MCP tools and handoffs are known only at run time.
  const functions = agent.tools.filter((tool) => tool.type === "function");
  if (!options.onInvalidTool)
    for (const tool of functions) referee.gateFor(specsOf({ tools: [tool], handoffs: [] }));
  return agent.clone({
    model: new GatedModel(inner, referee),
    tools: [...agent.tools, heldTool<Context>()],
    toolUseBehavior: ignoringHeld(agent.toolUseBehavior),
  });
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
    const finalOutput = typeof first.output === "string" ? first.output : JSON.stringify(first.output);
    return { isFinalOutput: true, isInterrupted: undefined, finalOutput };
  };
}

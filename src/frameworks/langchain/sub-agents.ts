// deepagents gives its sub-agents none of the application's middleware, and keeps them where no hook can add any.
// But callbacks are inherited. So `task` hands down one that throws at any request with tools, and a gate takes it off.
import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import type { Callbacks } from "@langchain/core/callbacks/manager";
import { mergeConfigs, type Runnable, type RunnableConfig } from "@langchain/core/runnables";
import * as kit from "../../kit.js";

const NAME = "toolgate-sub-agents";

class GateDemand extends BaseCallbackHandler {
  name = NAME;
  override raiseError = true;
  override awaitHandlers = true;

  override handleChatModelStart(...[, , , , extra, , metadata]: unknown[]): void {
    const { tools, ls_structured_output_format } = kit.fieldsOf(kit.fieldsOf(extra).options);
    const { langgraph_node, lc_agent_name } = kit.fieldsOf(metadata);
    // A request for structured output, or one that a tool makes for itself, runs no tool.
    if (kit.objectsIn(tools).length === 0 || ls_structured_output_format || langgraph_node === "tools")
      return;
    throw new TypeError(
      `toolgate: the sub-agent "${lc_agent_name}" has no gate, and did not run. Give it "middleware: [gateMiddleware()]". For the default one, pass "subagents: [{ ...GENERAL_PURPOSE_SUBAGENT, tools, middleware: [gateMiddleware()] }]".`,
    );
  }
}

const watched = new WeakSet<object>();

/** Makes deepagents' `task` tool, if it is among these, throw when it starts a sub-agent that has no gate. */
export function watchSubAgents(tools: readonly unknown[]): void {
  for (const tool of kit.objectsIn(tools)) {
    const isTask = tool.name === "task" && "subagent_type" in kit.fieldsOf(kit.fieldsOf(tool.schema).shape);
    if (!isTask || watched.has(tool)) continue;
    watched.add(tool);
    // A `wrapToolCall` hook would be plainer, but its mere presence makes LangChain rethrow the errors of every tool.
    const invoke = (tool as unknown as Runnable).invoke.bind(tool);
    tool.invoke = (input: unknown, config: RunnableConfig = {}) => {
      const { callbacks } = mergeConfigs({ callbacks: config.callbacks }, { callbacks: [new GateDemand()] });
      return invoke(input, { ...config, callbacks });
    };
  }
}

/** The callbacks for a request that has a gate. */
export function withoutGateDemand(callbacks: Callbacks | undefined): Callbacks | undefined {
  if (!callbacks || Array.isArray(callbacks))
    return callbacks?.filter((one) => kit.fieldsOf(one).name !== NAME);
  const copy = callbacks.copy();
  for (const handler of copy.handlers.filter(({ name }) => name === NAME)) copy.removeHandler(handler);
  return copy;
}

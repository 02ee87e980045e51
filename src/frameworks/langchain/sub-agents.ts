// deepagents gives its sub-agents none of the application's middleware, and keeps them where no hook can add any.
// So `task` hands down a demand for a gate.
import type { Runnable, RunnableConfig } from "@langchain/core/runnables";
import * as kit from "../../kit.js";
import { type Objection, withGateDemand } from "./demand.js";

const toSubAgent: Objection = (options, { langgraph_node, lc_agent_name }) =>
  // A request that a tool makes for itself is the application's own business.
  langgraph_node === "tools" || !canRunTools(options)
    ? undefined
    : `the sub-agent "${lc_agent_name}" has no gate, and did not run. Give it "middleware: [gateMiddleware()]". For the default one, pass "subagents: [{ ...GENERAL_PURPOSE_SUBAGENT, tools, middleware: [gateMiddleware()] }]".`;

/** A tool that only carries structured output has no handler. */
function canRunTools({ tools, ls_structured_output_format }: kit.Fields): boolean {
  const { method } = kit.fieldsOf(kit.fieldsOf(ls_structured_output_format).kwargs);
  if (method === "function_calling" || method === "functionCalling") return false;
  return kit.objectsIn(tools).some((tool) => !isOfToolStrategy(kit.fieldsOf(tool.function ?? tool)));
}

/** `toolStrategy` gives its tool this name unless the schema has a title, and these words unless it has a description. */
function isOfToolStrategy({ name, description }: kit.Fields): boolean {
  return (
    /^extract-\d+$/.test(`${name}`) || `${description}`.startsWith("Tool for extracting structured output")
  );
}

/** deepagents does not mark its `task` tool. Any two of three signs will do, so that it is still found if one changes. */
function isTask({ name, schema }: kit.Fields): boolean {
  const { shape, properties } = kit.fieldsOf(schema);
  const keys = kit.fieldsOf(shape ?? properties);
  const signs = [
    name === "task",
    "subagent_type" in keys,
    Object.values(keys).some((key) =>
      `${kit.fieldsOf(key).description}`.startsWith("Name of the agent to use."),
    ),
  ];
  return signs.filter(Boolean).length >= 2;
}

const watched = new WeakSet<object>();

/** Makes deepagents' `task` tool, if it is among these, throw when it starts a sub-agent that has no gate. */
export function watchSubAgents(tools: readonly unknown[]): void {
  for (const tool of kit.objectsIn(tools)) {
    if (watched.has(tool) || !isTask(tool)) continue;
    watched.add(tool);
    // A `wrapToolCall` hook would be plainer, but its mere presence makes LangChain rethrow the errors of every tool.
    const invoke = (tool as unknown as Runnable).invoke.bind(tool);
    tool.invoke = (input: unknown, config: RunnableConfig = {}) =>
      invoke(input, { ...config, callbacks: withGateDemand(config.callbacks, toSubAgent) });
  }
}

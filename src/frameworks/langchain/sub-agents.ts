// deepagents gives its sub-agents none of the application's middleware, and keeps them where no hook can add any.
// But callbacks are inherited. So `task` hands down one that throws at any request with tools, and a gate takes it off.
import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import type { Callbacks } from "@langchain/core/callbacks/manager";
import { mergeConfigs, type Runnable, type RunnableConfig } from "@langchain/core/runnables";
import * as kit from "../../kit.js";
import { isGatedFetch } from "../shared/gated-fetch.js";
import { missingMember } from "../shared/private-members.js";

const NAME = "toolgate-sub-agents";

class GateDemand extends BaseCallbackHandler {
  name = NAME;
  override raiseError = true;
  override awaitHandlers = true;

  override handleChatModelStart(...[model, , , , extra, , metadata]: unknown[]): void {
    const { langgraph_node, lc_agent_name } = kit.fieldsOf(metadata);
    const { configuration } = kit.fieldsOf(kit.fieldsOf(model).kwargs);
    // A request that a tool makes for itself is the application's own business.
    if (langgraph_node === "tools" || isGatedFetch(kit.fieldsOf(configuration).fetch)) return;
    const { options, invocation_params } = kit.fieldsOf(extra);
    if (!options && !invocation_params)
      missingMember("the options that a callback is given", "@langchain/core");
    if (!canRunTools({ ...kit.fieldsOf(invocation_params), ...kit.fieldsOf(options) })) return;
    throw new TypeError(
      `toolgate: the sub-agent "${lc_agent_name}" has no gate, and did not run. Give it "middleware: [gateMiddleware()]". For the default one, pass "subagents: [{ ...GENERAL_PURPOSE_SUBAGENT, tools, middleware: [gateMiddleware()] }]".`,
    );
  }
}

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

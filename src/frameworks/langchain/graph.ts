import type { BaseLanguageModelInput } from "@langchain/core/language_models/base";
import {
  AIMessage,
  type BaseMessage,
  coerceMessageLikeToMessage,
  HumanMessage,
} from "@langchain/core/messages";
import { ensureConfig, mergeConfigs, Runnable, type RunnableConfig } from "@langchain/core/runnables";
import * as kit from "../../kit.js";
import { heldTool, restored } from "./held.js";
import { ModelCall } from "./model-call.js";
import { toolsOf } from "./tools.js";

/** What `gateGraph` gives. */
export interface GatedGraph<Tool> {
  /** Use it in place of `model.bindTools(tools)`. */
  model: Runnable<BaseLanguageModelInput, AIMessage>;
  /** Give these to `ToolNode`. They are the same tools, and one that answers the calls that may not run. */
  tools: Tool[];
}

interface ChatModel {
  bindTools?(tools: never[], options?: never): Runnable;
}

/**
 * Puts the gate into a hand-built LangGraph graph. `bindOptions` go to `bindTools`, such as `tool_choice`.
 *
 * @example
 * const gated = gateGraph({ model, tools });
 * graph.addNode("model", async ({ messages }) => ({ messages: [await gated.model.invoke(messages)] }));
 * graph.addNode("tools", new ToolNode(gated.tools));
 */
export function gateGraph<Tool extends object>(
  {
    model,
    tools,
    bindOptions,
  }: { model: ChatModel; tools: readonly Tool[]; bindOptions?: object | undefined },
  options?: kit.FrameworkOptions,
): GatedGraph<Tool> {
  if (typeof model?.bindTools !== "function" || !Array.isArray(tools))
    throw new TypeError(
      "toolgate: gateGraph takes { model, tools }: a chat model before bindTools, and an array.",
    );
  if (!("type" in new HumanMessage("")))
    throw new TypeError("toolgate: gateGraph needs version 1 or later of the package @langchain/core.");
  const entry = new kit.Entry(options);
  const specs = toolsOf(tools);
  entry.checkSetup(
    specs,
    specs.map(([name]) => name),
  );
  const bound = model.bindTools([...tools] as never[], bindOptions as never);
  const request = { tools, model, toolChoice: kit.fieldsOf(bindOptions).tool_choice };
  // A graph's reducer may append where it should replace, so held calls are given their names back only for the model.
  const held = entry.isObserving ? [] : [heldTool() as unknown as Tool];
  return { model: new GatedModel(bound, entry, request), tools: [...tools, ...held] };
}

/** It starts no run of its own, so a graph's events are those of the model alone. Tokens still stream through them. */
class GatedModel extends Runnable<BaseLanguageModelInput, AIMessage> {
  lc_namespace = ["toolgate"];

  constructor(
    private readonly bound: Runnable,
    private readonly entry: kit.Entry,
    private readonly request: ConstructorParameters<typeof ModelCall>[2],
  ) {
    super();
  }

  async invoke(input: BaseLanguageModelInput, config?: RunnableConfig): Promise<AIMessage> {
    const messages = messagesOf(input);
    const call = new ModelCall(this.entry, messages, this.request);
    if (call.notice) return call.notice;
    const listening = mergeConfigs(ensureConfig(config), { callbacks: [call.listener.callbacks] });
    const message: unknown = await this.bound.invoke(restored(messages), listening);
    if (!AIMessage.isInstance(message))
      throw new TypeError("toolgate: gateGraph needs a model that answers with an AIMessage.");
    return (await call.check(message))?.message ?? message;
  }
}

function messagesOf(input: BaseLanguageModelInput): BaseMessage[] {
  if (typeof input === "string") return [new HumanMessage(input)];
  return Array.isArray(input) ? input.map(coerceMessageLikeToMessage) : input.toChatMessages();
}

import type { BaseLanguageModelInput } from "@langchain/core/language_models/base";
import {
  AIMessage,
  type BaseMessage,
  coerceMessageLikeToMessage,
  HumanMessage,
} from "@langchain/core/messages";
import { ensureConfig, Runnable, type RunnableConfig, RunnableLambda } from "@langchain/core/runnables";
import * as kit from "../../kit.js";
import { heldTool, restored } from "./held.js";
import { ModelCall } from "./model-call.js";
import { advertising, toolsOf } from "./tools.js";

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
      "toolgate: gateGraph takes { model, tools }: a chat model before bindTools, and an array. Call withFallbacks or withRetry on the model that it gives.",
    );
  if (!("type" in new HumanMessage("")))
    throw new TypeError("toolgate: gateGraph needs version 1 or later of the package @langchain/core.");
  const entry = new kit.Entry(options);
  const specs = toolsOf(tools);
  entry.checkSetup(
    specs,
    specs.map(([name]) => name),
  );

  // A graph's reducer may append where it should replace, so calls that did not run are given their names back only for the model.
  const held = entry.isObserving ? [] : [heldTool() as unknown as Tool];
  return { model: new GatedModel(model, entry, tools, bindOptions), tools: [...tools, ...held] };
}

/** It starts no run of its own, so a graph's events are those of the model alone. Tokens still stream through them. */
class GatedModel extends Runnable<BaseLanguageModelInput, AIMessage> {
  lc_namespace = ["toolgate"];

  // LangChain unwraps a runnable that has a field named `bound`, and rejects one with `tools`, so these avoid its names.
  private readonly withTools: Runnable;
  private readonly chatModel: ChatModel;
  private readonly entry: kit.Entry;
  private readonly ownTools: readonly object[];
  private readonly options: object | undefined;

  constructor(model: ChatModel, entry: kit.Entry, tools: readonly object[], options: object | undefined) {
    super();
    this.withTools = model.bindTools?.([...tools] as never[], options as never) as Runnable;
    this.chatModel = model;
    this.entry = entry;
    this.ownTools = tools;
    this.options = options;
  }

  /** By this and the next, `createReactAgent` and `createAgent` know a chat model, and then call `bindTools`. */
  _modelType(): string {
    return "base_chat_model";
  }

  _streamResponseChunks(): never {
    throw new TypeError("toolgate: a gated model gives whole messages. Call invoke or stream.");
  }

  get profile(): unknown {
    return kit.fieldsOf(this.chatModel).profile;
  }

  bindTools(tools: readonly object[], options?: object): GatedModel {
    const own = tools.filter((tool) => kit.fieldsOf(tool).name !== kit.NOT_RUN);
    if (own.length === tools.length && !this.entry.isObserving)
      throw new TypeError(
        "toolgate: use gateGraph's model with its tools, one of which answers refused calls, and without gateMiddleware.",
      );
    const given = Object.entries(options ?? {}).filter(([, value]) => value !== undefined);
    return new GatedModel(this.chatModel, this.entry, own, { ...this.options, ...Object.fromEntries(given) });
  }

  /** That request offers none of the tools, so it has nothing to check. */
  withStructuredOutput(...args: unknown[]): Runnable {
    const structured = (
      this.chatModel as { withStructuredOutput(...args: unknown[]): Runnable }
    ).withStructuredOutput(...args);
    return RunnableLambda.from((input: BaseLanguageModelInput) => restored(messagesOf(input))).pipe(
      structured,
    );
  }

  async invoke(input: BaseLanguageModelInput, config?: RunnableConfig): Promise<AIMessage> {
    const messages = messagesOf(input);
    const call = new ModelCall(this.entry, messages, {
      tools: this.ownTools,
      model: this.chatModel,
      toolChoice: kit.fieldsOf(config).tool_choice ?? kit.fieldsOf(this.options).tool_choice,
    });
    if (call.notice) return call.notice;
    const ensured = ensureConfig(config);
    const listening = { ...ensured, callbacks: call.listener.joinedTo(ensured) };
    const bound = call.offers
      ? (this.chatModel.bindTools?.(
          advertising(this.ownTools, call.offers) as never[],
          this.options as never,
        ) as Runnable)
      : this.withTools;
    let message: unknown;
    try {
      message = await bound.invoke(restored(messages), listening);
    } catch (error) {
      return call.recover(error);
    }
    if (!AIMessage.isInstance(message))
      throw new TypeError("toolgate: gateGraph needs a model that answers with an AIMessage.");
    return (await call.check(message))?.message ?? message;
  }
}

function messagesOf(input: BaseLanguageModelInput): BaseMessage[] {
  if (typeof input === "string") return [new HumanMessage(input)];
  return Array.isArray(input) ? input.map(coerceMessageLikeToMessage) : input.toChatMessages();
}

import { AIMessage, type AIMessageFields } from "@langchain/core/messages";
import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";
import { isCallBlock, isCallItem } from "./turn.js";

/** A call as it was sent, and as it should stand in the history. */
export interface Rewrite {
  sent: ToolCall;
  id: string;
  name: string;
  args: kit.Fields;
  isKept: boolean;
}

/** The parts of a message that hold calls. */
export interface Body {
  content: unknown;
  tool_calls: kit.Fields[];
  additional_kwargs: kit.Fields;
  response_metadata: kit.Fields;
}

/** Rewrites every copy of each call, since integrations differ in which one they send back. */
export function rewritten(message: AIMessage, rewrites: readonly Rewrite[]): Body {
  const { tool_calls: chatCalls, ...additional_kwargs }: kit.Fields = message.additional_kwargs;
  const response_metadata: kit.Fields = { ...message.response_metadata };

  /** Copies are paired with calls by id, and in order where ids repeat. One that is no call's is dropped. */
  const patched = (
    list: unknown[],
    isCall: (entry: kit.Fields) => boolean,
    patch: (entry: kit.Fields, rewrite: Rewrite) => kit.Fields,
  ): unknown[] => {
    const waiting = [...rewrites];
    return list.flatMap((entry) => {
      if (!kit.isFields(entry) || !isCall(entry)) return [entry];
      const [id, name] = [
        kit.nonEmpty(entry.call_id ?? entry.id),
        entry.name ?? kit.fieldsOf(entry.function).name,
      ];
      const at = waiting.findIndex(({ sent }) => (id && sent.id ? sent.id === id : sent.name === name));
      const [rewrite] = at === -1 ? [] : waiting.splice(at, 1);
      return rewrite?.isKept ? [patch(entry, rewrite)] : [];
    });
  };

  const keptChatCalls = patched(kit.objectsIn(chatCalls), Boolean, (call, { id, name, args }) => ({
    ...call,
    id,
    function: { name, arguments: JSON.stringify(args) },
  }));
  if (keptChatCalls.length > 0) additional_kwargs.tool_calls = keptChatCalls;
  if (Array.isArray(response_metadata.output)) {
    response_metadata.output = patched(response_metadata.output, isCallItem, (item, { id, name, args }) => ({
      ...item,
      call_id: id,
      name,
      arguments: JSON.stringify(args),
    }));
  }
  const content = Array.isArray(message.content)
    ? patched(message.content, isCallBlock, ({ error: _, ...block }, { id, name, args }) =>
        block.type === "tool_use"
          ? { ...block, id, name, input: args }
          : { ...block, type: "tool_call", id, name, args },
      )
    : message.content;
  const tool_calls = rewrites
    .filter(({ isKept }) => isKept)
    .map(({ sent, id, name, args }) => ({
      ...message.tool_calls?.find((call) => call.id === sent.id),
      type: "tool_call",
      id,
      name,
      args,
    }));
  return { content, tool_calls, additional_kwargs, response_metadata };
}

/** The message with another body. LangChain replaces a message by its id. */
export function withBody({ id, name, usage_metadata }: AIMessage, body: Body, note?: kit.Note): AIMessage {
  const response_metadata = { ...body.response_metadata, ...(note && { toolgate: note }) };
  return new AIMessage({ id, name, usage_metadata, ...body, response_metadata } as AIMessageFields);
}

import type { AIMessage } from "@langchain/core/messages";
import { callOf } from "../../adapters/common/turn.js";
import { fields, objects, word } from "../../adapters/common/wire.js";
import { callsIn as chatCallsIn } from "../../adapters/openai/chat-calls.js";
import { CallDeltas } from "../../adapters/openai/chat-deltas.js";
import type { JsonObject } from "../../json.js";
import type { ToolCall } from "../../verdict.js";

export function isCallBlock({ type }: JsonObject): boolean {
  return type === "tool_use" || type === "tool_call" || type === "invalid_tool_call";
}

export function isCallItem({ type }: JsonObject): boolean {
  return type === "function_call";
}

/**
 * A message's calls as the model wrote them. `tool_calls` is no evidence of that: while streaming, LangChain
 * closes cut text to fill it, and otherwise leaves broken calls out. Each mode keeps the text somewhere else.
 */
export function callsIn(message: AIMessage): ToolCall[] {
  const sources = [
    chunkedCalls(objects(fields(message).tool_call_chunks)),
    chatCallsIn({
      tool_calls: objects(message.additional_kwargs.tool_calls).filter((call) => call.function),
    }),
    objects(fields(message.response_metadata).output)
      .filter(isCallItem)
      .map((item) => callOf(item.call_id, item.name, item.arguments)),
    objects(message.content)
      .filter(isCallBlock)
      .map((block) => callOf(block.id, block.name, block.input ?? block.args)),
  ];
  const written = sources.map((calls) => calls.filter(isReal)).find((calls) => calls.length > 0) ?? [];
  const parsed = [...(message.tool_calls ?? []), ...(message.invalid_tool_calls ?? [])]
    .map(({ id, name, args }) => callOf(id, name, args))
    .filter(isReal);
  // An integration may have made up an id for a call that came without one, and that is no further call.
  const isWritten = ({ id, name }: ToolCall): boolean =>
    written.some((call) => (call.id && id ? call.id === id : call.name === name));
  return [...written, ...parsed.filter((call) => !isWritten(call))];
}

/** Reasoning and server tools leave calls with neither an id nor a name. */
function isReal({ id, name }: ToolCall): boolean {
  return Boolean(id ?? name);
}

function chunkedCalls(chunks: JsonObject[]): ToolCall[] {
  const deltas = new CallDeltas();
  for (const { index, id, name, args, isCustomTool } of chunks) {
    deltas.add({ index, id, function: { name, arguments: args }, isCustomTool });
  }
  return deltas.finish().map(({ id, function: body, isCustomTool }) => {
    const { name, arguments: text } = fields(body);
    // LangChain gives a free-text tool its text under this key.
    return callOf(id, name, isCustomTool ? { input: word(text) ?? "" } : text);
  });
}

import type { AIMessage } from "@langchain/core/messages";
import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";

export function isCallBlock({ type }: kit.Fields): boolean {
  return type === "tool_use" || type === "tool_call" || type === "invalid_tool_call";
}

export function isCallItem({ type }: kit.Fields): boolean {
  return type === "function_call";
}

/**
 * A message's calls as the model wrote them. `tool_calls` is no evidence of that: while streaming, LangChain
 * closes cut text to fill it, and otherwise leaves broken calls out. Each mode keeps the text somewhere else.
 */
export function callsIn(message: AIMessage): ToolCall[] {
  const sources = [
    chunkedCalls(kit.objectsIn(kit.fieldsOf(message).tool_call_chunks)),
    kit
      .objectsIn(message.additional_kwargs.tool_calls)
      .filter((call) => call.function)
      .map(({ id, function: body }) => kit.toCall(id, kit.fieldsOf(body).name, kit.fieldsOf(body).arguments)),
    kit
      .objectsIn(kit.fieldsOf(message.response_metadata).output)
      .filter(isCallItem)
      .map((item) => ({
        ...kit.toCall(item.call_id, item.name, item.arguments),
        unfinished: item.status === "incomplete",
      })),
    kit
      .objectsIn(message.content)
      .filter(isCallBlock)
      .map((block) => kit.toCall(block.id, block.name, block.input ?? block.args)),
  ];
  const written = sources.map((calls) => calls.filter(isReal)).find((calls) => calls.length > 0) ?? [];
  const parsed = [...(message.tool_calls ?? []), ...(message.invalid_tool_calls ?? [])]
    .map(({ id, name, args }) => kit.toCall(id, name, args))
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

function chunkedCalls(chunks: kit.Fields[]): ToolCall[] {
  const deltas = new kit.CallDeltas();
  for (const { index, id, name, args, isCustomTool } of chunks)
    deltas.add({ index, id, name, arguments: args, isText: Boolean(isCustomTool) });
  // LangChain gives a free-text tool its text under this key.
  return deltas
    .finish()
    .map(({ call, isText }) => (isText ? { ...call, arguments: { input: call.arguments ?? "" } } : call));
}

function isThought({ type }: kit.Fields): boolean {
  return /thinking|reasoning/.test(`${type}`);
}

/** What a message says besides its calls. */
export function saidIn({
  content,
  additional_kwargs,
  response_metadata,
}: AIMessage): Pick<
  kit.TurnFacts,
  "text" | "reasoning" | "otherCalls" | "hasHiddenReasoning" | "hasOtherOutput"
> {
  const blocks = kit.objectsIn(content);
  const items = kit.objectsIn(kit.fieldsOf(response_metadata).output);
  return {
    text: kit.joinedText([content, ...blocks.map(({ type, text }) => type === "text" && text)]),
    reasoning: kit.joinedText([
      additional_kwargs.reasoning_content,
      ...blocks.map(({ thinking, reasoning }) => thinking ?? reasoning),
    ]),
    hasHiddenReasoning: Boolean(additional_kwargs.reasoning) || blocks.some(isThought),
    hasOtherOutput:
      Boolean(additional_kwargs.refusal ?? additional_kwargs.audio) ||
      blocks.some((block) => block.type !== "text" && !isThought(block) && !isCallBlock(block)),
    otherCalls: [...blocks, ...items].filter(
      (one) => /(?:tool_use|_call)$/.test(`${one.type}`) && !isCallBlock(one) && !isCallItem(one),
    ),
  };
}

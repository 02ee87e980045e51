import type { ToolCall } from "../../index.js";
import {
  type Fields,
  FinishReasons,
  fieldsOf,
  firstAnswer,
  hasAlternatives,
  isFields,
  joinedText,
  nonEmpty,
  objectsIn,
  type TurnFacts,
  toCall,
  tokenCount,
} from "../../kit.js";
import { mergeDelta } from "./merge.js";

/** Whether an entry of `tool_calls` is free text. Deltas, and some servers, give no `type`. */
export function isCustom(call: Fields): boolean {
  return isFields(call.custom) && (call.type === "custom" || !isFields(call.function));
}

/** The call of the older `functions` API. Some servers repeat a tool call there, or leave it blank. */
export function legacyCall({ function_call: call, tool_calls }: Fields): Fields | undefined {
  return isFields(call) && (call.name || call.arguments) && objectsIn(tool_calls).length === 0
    ? call
    : undefined;
}

function callsIn(message: Fields): ToolCall[] {
  const legacy = legacyCall(message);
  if (legacy) return [toCall(undefined, legacy.name, legacy.arguments)];
  return objectsIn(message.tool_calls).map((call) => {
    const body = fieldsOf(isCustom(call) ? call.custom : call.function);
    return toCall(call.id, body.name, isCustom(call) ? body.input : body.arguments);
  });
}

/** The facts of a message, and of the completion around it. */
export function factsOf(message: Fields, { usage, model, id }: Fields, isCountSummed: boolean): TurnFacts {
  const { content, reasoning_content, reasoning, reasoning_details } = message;
  const { completion_tokens, completion_tokens_details } = fieldsOf(usage);
  const parts = objectsIn(content);
  const thoughts = [...objectsIn(reasoning_details), ...parts.flatMap(({ thinking }) => objectsIn(thinking))];
  return {
    calls: callsIn(message),
    message,
    text: joinedText([content, ...parts.map(({ text }) => text)]),
    reasoning:
      nonEmpty(reasoning_content) ?? nonEmpty(reasoning) ?? joinedText(thoughts.map(({ text }) => text)),
    outputTokens: tokenCount(completion_tokens),
    reasoningTokens: tokenCount(fieldsOf(completion_tokens_details).reasoning_tokens),
    isCountSummed,
    model,
    responseId: id,
  };
}

/** The facts of a whole completion, if it has a message. Some gateways give its text and its calls a choice each. */
export function factsOfCompletion(completion: Fields): TurnFacts | undefined {
  const all = objectsIn(completion.choices);
  const first = firstAnswer(all);
  const choices = (first.length > 0 ? first : all.filter(({ index }) => index === all[0]?.index)).filter(
    ({ message }) => isFields(message),
  );
  if (choices.length === 0) return undefined;
  const reasons = new FinishReasons();
  const merged: Fields = { content: null };
  for (const { message, finish_reason } of choices) {
    mergeDelta(merged, message as Fields);
    if (callsIn(message as Fields).length > 0) reasons.callGrew(callsIn(merged).length - 1);
    reasons.add(finish_reason).end();
  }
  const message = choices.length === 1 ? (choices[0]?.message as Fields) : merged;
  return {
    ...factsOf(message, completion, choices.length < all.length && hasAlternatives(all)),
    ...reasons.finish(),
  };
}

/** Groq answers a call that it cannot parse with an error, which the SDKs throw. This gives that error's code. */
export function failedCallCode(error: unknown): string | undefined {
  const body = fieldsOf(fieldsOf(error).error);
  return [fieldsOf(error).code, body.code, fieldsOf(body.error).code].includes("tool_use_failed")
    ? "tool_use_failed"
    : undefined;
}

import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";
import { mergeDelta } from "./merge.js";

/** The call of the older `functions` API. Some servers repeat a tool call there, or leave it blank. */
export function legacyCall({ function_call: call, tool_calls }: kit.Fields): kit.Fields | undefined {
  return kit.isFields(call) && (call.name || call.arguments) && kit.objectsIn(tool_calls).length === 0
    ? call
    : undefined;
}

function callsIn(message: kit.Fields): ToolCall[] {
  const legacy = legacyCall(message);
  if (legacy) return [kit.toCall(undefined, legacy.name, legacy.arguments)];
  return kit.objectsIn(message.tool_calls).map((call) => {
    const body = kit.fieldsOf(kit.isCustomCall(call) ? call.custom : call.function);
    return kit.toCall(call.id, body.name, kit.isCustomCall(call) ? body.input : body.arguments);
  });
}

function thoughtsIn({ reasoning_details, content }: kit.Fields): kit.Fields[] {
  return [
    ...kit.objectsIn(reasoning_details),
    ...kit.objectsIn(content).flatMap(({ thinking }) => kit.objectsIn(thinking)),
  ];
}

/** What a message or a delta says. Some servers give the same reasoning in several fields. */
export function wordsIn(message: kit.Fields): { text: string; reasoning: string } {
  const { content, reasoning_content, reasoning } = message;
  return {
    text: kit.nonEmpty(content) ?? kit.joinedText(kit.objectsIn(content).map(({ text }) => text)),
    reasoning:
      kit.nonEmpty(reasoning_content) ??
      kit.nonEmpty(reasoning) ??
      kit.joinedText(thoughtsIn(message).map(({ text }) => text)),
  };
}

/** The facts of a message, and of the completion around it. */
export function factsOf(message: kit.Fields, completion: kit.Fields, isCountSummed: boolean): kit.TurnFacts {
  const { prompt_tokens, completion_tokens, completion_tokens_details } = kit.chatUsageIn(completion) ?? {};
  return {
    calls: callsIn(message),
    message,
    ...wordsIn(message),
    hasHiddenReasoning: [...thoughtsIn(message), ...kit.objectsIn(message.thinking_blocks)].some(
      ({ text }) => !text,
    ),
    hasOtherOutput:
      Boolean(message.refusal || message.audio) ||
      kit.objectsIn(message.images).length > 0 ||
      kit.objectsIn(message.content).some(({ type }) => type !== "text" && type !== "thinking"),
    inputTokens: kit.tokenCount(prompt_tokens),
    outputTokens: kit.tokenCount(completion_tokens),
    reasoningTokens: kit.tokenCount(kit.fieldsOf(completion_tokens_details).reasoning_tokens),
    isCountSummed,
    model: completion.model,
    responseId: completion.id,
  };
}

/** The facts of a whole completion, if it has a message. Some gateways give its text and its calls a choice each. */
export function factsOfCompletion(completion: kit.Fields): kit.TurnFacts | undefined {
  const all = kit.objectsIn(completion.choices);
  const first = kit.firstAnswer(all);
  const choices = (first.length > 0 ? first : all.filter(({ index }) => index === all[0]?.index)).filter(
    ({ message }) => kit.isFields(message),
  );
  if (choices.length === 0) return undefined;
  const reasons = new kit.FinishReasons();
  const merged: kit.Fields = { content: null };
  for (const { message, finish_reason } of choices) {
    mergeDelta(merged, message as kit.Fields);
    if (callsIn(message as kit.Fields).length > 0) reasons.callGrew(callsIn(merged).length - 1);
    reasons.add(finish_reason).end();
  }
  const error = kit.reportedError(completion);
  if (error) reasons.fail(error);
  const message = choices.length === 1 ? (choices[0]?.message as kit.Fields) : merged;
  return {
    ...factsOf(message, completion, choices.length < all.length && kit.hasAlternatives(all)),
    ...reasons.finish(),
    rawFinishReason: choices.map((choice) => kit.nonEmpty(choice.native_finish_reason)).findLast(Boolean),
  };
}

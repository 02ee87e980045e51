import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";

/** `toolCall` and `executableCode` parts are run by the server. */
export function isCall({ functionCall }: kit.Fields): boolean {
  return kit.isFields(functionCall);
}

export function callIn({ functionCall }: kit.Fields): ToolCall {
  const { id, name, args, willContinue, partialArgs } = kit.fieldsOf(functionCall);
  // A call that is still in pieces has no `args`, and must not run as a call without any.
  return willContinue || partialArgs
    ? { ...kit.toCall(id, name, args), unfinished: true }
    : kit.toCall(id, name, args);
}

/** A prompt that was blocked has no candidate to carry a reason. */
export function blockReason({ promptFeedback }: kit.Fields): unknown {
  return kit.fieldsOf(promptFeedback).blockReason;
}

export function factsOf(content: kit.Fields, response: kit.Fields, isCountSummed: boolean): kit.TurnFacts {
  const parts = kit.objectsIn(content.parts);
  const usage = kit.fieldsOf(response.usageMetadata);
  return {
    calls: parts.filter(isCall).map(callIn),
    message: content,
    text: kit.joinedText(parts.map(({ text, thought }) => !thought && text)),
    reasoning: kit.joinedText(parts.map(({ text, thought }) => thought && text)),
    hasOtherOutput: parts.some(
      (part) => !isCall(part) && Object.keys(part).some((key) => !/^(?:text$|thought)/.test(key)),
    ),
    inputTokens: kit.tokenCount(usage.promptTokenCount),
    // Thoughts count against the cap too.
    outputTokens: kit.tokenCount(usage.candidatesTokenCount, usage.thoughtsTokenCount),
    reasoningTokens: kit.tokenCount(usage.thoughtsTokenCount),
    isCountSummed,
    model: response.modelVersion,
    responseId: response.responseId,
  };
}

import type { ToolCall } from "../../index.js";
import {
  type Fields,
  fieldsOf,
  isFields,
  joinedText,
  objectsIn,
  type TurnFacts,
  toCall,
  tokenCount,
} from "../../kit.js";

/** `toolCall` and `executableCode` parts are run by the server. */
export function isCall({ functionCall }: Fields): boolean {
  return isFields(functionCall);
}

export function callIn({ functionCall }: Fields): ToolCall {
  const { id, name, args, willContinue, partialArgs } = fieldsOf(functionCall);
  // A call that is still in pieces has no `args`, and must not run as a call without any.
  return willContinue || partialArgs
    ? { ...toCall(id, name, args), unfinished: true }
    : toCall(id, name, args);
}

/** A prompt that was blocked has no candidate to carry a reason. */
export function blockReason({ promptFeedback }: Fields): unknown {
  return fieldsOf(promptFeedback).blockReason;
}

export function factsOf(content: Fields, response: Fields, isCountSummed: boolean): TurnFacts {
  const parts = objectsIn(content.parts);
  const usage = fieldsOf(response.usageMetadata);
  return {
    calls: parts.filter(isCall).map(callIn),
    message: content,
    text: joinedText(parts.map(({ text, thought }) => !thought && text)),
    reasoning: joinedText(parts.map(({ text, thought }) => thought && text)),
    // Thoughts count against the cap too.
    outputTokens: tokenCount(usage.candidatesTokenCount, usage.thoughtsTokenCount),
    reasoningTokens: tokenCount(usage.thoughtsTokenCount),
    isCountSummed,
    model: response.modelVersion,
    responseId: response.responseId,
  };
}

import { isObject, type JsonObject } from "../../json.js";
import { callOf, type Found } from "../common/turn.js";
import { fields, objects, tokens, word } from "../common/wire.js";

/** `toolCall` and `executableCode` parts are run by the server. */
export function isCall({ functionCall }: JsonObject): boolean {
  return isObject(functionCall);
}

/** A prompt that was blocked has no candidate to carry a reason. */
export function reasonIn(
  candidate: JsonObject | undefined,
  { promptFeedback }: JsonObject,
): string | undefined {
  return word(candidate?.finishReason) ?? word(fields(promptFeedback).blockReason);
}

export function foundIn(
  content: JsonObject,
  response: JsonObject,
  finishReason: string | null | undefined,
): Found {
  const calls = objects(content.parts)
    .filter(isCall)
    .map(({ functionCall }) => fields(functionCall));
  const usage = fields(response.usageMetadata);
  return {
    calls: calls.map(({ id, name, args }) => callOf(id, name, args)),
    message: content,
    // A call that is still in pieces has no `args`, and must not run as a call without any.
    finishReason: calls.some(({ willContinue, partialArgs }) => willContinue || partialArgs)
      ? null
      : finishReason,
    // Thoughts count against the cap too.
    outputTokens: tokens(usage.candidatesTokenCount, usage.thoughtsTokenCount),
    model: response.modelVersion,
    responseId: response.responseId,
  };
}

import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";

export function callsIn({ tool_calls }: kit.Fields): ToolCall[] {
  return kit
    .objectsIn(tool_calls)
    .map(({ id, function: body }) => kit.toCall(id, kit.fieldsOf(body).name, kit.fieldsOf(body).arguments));
}

/** `last` is the whole response, or a stream's last part. */
export function factsOf(message: kit.Fields, last: kit.Fields): kit.TurnFacts {
  return {
    calls: callsIn(message),
    message,
    text: kit.joinedText([message.content]),
    hasOtherOutput: Array.isArray(message.images) && message.images.length > 0,
    reasoning: kit.nonEmpty(message.thinking),
    inputTokens: kit.tokenCount(last.prompt_eval_count),
    outputTokens: kit.tokenCount(last.eval_count),
    model: last.model,
    responseId: last.created_at,
  };
}

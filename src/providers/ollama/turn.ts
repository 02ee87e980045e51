import type { ToolCall } from "../../index.js";
import { type Fields, fieldsOf, nonEmpty, objectsIn, type TurnFacts, toCall, tokenCount } from "../../kit.js";

export function callsIn({ tool_calls }: Fields): ToolCall[] {
  return objectsIn(tool_calls).map(({ id, function: body }) =>
    toCall(id, fieldsOf(body).name, fieldsOf(body).arguments),
  );
}

/** `last` is the whole response, or a stream's last part. */
export function factsOf(message: Fields, last: Fields): TurnFacts {
  return {
    calls: callsIn(message),
    message,
    text: nonEmpty(message.content),
    reasoning: nonEmpty(message.thinking),
    outputTokens: tokenCount(last.eval_count),
    model: last.model,
    responseId: last.created_at,
  };
}

// What the Chat adapter and gateFetch must read alike in a Chat Completions exchange.
import { type Fields, fieldsOf, isFields } from "./fields.js";
import { outputCapOf } from "./output-cap.js";
import type { RequestFacts } from "./steps/types.js";

/** What a Chat request says that reading its response needs. */
export function chatFactsOf(request: Fields): RequestFacts {
  return {
    model: request.model,
    maxOutputTokens: outputCapOf(request),
    toolChoice: request.tool_choice ?? request.function_call,
    wantsJson: `${fieldsOf(request.response_format).type}`.startsWith("json"),
  };
}

/** Whether an entry of `tool_calls` is free text. Deltas, and some servers, give no `type`. */
export function isCustomCall(call: Fields): boolean {
  return isFields(call.custom) && (call.type === "custom" || !isFields(call.function));
}

/** The token counts of a completion or a chunk. Groq's streams have them in a field of their own. */
export function chatUsageIn({ usage, x_groq }: Fields): Fields | undefined {
  return [usage, fieldsOf(x_groq).usage]
    .filter(isFields)
    .find(({ completion_tokens }) => typeof completion_tokens === "number");
}

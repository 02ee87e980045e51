import * as kit from "../../../kit.js";
import { type Log, outcomeOf } from "../log.js";

/** Reports the results that some messages hold, in any API's form. Chat, Responses and Ollama cannot mark an error. */
export function answerFrom(log: Pick<Log, "answer">, messages: readonly kit.Fields[]): void {
  for (const part of messages.flatMap((message) => [
    message,
    ...kit.objectsIn(message.content ?? message.parts),
  ])) {
    const { type, is_error, toolResult } = part;
    const response = part.functionResponse ?? part.function_response;
    if (type === "tool_result") log.answer({ id: part.tool_use_id }, outcomeOf(is_error));
    else if (type === "function_result") log.answer({ id: part.call_id }, outcomeOf(is_error));
    else if (kit.isFields(toolResult))
      log.answer(
        { id: toolResult.toolUseId },
        toolResult.status ? outcomeOf(toolResult.status === "error") : "unknown",
      );
    else if (kit.isFields(response)) log.answer(response, outcomeOf(kit.fieldsOf(response.response).error));
    else if (part.tool_call_id ?? part.call_id)
      log.answer({ id: part.tool_call_id ?? part.call_id }, "unknown");
  }
}

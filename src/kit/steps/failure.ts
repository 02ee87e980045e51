import { fieldsOf, nonEmpty, objectsIn } from "../fields.js";
import { parseErrorReason, reportedError } from "../server-errors.js";

/**
 * Throws if a response, or an event of its stream, reports its own failure. It came with the status 200, so most SDKs do
 * not. A server's parse error is left alone, since that is a failed round.
 */
export function throwIfFailed(sent: unknown): void {
  const error = errorIn(sent);
  if (!error || parseErrorReason(error)) return;
  const { code, type, status, message } = fieldsOf(error);
  const words = nonEmpty(error) ?? nonEmpty(message) ?? "it gave no reason";
  throw Object.assign(new Error(`toolgate: the response failed: ${words}`, { cause: error }), {
    code: code ?? type ?? status ?? "failed",
  });
}

function errorIn(sent: unknown): unknown {
  const own = fieldsOf(sent);
  // The events of Responses and of Interactions hold the whole response.
  const response = fieldsOf(own.response ?? own.interaction ?? own);
  const { errors, status } = response;
  const stated = reportedError(response);
  // Some gateways write "no error" as an object of nulls.
  if (nonEmpty(stated) || Object.values(fieldsOf(stated)).some(Boolean)) return stated;
  // An event about one hosted call may have a status too.
  if (status === "failed" && !own.item_id) return objectsIn(errors)[0] ?? {};
  return own.type === "error" || own.event_type === "error" ? own : undefined;
}

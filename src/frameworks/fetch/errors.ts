// The errors that a client gets from the gate, in the form that it shows to a person.
import * as kit from "../../kit.js";

export const NOT_CHECKED = "the server's answer is no chat completion, so its calls could not be checked.";
/** An error page may be long, and says what matters first. */
const MOST_QUOTED = 2000;

export function errorBody(message: string): kit.Fields {
  return { error: { message: `toolgate: ${message}`, type: "invalid_request_error", code: "toolgate" } };
}

export function errorResponse(status: number, message: string, path = ""): Response {
  // Ollama's own API has the words where the others have an object.
  const body = path.endsWith("/api/chat") ? { error: `toolgate: ${message}` } : errorBody(message);
  return Response.json(body, { status });
}

/**
 * A server's error as the chunk of a stream that has already begun with status 200. Many clients show only the
 * message, so that has the status too.
 */
export function errorChunk(status: number, text: string): kit.Fields {
  // Gemini puts its error in a list.
  const [body] = [kit.strictObject(`{"body":${text}}`)?.body].flat();
  const given = kit.fieldsOf(body).error ?? body;
  const error = typeof given === "string" ? { message: given } : kit.fieldsOf(given);
  const words = kit.nonEmpty(error.message) ?? (text.trim().slice(0, MOST_QUOTED) || "(no body)");
  const message = status < 300 ? words : `${status} ${words}`;
  return { error: { code: status, ...error, message, status } };
}

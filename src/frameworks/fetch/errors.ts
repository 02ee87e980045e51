// The errors that a client gets from the gate, in the form that it shows to a person.
import * as kit from "../../kit.js";

export const NOT_CHECKED = "the server's answer is no chat completion, so its calls could not be checked.";
/** An error page may be long, and says what matters first. */
const MOST_QUOTED = 2000;

/** It has the status, for a stream that has already begun with 200. */
export function errorBody(status: number, message: string): kit.Fields {
  const type = status < 500 ? "invalid_request_error" : "server_error";
  return { error: { message: `toolgate: ${message}`, type, code: "toolgate", status } };
}

/** An error that came under status 200, where every client looks for one. */
export function reportedBody(chunk: kit.Fields): kit.Fields {
  const error = kit.reportedError(chunk) ?? chunk;
  return { error: typeof error === "string" ? { message: error } : error };
}

export function errorResponse(status: number, message: string, path = ""): Response {
  // Ollama's own API has the words where the others have an object.
  const body = path.endsWith("/api/chat") ? { error: `toolgate: ${message}` } : errorBody(status, message);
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

import { type Fields, fieldsOf, objectsIn } from "./fields.js";

// Each is matched at the start of a message, since the rest may quote anything. The errors for broken arguments
// in the history look alike, and are not here: asking again would not mend those.
const PARSE_ERRORS = [
  "Failed to parse input at pos ", // llama.cpp
  "Invalid diff: ", // llama.cpp
  "error parsing tool call: ", // Ollama, Harmony
  "XML syntax error on line ", // Ollama, Qwen3-Coder
  "Model produced invalid sequence as part of ToolUse", // Nova
];
/** What SDKs put before the server's own words. */
const PREFIX = /^(?:\d{3} |The model returned the following errors: )/;
/** SDKs and frameworks wrap the server's error under these keys. */
const WRAPPED_IN = ["error", "cause", "message", "originalMessage"];
const MOST_WRAPPINGS = 5;

/**
 * The finish reason for an error with which a server says that it could not parse the model's call, and nothing
 * for any other. It is a fixed word, since the error's own text can quote arguments.
 */
export function parseErrorReason(error: unknown): string | undefined {
  let layer = [error];
  for (let depth = 0; depth < MOST_WRAPPINGS; depth++) {
    if (layer.some((one) => fieldsOf(one).code === "tool_use_failed")) return "tool_use_failed"; // Groq
    if (layer.some(isParseError)) return "malformed_tool_use";
    layer = layer.flatMap((one) => WRAPPED_IN.map((key) => fieldsOf(one)[key] ?? [])).flat();
  }
  return undefined;
}

function isParseError(message: unknown): boolean {
  if (typeof message !== "string") return false;
  const own = message.replace(PREFIX, "");
  return PARSE_ERRORS.some((start) => own.startsWith(start));
}

/**
 * The error that a Chat completion or a chunk reports under status 200, if it does. A normal finish reason may still follow.
 * OpenRouter puts it in a choice, Groq in a field of its own, and vLLM sends it in place of a chunk.
 */
export function reportedError(chunk: Fields): unknown {
  if (chunk.object === "error") return chunk;
  const holders = [chunk, fieldsOf(chunk.x_groq), ...objectsIn(chunk.choices)];
  return holders.find(({ error }) => error)?.error;
}

import type { Category } from "../base/codes.js";
import { categoryOf, type Problem } from "../base/problem.js";
import type { CallError } from "../base/types.js";

const MESSAGES: Record<Category, string> = {
  truncated: "The arguments were cut off.",
  interrupted: "The response was interrupted.",
  syntax: "The arguments are not valid JSON.",
  ambiguous: "The arguments are ambiguous.",
  "not-object": "The arguments are not a JSON object.",
  "unsafe-key": "The arguments hold an unsafe key.",
  "imprecise-number": "The arguments hold an imprecise number.",
  "too-large": "The call is too large.",
  "unknown-tool": "The tool is unknown.",
  schema: "The arguments do not fit the schema.",
};

/** Builds the loggable error. It takes no argument text, so it cannot leak any. */
export function callError(
  cause: Problem,
  toolName: string,
  argumentLength: number,
  finishReason: string | null | undefined,
): CallError {
  const { code, position } = cause;
  const category = categoryOf(cause);
  const error: CallError = { category, code, message: MESSAGES[category], toolName, argumentLength };
  if (finishReason !== undefined) error.finishReason = finishReason;
  if (position !== undefined) error.position = position;
  return error;
}

/**
 * A name that the model may have made up, made fit for a log line. Arguments can be glued to it, as in
 * `login({"token":...` or `run rm -rf`, so all after its first word is dropped.
 */
export function safeName(name: string): string {
  return /^[\w.-]{0,64}/.exec(name.slice(0, 256).trim())?.[0] ?? "";
}

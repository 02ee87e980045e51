import type { Category } from "../base/codes.js";
import { categoryOf, type Problem } from "../base/problem.js";
import type { CallError, Issue } from "../base/types.js";
import { quote, quotePath } from "./quoting.js";

export const LONGEST_FEEDBACK = 2000;

export const REASONS: Record<Category, string> = {
  truncated: "it was cut off",
  interrupted: "it was interrupted",
  syntax: "its arguments are not valid JSON",
  ambiguous: "its arguments can be read in more than one way",
  "not-object": "its arguments are not a JSON object",
  "unsafe-key": "its arguments hold an unsafe key",
  "imprecise-number": "a number would lose digits",
  "too-large": "it is too large",
  "unknown-tool": "no tool has that name",
  schema: "its arguments do not fit the tool's schema",
};

/** What the model reads about a refused call: that it did not run, where the fault is, and what to do. */
export function refusalFeedback(
  name: string,
  reason: string,
  faults: readonly string[],
  advice: string,
): string {
  const lines = [`The call${name ? ` to ${quote(name)}` : ""} did not run: ${reason}.`];
  let room = LONGEST_FEEDBACK - (lines[0] as string).length - advice.length - 1;
  for (const fault of faults) {
    room -= fault.length + 3;
    if (room < 0) break;
    lines.push(`- ${fault}`);
  }
  return [...lines, advice].join("\n");
}

/** An issue as a line of feedback. There is none for one that would only repeat the reason. */
export function faultLine({ path, message, code }: Issue): string[] {
  if (path.length > 0) return [`${quotePath(path)}: ${message}`];
  return code === "interrupted" || code === "no-finish-reason" || code === "not-object" ? [] : [message];
}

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

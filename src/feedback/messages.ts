import type { Fault } from "../parse/fault.js";
import type { Category, Issue, Refuse } from "../verdict.js";
import { adviceFor } from "./faults.js";
import { list, quote, quotePath, shorten } from "./quoting.js";
import { byNearness } from "./suggest.js";

const LONGEST_FEEDBACK = 2000;

const REASONS: Record<Category, string> = {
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
  category: Category,
  issues: readonly Issue[],
  advice: string,
): string {
  const lines = [`The call to ${quote(name)} did not run: ${REASONS[category]}.`];
  let room = LONGEST_FEEDBACK - (lines[0] as string).length - advice.length - 1;
  for (const { path, message } of issues) {
    const line = `- ${path.length > 0 ? `${quotePath(path)}: ` : ""}${message}`;
    room -= line.length + 1;
    if (room < 0) break;
    lines.push(line);
  }
  return [...lines, advice].join("\n");
}

/** Advice for a fault in the call as a whole, or in JSON text that a string held. */
export function faultAdvice(cause: Fault, isNested: boolean): string {
  const needsNoString = isNested && cause.category !== "imprecise-number";
  return `${adviceFor(cause)}${needsNoString ? " Send arrays and objects as they are, not inside a string." : ""}`;
}

export const SCHEMA_ADVICE = "Correct this and send the call again.";
export const TEXT_EXPECTED = "expected plain text, not JSON arguments";

export function unknownToolAdvice(name: string, names: readonly string[]): string {
  if (names.length === 0) return "No tools are available. Answer without one.";
  return `Use one of these exact names (nearest first): ${list(byNearness(name, names).map(quote))}.`;
}

export function skipFeedback(name: string, isStopping: boolean): string {
  const next = isStopping
    ? "The run has stopped."
    : "This call was fine: send it again with the corrected one.";
  return `The call to ${quote(name)} did not run, because another call in the same response was refused. ${next}`;
}

export const MALFORMED_FEEDBACK =
  "Your last response held a malformed tool call, and no tool ran. Send the call again, with the exact name " +
  "of a tool and one complete JSON object as its arguments. If it was long, split it into smaller calls.";

/** For a person, so it names no argument and no made-up tool. */
export function stopNotice(failedRounds: number, last: Refuse | undefined): string {
  const attempts =
    failedRounds === 1
      ? "a tool call that could not be run"
      : `tool calls that could not be run ${failedRounds} times in a row`;
  const why = last
    ? `The last one was refused because ${REASONS[last.error.category]}`
    : "The last one was malformed";
  return `Stopped: the model sent ${attempts}. ${why}. Nothing from that attempt was run.`;
}

export function deniedOutput(name: string, reason: string | undefined): string {
  const next = reason ? `Reason: ${reason}` : "Do not send it again unless asked to.";
  return `The call to ${quote(name)} did not run: it was not approved. ${next}`;
}

export function abortedOutput(name: string): string {
  return `The call to ${quote(name)} did not run: the run was cancelled.`;
}

export function failedOutput(name: string, error: unknown): string {
  const message =
    typeof error === "string" ? error : (error as { message?: unknown } | null | undefined)?.message;
  const detail = typeof message === "string" && message ? `: ${shorten(message, LONGEST_FEEDBACK)}` : ".";
  return `The call to ${quote(name)} failed${detail}`;
}

import { categoryOf, type Problem } from "../json/problem.js";
import type { Category, Issue } from "../types.js";
import { quote, quotePath } from "./quoting.js";

export const LONGEST_FEEDBACK = 2000;

// Not `isScreenName`, which would bring the screens' wording into every bundle.
const SCREEN_CODE =
  /^(?:leaked-markup|garbled-text|\w+-escaped|autolink|placeholder|stringified-branch|custom-screen)$/;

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

export function reasonFor(category: Category, code: string | undefined): string {
  return SCREEN_CODE.test(`${code}`) ? "a value looks damaged" : REASONS[category];
}

/** What the model reads about a refused call: that it did not run, where the fault is, and what to do. */
export function refusalFeedback(
  name: string,
  cause: Problem,
  issues: readonly Issue[],
  advice: string,
): string {
  const lines = [
    `The call${name ? ` to ${quote(name)}` : ""} did not run: ${reasonFor(categoryOf(cause), cause.code)}.`,
  ];
  let room = LONGEST_FEEDBACK - (lines[0] as string).length - advice.length - 1;
  for (const { path, message } of issues) {
    const line = `- ${path.length > 0 ? `${quotePath(path)}: ` : ""}${message}`;
    room -= line.length + 1;
    if (room < 0) break;
    lines.push(line);
  }
  return [...lines, advice].join("\n");
}

import type { ScreenName } from "../types.js";

/** For each screen: what is wrong with the value, and what to send instead. */
export const SCREEN_WORDING: Record<ScreenName, [problem: string, advice: string]> = {
  "leaked-markup": [
    "holds tool-call markup, so it may have swallowed other arguments",
    "Send the call again with each argument under its own key, and no call tags or special tokens inside a value.",
  ],
  "garbled-text": [
    "holds control characters that look like miswritten escapes",
    "Send the call again. Write non-ASCII characters as they are, not as \\u escapes, and each literal backslash as \\\\.",
  ],
  "double-escaped": [
    "has no line breaks, but the two characters \\n where its lines should end",
    "Send the call again with each line break escaped once: \\n in the JSON, not \\\\n.",
  ],
  autolink: [
    "holds a name that became a Markdown link to itself",
    "Send the call again with the plain name, with no brackets and no link.",
  ],
  "over-escaped": [
    "is escaped once too often, with backslashes or HTML entities",
    "Send the call again with quotes, $, backticks, <, > and & as they should arrive. Escape only what JSON needs.",
  ],
  placeholder: [
    "has a placeholder where content was left out",
    "Send the call again with the whole content written out.",
  ],
  "stringified-branch": [
    "is JSON inside a string, where an array or an object is allowed too",
    "Send the call again with the array or object as it is, not inside a string.",
  ],
};

export function isScreenName(code: string): code is ScreenName {
  return Object.hasOwn(SCREEN_WORDING, code);
}

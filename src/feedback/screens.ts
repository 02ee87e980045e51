import type { Problem } from "../base/problem.js";
import type { ScreenName } from "../base/types.js";
import { quote, withoutTokens } from "./quoting.js";

/** For each screen: what arrived, with `#` for the tag or character, and what to send instead. */
const WORDING: Record<ScreenName, [arrived: string, advice: string]> = {
  "leaked-markup": [
    "arrived with the tool-call markup # in it",
    "Send the call again with each argument under its own key, and that markup in no value.",
  ],
  "garbled-text": [
    "arrived with the character # in it, which looks like a miswritten escape or a lost letter",
    "Send the call again. Write non-ASCII characters as they are, not as \\u escapes, and each literal backslash as \\\\.",
  ],
  "double-escaped": [
    "arrived with the two characters \\n where its lines should end",
    "Send the call again with each line break escaped once: \\n in the JSON, not \\\\n.",
  ],
  autolink: [
    "arrived with a name that became a Markdown link to itself",
    "Send the call again with the plain name, with no brackets.",
  ],
  "over-escaped": [
    "arrived escaped once too often, with backslashes or HTML entities",
    "Send the call again with quotes, $, backticks, <, > and & as they should arrive. Escape only what JSON needs.",
  ],
  placeholder: [
    "arrived with a placeholder # where content was left out",
    "Send the call again with the whole content written out. If you no longer have it, read it again first.",
  ],
  "stringified-branch": [
    "arrived as text that spells an array, an object or null",
    "Send the call again with the array, object or null as it is, not in quotes, if the key takes one. If the key takes one path, send one plain path.",
  ],
};

export function screenMessage(name: ScreenName, { found, swallowed }: Problem): string {
  const arrived = WORDING[name][0].replace(" #", () => (found ? ` ${withoutTokens(found)}` : ""));
  return swallowed === undefined ? arrived : `${arrived}, and has swallowed the argument ${quote(swallowed)}`;
}

export function screenAdvice(name: ScreenName, token: string | undefined): string {
  const [, advice] = WORDING[name];
  return token
    ? `${advice}\nIf the value is exactly what you mean, send the same call again with ${confirmation(token)} added.`
    : advice;
}

export function confirmation(token: string): string {
  return `the top-level argument "_confirm": "${token}"`;
}

export function isScreenName(code: string): code is ScreenName {
  return Object.hasOwn(WORDING, code);
}

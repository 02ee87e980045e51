import type { ProblemCode } from "../base/codes.js";
import { categoryOf, type Problem } from "../base/problem.js";
import type { Issue, Limits, RepairKind } from "../base/types.js";
import { type Cut, cutAdvice, IN_PARTS } from "./cuts.js";
import { list, oneLine, quote, withoutTokens } from "./quoting.js";

const SEND_LESS = `Send less at once. ${IN_PARTS}`;
export const SEND_AGAIN = "If the call is still needed, send it again.";
export const CORRECT = "Correct this and send the call again.";
const DOUBLE_BACKSLASHES = "double every literal backslash (\\\\), and write each line break as \\n";
const ESCAPE_QUOTES = 'a quote inside a string must be written as \\"';

const FORBIDDEN: Partial<Record<RepairKind, string>> = {
  "control-character": "a string holds a raw line break or tab; write \\n or \\t",
  "invalid-escape": `a string holds an invalid escape; ${DOUBLE_BACKSLASHES}`,
  "backtick-string": "a string is in backticks; use double quotes",
  "trailing-comma": "remove the comma before the closing bracket",
  "code-fence": "remove the code fence around the JSON",
  "python-literal": "this is Python; use double quotes, true, false and null",
  "bare-key": "expected a key in double quotes",
  "stream-artifact": "there is more than one object; send one",
};

/** What is wrong at a problem's place and, where it takes more than correcting that, what to do. */
type Wording = [wrong: string, advice?: string];

/** The problems that are found without a schema. They stand apart, so that `parseArguments` bundles no others. */
const WORDING = {
  "cut-turn": ["your response reached its output limit"],
  "cut-text": ["the JSON stops"],
  "unfinished-call": ["the call was left unfinished"],
  interrupted: ["your response was stopped", SEND_AGAIN],
  "no-finish-reason": ["your response was stopped", SEND_AGAIN],

  "expected-value": ["expected a JSON value; text must be in double quotes"],
  "expected-key": ["expected a key in double quotes; comments and ellipses are not allowed"],
  "expected-colon": [`expected a colon after the key; ${ESCAPE_QUOTES}`],
  "expected-comma": [`expected a comma or the matching closing bracket after the value; ${ESCAPE_QUOTES}`],
  "expected-end": ["text follows the closing brace; send one object"],
  "expected-numeral": ["expected one plain number; work out any expression, and leave out units"],
  "repeated-start": ["the text starts again in the middle", SEND_AGAIN],
  "forbidden-repair": ["this is not strict JSON"],
  "duplicate-key": ["this key appears twice with different values", "Send the call again with one of them."],
  "duplicate-object": [
    "there are two different objects",
    "Send the call again with only the one that you mean.",
  ],
  "doubtful-escape": [
    "some backslashes or line breaks are not escaped, so \\n or \\t could be an escape or literal text",
    `Send the call again, and ${DOUBLE_BACKSLASHES}.`,
  ],
  "doubtful-backticks": [
    "a string is in backticks, and its escapes or end are unclear",
    `Send the call again with the string in double quotes; ${ESCAPE_QUOTES}, and ${DOUBLE_BACKSLASHES}.`,
  ],
  "not-object": ["expected one JSON object"],
  "not-json": ["this is not a JSON value"],
  "unsafe-key": [
    '"__proto__", and "constructor" holding "prototype", are not allowed',
    "Send the call again without it.",
  ],
  "imprecise-number": [
    "is too large or too small to be read exactly",
    "Send it as a string if the tool takes one. Do not round it.",
  ],
  "dropped-key": [
    "would be lost, because an earlier alternative of the tool's schema takes the call without it",
    "If this key matters, do not send the call without it. Tell the user that the tool's schema must list its larger alternatives first.",
  ],
  "misread-value": [
    "would be changed into another value by the tool's schema, which converts it to another type",
    "If no other value says what you mean, do not send the call again. Tell the user that the tool's schema cannot take this value.",
  ],
  "too-long": ["the limit is # characters", SEND_LESS],
  "too-deep": ["the limit is # levels of nesting", "Send the call again with flatter arguments."],
  "too-many-values": ["the limit is # values", SEND_LESS],
  "too-complex": ["a value is too long or too deeply nested to be checked", SEND_LESS],
} satisfies Partial<Record<ProblemCode, Wording>>;

export type ReadingCode = keyof typeof WORDING;

export function isReadingCode(code: string): code is ReadingCode {
  return Object.hasOwn(WORDING, code);
}

const LIMITED_BY: Partial<Record<ProblemCode, keyof Limits>> = {
  "too-long": "length",
  "too-deep": "depth",
  "too-many-values": "values",
};

/** The issue for a problem that is found without a schema. */
export function readingIssue(found: Problem, limits: Limits): Issue {
  const { code, repair } = found;
  const wrong = outsideJson(found) ?? WORDING[code as ReadingCode][0];
  const limit = LIMITED_BY[code];
  const message =
    (repair && FORBIDDEN[repair]) ?? (limit ? wrong.replace("#", String(limits[limit])) : wrong);
  // The path to a limit is long and says nothing.
  return {
    path: categoryOf(found) === "too-large" ? [] : found.path,
    code,
    message: message + whereIn(found),
  };
}

/** A list of what JSON allows there would not help a model that wrote prose, or escaped the whole object. */
function outsideJson({ code, position, isAtBackslash }: Problem): string | undefined {
  // After a value, the string may also have ended too soon.
  if (isAtBackslash)
    return `a backslash stands outside a string${code === "expected-comma" ? `; ${ESCAPE_QUOTES}` : ""}`;
  return code === "expected-value" && position === 0
    ? "the text does not start with a JSON object"
    : undefined;
}

/** A problem, with what its wording needs to know of the text. */
export function withText(found: Problem, input: unknown): Problem {
  const { code, position = -1 } = found;
  const isAtBackslash = code.startsWith("expected-") && typeof input === "string" && input[position] === "\\";
  return isAtBackslash ? { ...found, isAtBackslash } : found;
}

function whereIn({ code, arrived, slip, isRestDropped }: Problem): string {
  if (isRestDropped)
    return ", and the end of it was lost; if this call is whole, a later call was probably cut";
  if (slip)
    return oneLine(
      `; the first invalid escape is ${slip.sequence}, in line ${slip.line}: ${withoutTokens(slip.excerpt)}`,
    );
  if (arrived !== undefined) return ` after ${arrived} characters of this value`;
  return code === "cut-text" ? " before its end" : "";
}

/** @param keys The tool's own, where they are known. */
export function readingAdvice(found: Problem, cut: Cut, keys: readonly string[] = []): string {
  const { code, slip } = found;
  if (categoryOf(found) === "truncated") return cutAdvice(found, cut);
  if (code === "not-object" || code === "expected-end" || outsideJson(found)) {
    const named = keys.length > 0 ? ` The tool's keys are ${list(keys.map(quote))}.` : "";
    return `Send the call again with only a JSON object, as in {"key": value}, unescaped: \\n and \\" belong only inside a string.${named}`;
  }
  const [, advice = CORRECT]: Wording = WORDING[code as ReadingCode];
  // Doubled, a garbled escape would run as text. Models write `\极` for `\n`, and lose digits of `\u00e9`.
  if (slip?.sequence === "\\u")
    return `If you meant a character, write it as it is, not as a \\u escape. ${advice}`;
  const isGarbled = slip && /\P{ASCII}/u.test(slip.sequence);
  return isGarbled ? `If you meant a line break, write \\n in place of that escape. ${advice}` : advice;
}

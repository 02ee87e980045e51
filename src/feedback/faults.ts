import { categoryOf, type Problem, type ProblemCode } from "../json/problem.js";
import type { AllLimits } from "../json/rules.js";
import type { Issue, RepairKind } from "../types.js";

const SEND_LESS = "Send less at once: split the work into several smaller calls, each one complete.";
const SEND_AGAIN = "If the call is still needed, send it again.";
const SEND_JSON = "Send the call again with strictly valid JSON.";
const DOUBLE_BACKSLASHES = "write each literal backslash as \\\\ and each line break as \\n";
const ESCAPE_QUOTES = 'a quote inside a string must be written as \\"';

const FORBIDDEN: Partial<Record<RepairKind, string>> = {
  "control-character": "a string holds a raw line break or tab; write it as \\n or \\t",
  "invalid-escape": `a string holds an invalid escape; ${DOUBLE_BACKSLASHES}`,
  "backtick-string": "a string is in backticks; use double quotes",
  "trailing-comma": "a comma comes right before the closing bracket; remove it",
  "code-fence": "a code fence is around the JSON; send the JSON alone",
  "python-literal": "this is Python; use double quotes, true, false and null",
  "bare-key": "a key has no quotes; put it in double quotes",
  "stream-artifact": "there is more than one object; send exactly one",
};

/** For each problem: what is wrong at its place, and what to do. */
const WORDING: Partial<Record<ProblemCode, [problem: string, advice: string]>> = {
  "cut-turn": ["your response reached its output limit, so this call may be incomplete", SEND_LESS],
  "cut-text": [
    "the JSON stops before its end",
    `${SEND_LESS} If it was short, check that each quote and bracket is closed, and that a final backslash is doubled.`,
  ],
  "unfinished-call": [
    "this call was never finished",
    "Send it again, complete. If it was long, split it into smaller calls.",
  ],
  interrupted: ["your response was stopped before it finished", SEND_AGAIN],
  "no-finish-reason": ["your response was stopped before it finished", SEND_AGAIN],
  "stream-stopped": ["your response was stopped at a fault in another call", SEND_AGAIN],
  "expected-value": [
    "expected a quoted string, a plain number, true, false, null, an array or an object",
    SEND_JSON,
  ],
  "expected-key": ["expected a key in double quotes; comments and ellipses are not allowed", SEND_JSON],
  "expected-colon": [`expected a colon after the key; ${ESCAPE_QUOTES}`, SEND_JSON],
  "expected-comma": [
    `expected a comma or the matching closing bracket after the value; ${ESCAPE_QUOTES}`,
    SEND_JSON,
  ],
  "expected-end": ["more text follows the closing brace; send one object and nothing else", SEND_JSON],
  "expected-numeral": ["expected one plain number; work out any expression, and leave out units", SEND_JSON],
  "repeated-start": [
    "the text starts again in the middle, which may have happened on its way here",
    SEND_AGAIN,
  ],
  "forbidden-repair": ["this is not strict JSON", SEND_JSON],
  "duplicate-key": [
    "this key appears twice with different values",
    "Send the call again with each key once.",
  ],
  "duplicate-object": ["there are two different objects", "Send a separate call for each object."],
  "doubtful-escape": [
    "some backslashes or line breaks are not escaped, so \\n, \\t or \\b could be an escape or literal text",
    `Send the call again, and ${DOUBLE_BACKSLASHES}.`,
  ],
  "doubtful-backticks": [
    "a string is in backticks, and its escapes or its end are unclear",
    `Send the call again with the string in double quotes; ${ESCAPE_QUOTES}, and ${DOUBLE_BACKSLASHES}.`,
  ],
  "not-object": [
    "expected one JSON object",
    'Send the call again with arguments of the form {"key": value}.',
  ],
  "not-json": ["this is not a JSON value", SEND_JSON],
  "unsafe-key": [
    '"__proto__", and "constructor" holding "prototype", are not allowed',
    "Send the call again without it.",
  ],
  "imprecise-number": [
    "this number is too large or too small to be read without changing it",
    "Send it as a string if the tool takes one. Do not round it.",
  ],
  "too-long": ["the limit is # characters", SEND_LESS],
  "too-deep": ["the limit is # levels of nesting", "Send the call again with flatter arguments."],
  "too-many-values": ["the limit is # values", SEND_LESS],
  "too-many-calls": ["the limit is # calls in one response", "Send fewer calls at a time."],
  "too-much-whitespace": [
    "the JSON ran on into more than # characters of white space, and was stopped",
    "Send the call again as compact JSON, and end it with its closing brace.",
  ],
  "too-complex": ["a value is too long or too deeply nested to be checked", SEND_LESS],
};

const LIMITED_BY: Partial<Record<ProblemCode, keyof AllLimits>> = {
  "too-long": "length",
  "too-deep": "depth",
  "too-many-values": "values",
  "too-many-calls": "calls",
  "too-much-whitespace": "whitespace",
};

/** The issue and the advice for a problem that is found without a schema. */
export function readingWords(
  found: Problem,
  limits: AllLimits,
): { issue: Issue; advice: string } | undefined {
  const { code, repair } = found;
  const [wrong, advice] = WORDING[code] ?? [];
  if (!wrong || !advice) return undefined;
  const limit = LIMITED_BY[code];
  const message =
    (repair && FORBIDDEN[repair]) ?? (limit ? wrong.replace("#", String(limits[limit])) : wrong);
  // The path to a limit is long and says nothing.
  const path = categoryOf(found) === "too-large" ? [] : found.path;
  return { issue: { path, code, message }, advice };
}

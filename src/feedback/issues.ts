import type { ProblemCode } from "../base/codes.js";
import { MOST_PROBLEMS, type Problem } from "../base/problem.js";
import type { CallError, Issue, Limits, Path, ScreenName } from "../base/types.js";
import { sameJson } from "../json/value.js";
import type { Cut } from "./cuts.js";
import {
  CORRECT,
  isReadingCode,
  type ReadingCode,
  readingAdvice,
  readingIssue,
  SEND_AGAIN,
} from "./faults.js";
import { list, oneLine, quote, quotePath, shorten, withoutTokens } from "./quoting.js";
import { faultLine, REASONS } from "./refusal-text.js";
import { isScreenName, screenAdvice, screenMessage } from "./screens.js";
import { isNear } from "./suggest.js";
import { expectation, wrongValue } from "./values.js";

const LONGEST_MESSAGE = 700;

/** `#` stands for the keyword's value. */
const CONSTRAINTS: Record<string, string> = {
  minimum: "must be at least #",
  maximum: "must be at most #",
  exclusiveMinimum: "must be more than #",
  exclusiveMaximum: "must be less than #",
  multipleOf: "must be a multiple of #",
  minLength: "must have a length of at least #",
  maxLength: "must have a length of at most #",
  pattern: "must match the pattern #",
  format: "must be in the format #",
  minItems: "must hold # or more items",
  maxItems: "must hold # or fewer items",
  uniqueItems: "must not hold the same item twice",
  minProperties: "must have # or more keys",
  maxProperties: "must have # or fewer keys",
  dependentRequired: "some keys require others: #",
  contains: "must hold the right number of items of the kind that the schema names",
  propertyNames: "has a key whose name the schema does not allow",
  not: "has a form that the schema rules out",
  oneOf: "must fit exactly one of the schema's alternatives",
  schema: "does not fit the schema",
};

/** The formats whose name does not show their form. */
const FORMATS: Record<string, string> = {
  "date-time": '"2030-01-31T09:30:00Z", with Z or an offset like +02:00',
  date: '"2030-01-31"',
  time: '"09:30:00Z", with Z or an offset like +02:00',
  duration: '"P1DT2H30M"',
  uri: '"https://example.com/page", with its scheme and with other than ASCII percent-encoded',
};

interface Wording {
  wrong(problem: Problem, limits: Limits): string;
  /** By default, the model is told to correct it. */
  advice?: string;
}

/** Every code that neither `faults.ts` nor `screens.ts` words, so a new code does not compile without its feedback. */
const WORDING: Record<Exclude<ProblemCode, ReadingCode | ScreenName>, Wording> = {
  "wrong-value": { wrong: wrongValue },
  "missing-key": {
    wrong: ({ expected }) =>
      `is required but missing${expected ? `; expected ${expectation(expected)}` : ""}`,
  },
  "undeclared-key": {
    wrong: ({ keys }) =>
      `is not a known key; ${keys?.length ? `the keys here are ${quoted(keys)}` : "leave it out"}`,
    advice: "If no key here does what you need, say so. Otherwise correct this and send the call again.",
  },
  "flattened-key": {
    wrong: ({ keys = [] }) => `is a path, not a key; nest the value, as in ${nested(keys.slice(0, 8))}`,
  },
  "conflicting-keys": {
    wrong: ({ keys = [] }) =>
      `means the same as ${quoted(keys)} but has another value; send only ${quoted(keys)}`,
  },
  constraint: { wrong: brokenConstraint },
  "not-text": { wrong: () => "expected plain text, not JSON arguments" },
  "stream-stopped": { wrong: () => "another call of the response had a fault", advice: SEND_AGAIN },
  "too-many-calls": {
    wrong: (_, { calls }) => `the limit is ${calls} calls in one response`,
    advice: "Send fewer calls at once.",
  },
  "too-much-whitespace": {
    wrong: (_, { whitespace }) =>
      `the JSON ran on into more than ${whitespace} characters of white space, and was stopped`,
    advice: "Send the call again as compact JSON, and end it with its closing brace.",
  },
  "rejected-by-schema": { wrong: ownWords },
  "custom-screen": { wrong: ownWords },
  "unknown-tool": { wrong: ownWords },
  "tool-not-allowed": { wrong: ownWords },
};

/** Words for the first ten distinct problems. */
export function issuesOf(problems: readonly Problem[], limits: Limits): Issue[] {
  const issues = new Map<string, Issue>();
  for (const problem of problems) {
    if (issues.size === MOST_PROBLEMS) break;
    const issue = issueOf(problem, limits);
    issues.set(JSON.stringify([issue.path, issue.message]), issue);
  }
  return [...issues.values()];
}

function issueOf(problem: Problem, limits: Limits): Issue {
  const { code } = problem;
  if (isReadingCode(code)) return readingIssue(problem, limits);
  const wrong = isScreenName(code) ? screenMessage(code, problem) : WORDING[code].wrong(problem, limits);
  return {
    path: code === "too-much-whitespace" ? [] : problem.path,
    code,
    // Escaping makes text longer, so it is shortened again.
    message: shorten(oneLine(shorten(wrong, LONGEST_MESSAGE)), LONGEST_MESSAGE),
  };
}

/** A message this long, such as a list of keys, is given once for all its places. */
const LONGEST_REPEATED = 48;

export function faultLines(found: readonly Issue[]): string[] {
  const issues = withMisnamedKeysJoined(found);
  return issues.flatMap((issue) => {
    const { message } = issue;
    const same = issues.filter((one) => one.message === message && one.path.length > 0);
    if (message.length <= LONGEST_REPEATED || same.length < 2 || !same.includes(issue))
      return faultLine(issue);
    return issue === same[0] ? [`each of ${list(same.map(({ path }) => quotePath(path)))}: ${message}`] : [];
  });
}

/** An unknown key and the missing key that it may stand for make one line. The gate does not guess that it does. */
function withMisnamedKeysJoined(issues: readonly Issue[]): Issue[] {
  const joined = [...issues];
  const keyOf = ({ path }: Issue): string => `${path.at(-1)}`;
  for (const missing of issues.filter(({ code }) => code === "missing-key")) {
    const beside = (code: string, among: readonly Issue[]): Issue[] =>
      among.filter((one) => one.code === code && sameJson(one.path.slice(0, -1), missing.path.slice(0, -1)));
    const isOnlyPair =
      beside("missing-key", issues).length === 1 && beside("undeclared-key", issues).length === 1;
    const unknown = beside("undeclared-key", joined).find(
      (one) => isOnlyPair || isNear(keyOf(one), keyOf(missing)),
    );
    if (!unknown) continue;
    const name = quote(keyOf(missing));
    // A key that looks nothing like the missing one may be meant for another.
    const start = isNear(keyOf(unknown), keyOf(missing)) ? "is not a known key" : unknown.message;
    const message = `${start}. The key ${name} ${missing.message}. If you meant ${name}, rename it`;
    joined[joined.indexOf(unknown)] = { ...missing, path: unknown.path, message };
    joined.splice(joined.indexOf(missing), 1);
  }
  return joined;
}

/** Whether feedback had room for the place and the words of each issue. */
export function namesAll(feedback: string, issues: readonly Issue[]): boolean {
  return issues.every(
    ({ path, message }) => feedback.includes(message) && feedback.includes(quotePath(path)),
  );
}

/** Why a call did not run, in a few words. */
export function reasonFor({ category, code }: CallError): string {
  if (code === "tool-not-allowed") return "that tool was not allowed in this response";
  return isScreenName(code) || code === "custom-screen" ? "a value looks damaged" : REASONS[category];
}

/** What the model should do about a problem. `token` is for a screen that it may answer. */
export function adviceFor(
  problem: Problem,
  cut: Cut,
  keys: readonly string[] | undefined,
  token: string | undefined,
): string {
  const { code, isInString } = problem;
  if (isScreenName(code)) return screenAdvice(code, token);
  const advice = isReadingCode(code) ? readingAdvice(problem, cut, keys) : (WORDING[code].advice ?? CORRECT);
  const wasStringified = isInString && code !== "imprecise-number";
  return wasStringified ? `${advice} Send arrays and objects as they are, not inside a string.` : advice;
}

function ownWords({ message = "" }: Problem): string {
  // They may repeat a value.
  return withoutTokens(shorten(message, LONGEST_MESSAGE));
}

function quoted(keys: Path): string {
  return list(keys.map((key) => quote(`${key}`)));
}

function brokenConstraint({ keyword = "", bound }: Problem): string {
  const hasExample = keyword === "format" && Object.hasOwn(FORMATS, `${bound}`);
  const shown = JSON.stringify(bound instanceof RegExp ? bound.source : bound);
  const rule = (CONSTRAINTS[keyword] as string).replace("#", () => shown);
  return hasExample ? `${rule}, such as ${FORMATS[`${bound}`]}` : rule;
}

/** `{"edits": [{"old": ...}]}` */
function nested(path: Path): string {
  return path.reduceRight<string>(
    (inner, key) => (typeof key === "number" ? `[${inner}]` : `{${quote(key)}: ${inner}}`),
    "...",
  );
}

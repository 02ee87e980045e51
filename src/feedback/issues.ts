import type { ProblemCode } from "../base/codes.js";
import { type Expected, MOST_PROBLEMS, type Problem } from "../base/problem.js";
import type { CallError, Issue, Limits, Path } from "../base/types.js";
import type { Cut } from "./cuts.js";
import { readingAdvice, readingIssue, SEND_AGAIN } from "./faults.js";
import { list, oneLine, quote, quotePath, shorten } from "./quoting.js";
import { faultLine, REASONS } from "./refusal-text.js";
import { isScreenName, screenAdvice, screenMessage } from "./screens.js";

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

/** The advice for the problems that only a whole turn or a stream can have. */
const TURN_ADVICE: Partial<Record<ProblemCode, string>> = {
  "stream-stopped": SEND_AGAIN,
  "too-many-calls": "Send fewer calls at once.",
  "too-much-whitespace": "Send the call again as compact JSON, and end it with its closing brace.",
};

/** Words for the first ten distinct problems. */
export function issuesOf(problems: readonly Problem[], limits: Limits): Issue[] {
  const issues = new Map<string, Issue>();
  for (const problem of problems) {
    if (issues.size === MOST_PROBLEMS) break;
    const { code } = problem;
    const path = code === "too-much-whitespace" ? [] : problem.path;
    const issue = readingIssue(problem, limits) ?? {
      path,
      code,
      message: shorten(oneLine(shorten(describe(problem, limits), LONGEST_MESSAGE)), LONGEST_MESSAGE),
    };
    issues.set(JSON.stringify([issue.path, issue.message]), issue);
  }
  return [...issues.values()];
}

/** A message this long, such as a list of keys, is given once for all its places. */
const LONGEST_REPEATED = 48;

export function faultLines(issues: readonly Issue[]): string[] {
  return issues.flatMap((issue) => {
    const { message } = issue;
    const same = issues.filter((one) => one.message === message && one.path.length > 0);
    if (message.length <= LONGEST_REPEATED || same.length < 2 || !same.includes(issue))
      return faultLine(issue);
    return issue === same[0] ? [`each of ${list(same.map(({ path }) => quotePath(path)))}: ${message}`] : [];
  });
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
export function adviceFor(problem: Problem, cut: Cut, token: string | undefined): string {
  const { code, isInString } = problem;
  if (isScreenName(code)) return screenAdvice(code, token);
  const advice = TURN_ADVICE[code] ?? readingAdvice(problem, cut);
  const wasStringified = isInString && code !== "imprecise-number";
  return wasStringified ? `${advice} Send arrays and objects as they are, not inside a string.` : advice;
}

function describe(problem: Problem, limits: Limits): string {
  const { code, expected, keys = [], keyword = "", bound, message = "" } = problem;
  const quoted = (): string => list(keys.map((key) => quote(`${key}`)));
  switch (code) {
    case "wrong-value":
      return expected?.length ? `expected ${expectation(expected)}` : "is not allowed; leave it out";
    case "missing-key":
      return `is required but missing${expected ? `; expected ${expectation(expected)}` : ""}`;
    case "undeclared-key":
      return `is not a known key${keys.length > 0 ? `; the keys here are ${quoted()}` : "; leave it out"}`;
    case "flattened-key":
      return `is a path, not a key; nest the value, as in ${nested(keys.slice(0, 8))}`;
    case "constraint": {
      const example =
        keyword === "format" && Object.hasOwn(FORMATS, `${bound}`) ? `, such as ${FORMATS[`${bound}`]}` : "";
      const shown = bound instanceof RegExp ? bound.source : bound;
      return (CONSTRAINTS[keyword] as string).replace("#", () => JSON.stringify(shown)) + example;
    }
    case "conflicting-keys":
      return `means the same as ${quoted()} but has another value; send only ${quoted()}`;
    case "stream-stopped":
      return "another call of the response had a fault";
    case "too-many-calls":
      return `the limit is ${limits.calls} calls in one response`;
    case "too-much-whitespace":
      return `the JSON ran on into more than ${limits.whitespace} characters of white space, and was stopped`;
    case "not-text":
      return "expected plain text, not JSON arguments";
    default:
      return isScreenName(code) ? screenMessage(code, problem) : message;
  }
}

/** `{"edits": [{"old": ...}]}` */
function nested(path: Path): string {
  return path.reduceRight<string>(
    (inner, key) => (typeof key === "number" ? `[${inner}]` : `{${quote(key)}: ${inner}}`),
    "...",
  );
}

function expectation(variants: readonly Expected[], isInner = false): string {
  const members = new Set(
    variants.flatMap((variant) => variant.members ?? []).map((member) => JSON.stringify(member)),
  );
  const kinds = variants.flatMap((variant) =>
    variant.members
      ? []
      : variant.types.map((type) => {
          const detail = isInner ? "" : itemsOf(variant, type);
          const keys =
            type === "object" && variant.required.length > 0
              ? ` with ${list(variant.required.map(quote))}`
              : "";
          return type === "null" ? type : `${/^[aio]/.test(type) ? "an" : "a"} ${type}${detail}${keys}`;
        }),
  );
  const listed = members.size > 0 ? [`${members.size > 1 ? "one of " : ""}${list([...members])}`] : [];
  return [...new Set([...kinds, ...listed])].join(" or ");
}

function itemsOf(variant: Expected, type: string): string {
  const item = variant.item(0);
  const isUniform =
    type === "array" && item === variant.item(Infinity) && !item.isOpen && item.variants.length > 0;
  return isUniform ? ` (each item ${expectation(item.variants, true)})` : "";
}

import type { AllLimits } from "../json/rules.js";
import { MOST_PROBLEMS, type Problem } from "../schema/problem.js";
import type { Variant } from "../schema/shape.js";
import type { Issue, Path } from "../types.js";
import { describeFault } from "./faults.js";
import { list, oneLine, quote, shorten } from "./quoting.js";
import { SCREEN_WORDING } from "./screens.js";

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

/** Words for the first ten distinct problems. */
export function issuesOf(problems: readonly Problem[], limits: AllLimits): Issue[] {
  const issues = new Map<string, Issue>();
  for (const problem of problems) {
    if (issues.size === MOST_PROBLEMS) break;
    const message = shorten(oneLine(shorten(describe(problem, limits), LONGEST_MESSAGE)), LONGEST_MESSAGE);
    const code = problem.code === "unreadable" ? problem.fault.code : problem.code;
    issues.set(JSON.stringify([problem.path, message]), { path: problem.path, code, message });
  }
  return [...issues.values()];
}

function describe(problem: Problem, limits: AllLimits): string {
  switch (problem.code) {
    case "wrong-value":
      return problem.variants.length > 0
        ? `expected ${expectation(problem.variants)}`
        : "is not allowed; leave it out";
    case "missing-key":
      return `is required but missing${problem.shape.isOpen ? "" : `; expected ${expectation(problem.shape.variants)}`}`;
    case "undeclared-key": {
      const { keys } = problem.variant;
      return `is not a known key${keys.length > 0 ? `; the keys here are ${list(keys.map(quote))}` : "; leave it out"}`;
    }
    case "flattened-key":
      return `is a path, not a key; nest the value, as in ${nested(problem.nesting.slice(0, 8))}`;
    case "constraint": {
      const { keyword, bound } = problem;
      const example =
        keyword === "format" && Object.hasOwn(FORMATS, `${bound}`) ? `, such as ${FORMATS[`${bound}`]}` : "";
      const shown = bound instanceof RegExp ? bound.source : bound;
      return (CONSTRAINTS[keyword] as string).replace("#", () => JSON.stringify(shown)) + example;
    }
    case "conflicting-keys":
      return `means the same as ${quote(problem.target)} but has another value; send only ${quote(problem.target)}`;
    case "unreadable":
      return describeFault(problem.fault, limits);
    case "rejected-by-schema":
    case "custom-screen":
      return problem.message;
    case "not-text":
      return "expected plain text, not JSON arguments";
    default:
      return SCREEN_WORDING[problem.code][0];
  }
}

/** `{"edits": [{"old": ...}]}` */
function nested(path: Path): string {
  return path.reduceRight<string>(
    (inner, key) => (typeof key === "number" ? `[${inner}]` : `{${quote(key)}: ${inner}}`),
    "...",
  );
}

function expectation(variants: readonly Variant[], isInner = false): string {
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

function itemsOf(variant: Variant, type: string): string {
  const item = variant.item(0);
  const isUniform =
    type === "array" && item === variant.item(Infinity) && !item.isOpen && item.variants.length > 0;
  return isUniform ? ` (each item ${expectation(item.variants, true)})` : "";
}

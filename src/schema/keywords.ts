import { isObject, type JsonObject } from "../json/value.js";
import type { JsonType } from "./node.js";
import { compilePattern } from "./patterns.js";

const TYPES: JsonType[] = ["null", "boolean", "integer", "number", "string", "array", "object"];

/** Gives a keyword's value in its one accepted form, or `undefined` if it makes no sense. */
type Tidy = (value: unknown) => unknown;

const isStrings = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === "string");

const only =
  (test: (value: unknown) => boolean): Tidy =>
  (value) =>
    test(value) ? value : undefined;

const number = only(Number.isFinite);

// Gemini's schemas write counts as strings.
const count: Tidy = (value) =>
  (typeof value === "string" || Number.isInteger(value)) &&
  /^\d/.test(`${value}`) &&
  Number.isInteger(Number(value))
    ? Number(value)
    : undefined;

const types: Tidy = (value) => {
  const listed = [value].flat();
  const names = isStrings(listed) ? listed.map((name) => name.toLowerCase()) : [];
  return names.length > 0 && names.every((name) => TYPES.includes(name as JsonType)) ? names : undefined;
};

const COUNT = [count, "a whole number"] as const;
const NUMBER = [number, "a number"] as const;

/** The keywords that hold no subschema, each with what it must be. */
export const ASSERTIONS: Record<string, readonly [Tidy, string]> = {
  type: [types, `one or more of ${TYPES.join(", ")}`],
  enum: [only(Array.isArray), "an array"],
  required: [only(isStrings), "an array of key names"],
  dependentRequired: [
    only((value) => isObject(value) && Object.values(value).every(isStrings)),
    "a map of key names",
  ],
  pattern: [compilePattern, "a JavaScript regular expression"],
  format: [only((value) => typeof value === "string"), "a string"],
  uniqueItems: [only((value) => typeof value === "boolean"), "a boolean"],
  multipleOf: [only((value) => Number.isFinite(value) && (value as number) > 0), "a number above 0"],
  minimum: NUMBER,
  maximum: NUMBER,
  exclusiveMinimum: NUMBER,
  exclusiveMaximum: NUMBER,
  minLength: COUNT,
  maxLength: COUNT,
  minItems: COUNT,
  maxItems: COUNT,
  minContains: COUNT,
  maxContains: COUNT,
  minProperties: COUNT,
  maxProperties: COUNT,
};

/** Rewrites the spellings of older drafts as 2020-12, one level deep. */
export function modernise(source: JsonObject): JsonObject {
  const schema = { ...source };
  if (Array.isArray(source.items)) {
    schema.prefixItems = source.items;
    schema.items = source.additionalItems;
  }
  if (isObject(source.dependencies)) {
    const entries = Object.entries(source.dependencies);
    const merged = (modern: unknown, wantsLists: boolean): JsonObject => ({
      ...Object.fromEntries(entries.filter(([, held]) => Array.isArray(held) === wantsLists)),
      ...(modern as JsonObject),
    });
    schema.dependentRequired = merged(source.dependentRequired, true);
    schema.dependentSchemas = merged(source.dependentSchemas, false);
  }
  for (const [exclusive, inclusive] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (typeof source[exclusive] === "boolean")
      schema[exclusive] = source[exclusive] ? source[inclusive] : undefined;
  }
  return schema;
}

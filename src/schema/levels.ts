// Reads the schemas of zod 3, zod 4 and valibot one level at a time, for what their JSON Schema does not say.
import { isContainer, isObject, type JsonObject } from "../json/value.js";

export const COERCIONS = ["string", "number", "bigint", "boolean", "date"] as const;

/** The type that a `z.coerce` makes of whatever it gets. */
export type Coercion = (typeof COERCIONS)[number];

/** One level of a library's schema. */
export interface Level {
  /** The schemas that get the same value: a union's branches, or the one inside `.optional()`. */
  inner: unknown[];
  /** The first of `inner` that takes a value gets it. */
  isUnion?: boolean;
  /** The values that it takes without asking `inner`. */
  passes?: readonly unknown[] | undefined;
  /** It takes whatever `inner` rejects, as `.catch` does. */
  catches?: boolean;
  /** The application's code reads the value before `inner` does. */
  isPreprocessed?: boolean;
  /** The schema that gets the output of `inner`. */
  next?: unknown;
  /** Gives the inner schema, and may build a new one each time. */
  lazy?: (() => unknown) | undefined;
  /** It may run the application's code, such as a refinement or a default's function. */
  runsCode?: boolean;
  /** That code gives another value in place of the one that it got. */
  transforms?: boolean;
  /** A union may pass it over although its parts accept, as it does for a refinement or a least length. */
  hasRules?: boolean;
  coercion?: Coercion | undefined;
  entries?: JsonObject | undefined;
  /** What an object does with keys that `entries` lacks, or a tuple with further items. */
  otherKeys?: "strips" | "keeps" | "rejects";
  /** It reads a list as an object whose keys are the indexes, as valibot's objects and records do. */
  takesLists?: boolean;
  /** The keys that it leaves out although it keeps others. */
  lostKeys?: readonly string[] | undefined;
  isList?: boolean;
  /** A tuple's first items. */
  items?: unknown[] | undefined;
  /** The schema of every other item, or of every other key's value. */
  rest?: unknown;
}

/** Stands for a schema that cannot be looked into. */
export const OPAQUE: Level = { inner: [], runsCode: true, hasRules: true };

const PASSED: Record<string, unknown[]> = {
  optional: [undefined],
  exact_optional: [undefined],
  undefinedable: [undefined],
  default: [undefined],
  prefault: [undefined],
  nullable: [null],
  nullish: [undefined, null],
};

const levels = new WeakMap<object, Level>();

export function levelOf(schema: unknown): Level {
  if (!isObject(schema)) return OPAQUE;
  const level = levels.get(schema) ?? readLevel(schema);
  levels.set(schema, level);
  return level;
}

function readLevel(schema: JsonObject): Level {
  if (schema.kind === "schema") return valibotLevel(schema);
  const definition = definitionOf(schema);
  return definition ? zodLevel(definition) : OPAQUE;
}

function definitionOf(schema: unknown): JsonObject | undefined {
  const definition = isObject(schema) && ((schema._zod as JsonObject | undefined)?.def ?? schema._def);
  return isObject(definition) ? definition : undefined;
}

/** zod 4's `type`, such as `object`, which zod 3 writes as `ZodObject`. */
function kindOf(definition: JsonObject | undefined): string {
  return `${definition?.typeName ?? definition?.type}`.replace(/^Zod/, "").toLowerCase();
}

function zodLevel(definition: JsonObject): Level {
  const checks = listIn(definition.checks);
  const { minLength, maxLength, exactLength, keyType, fn } = definition;
  const hasRules = checks.length > 0 || [minLength, maxLength, exactLength, keyType].some(Boolean);
  const isRefined = fn !== undefined || checks.some((check) => definitionOf(check)?.check === "custom");
  const parts = zodParts(definition);
  return {
    inner: [],
    ...parts,
    runsCode: isRefined || parts.runsCode === true,
    hasRules: hasRules || isRefined || parts.hasRules === true,
  };
}

function zodParts(definition: JsonObject): Partial<Level> {
  const { innerType, out, type } = definition;
  const kind = kindOf(definition);
  switch (kind) {
    case "object":
      return zodObject(definition);
    case "record":
      return { rest: definition.valueType };
    case "array":
      return { isList: true, rest: definition.element ?? type };
    case "tuple":
      return { isList: true, items: listIn(definition.items), rest: definition.rest, hasRules: true };
    case "union":
    case "discriminatedunion":
      return { inner: listIn(definition.options), isUnion: true };
    case "intersection":
      return { inner: [definition.left, definition.right] };
    case "branded":
      return { inner: [type] };
    case "lazy":
      // zod 4 remembers the first schema that it got.
      return definition._cachedInner
        ? { inner: [definition._cachedInner] }
        : { lazy: definition.getter as () => unknown };
    case "default":
    case "prefault":
      return { inner: [innerType], passes: PASSED[kind], runsCode: true };
    case "catch":
      return { inner: [innerType], catches: true, runsCode: true };
    case "effects":
      return zodEffect(definition.effect as JsonObject, definition.schema);
    case "transform":
      return zodEffect(definition, undefined);
    case "pipe":
    case "pipeline": {
      const [first, second] = [definitionOf(definition.in), definitionOf(out)];
      if (kindOf(first) === "transform") return zodEffect({ type: "preprocess" }, out);
      if (second && kindOf(second) === "transform") {
        // zod 4 passes over a branch that gives a promise if a later one accepts at once. The transforms of
        // zod/mini, which have no `_def`, always give one.
        const waits = !(out as JsonObject)._def || isAsync(second.transform);
        return { ...zodEffect(second, definition.in), ...(waits && { hasRules: true }) };
      }
      // A codec has its own code between the two.
      return definition.transform
        ? zodEffect({ type: "codec" }, definition.in)
        : { inner: [definition.in], next: out, hasRules: true };
    }
    default:
      return innerType
        ? { inner: [innerType], passes: PASSED[kind], hasRules: kind === "nonoptional" }
        : { coercion: COERCIONS.find((one) => definition.coerce && one === kind) };
  }
}

function zodObject({ shape, catchall, unknownKeys }: JsonObject): Partial<Level> {
  const entries = typeof shape === "function" ? shape() : shape;
  const rest = kindOf(definitionOf(catchall)) === "never" ? undefined : catchall;
  if (rest || unknownKeys === "passthrough") return { entries, rest, otherKeys: "keeps" };
  // zod 3 gives every object a `catchall`, and says the rest in `unknownKeys`.
  const strips = !catchall || unknownKeys === "strip";
  return { entries, otherKeys: strips ? "strips" : "rejects" };
}

function zodEffect({ type, transform }: JsonObject, schema: unknown): Partial<Level> {
  // A transform can reject only through its second parameter.
  const onlyChanges = type === "transform" && (transform as () => unknown).length < 2;
  return {
    inner: schema ? [schema] : [],
    isPreprocessed: type === "preprocess",
    runsCode: true,
    transforms: type !== "refinement",
    hasRules: !onlyChanges,
  };
}

function isAsync(code: unknown): boolean {
  return Object.prototype.toString.call(code) === "[object AsyncFunction]";
}

const VALIBOT_OTHER_KEYS: Record<string, Level["otherKeys"]> = { object: "strips", strict_object: "rejects" };
const VALIBOT_LOST_KEYS = ["constructor", "prototype"];

function valibotLevel(schema: JsonObject): Level {
  const { type, entries, wrapped, options, item, items, value, rest, key, pipe } = schema;
  const catches = "fallback" in schema;
  const runsCode = catches || schema.async === true || schema.default !== undefined;
  const [first, ...steps] = listIn(pipe) as JsonObject[];
  if (first) {
    const hasRules = steps.some((step) => step.kind !== "metadata" && step.type !== "transform");
    const transforms = steps.some((step) => step.kind === "transformation" || step.kind === "schema");
    return { inner: [first], catches, runsCode: runsCode || steps.some(isCode), transforms, hasRules };
  }
  if (type === "lazy" || type === "custom") return OPAQUE;
  const isUnion = type === "union" || type === "variant";
  return {
    inner: isUnion || type === "intersect" ? listIn(options) : [wrapped].filter(isContainer),
    isUnion,
    passes: PASSED[`${type}`],
    catches,
    runsCode,
    hasRules: items !== undefined || isObject(key) || `${type}`.startsWith("non_"),
    ...(isObject(entries) && { entries, otherKeys: VALIBOT_OTHER_KEYS[`${type}`] ?? "keeps" }),
    ...(type === "tuple" && { otherKeys: "strips" }),
    takesLists: isObject(entries) || type === "record",
    lostKeys: /^(?:record|loose_object|object_with_rest)$/.test(`${type}`) ? VALIBOT_LOST_KEYS : undefined,
    isList: item !== undefined || items !== undefined,
    items: items as unknown[] | undefined,
    rest: item ?? value ?? rest,
  };
}

/** Whether a step of a valibot pipe may call a function of the application's. */
function isCode({ kind, type }: JsonObject): boolean {
  return kind === "validation" ? /check|_item/.test(`${type}`) : kind !== "metadata";
}

function listIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The schema that a level gives one of its value's members to, if it has one. */
export function memberOf({ entries, items, rest }: Level, key: string | number): unknown {
  if (typeof key === "number") return items?.[key] ?? rest;
  return entries && Object.hasOwn(entries, key) ? entries[key] : rest;
}

/** Whether some level of a schema passes a test. A lazy schema may have no end, so it counts as one that does. */
export function mayHold(root: unknown, test: (level: Level) => unknown): boolean {
  const schemas = new Set([root]);
  for (const schema of schemas) {
    const level = levelOf(schema);
    if (level.lazy || test(level)) return true;
    const { inner, next, entries = {}, items = [], rest } = level;
    for (const part of [...inner, next, ...Object.values(entries), ...items, rest])
      if (part) schemas.add(part);
  }
  return false;
}

import type { Path } from "../base/types.js";
import { anyOf } from "../json/tokens.js";
import { isObject, type JsonObject } from "../json/value.js";

export interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export type Validation<Output = unknown> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly StandardIssue[] };

/** A schema from any library that follows Standard Schema: zod, valibot, arktype and others. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly types?: { readonly output: Output } | undefined;
  };
}

type ZodResult = { success: true; data: unknown } | { success: false; error: { issues: StandardIssue[] } };

/** What zod has in every version, those before Standard Schema too. */
interface ZodSchema {
  safeParse(value: unknown, options: object): ZodResult;
  safeParseAsync(value: unknown, options: object): Promise<ZodResult>;
}

/** A schema's result in its library's own form. */
export type LibraryResult = Validation | ZodResult;

/** The output of `z.toJSONSchema` also has a hidden `~standard`, but whoever passes it means the JSON Schema. */
function isStandard(schema: unknown): schema is StandardSchema {
  if (!isObject(schema) && typeof schema !== "function") return false;
  const fields = schema as JsonObject;
  return typeof (fields["~standard"] as JsonObject | undefined)?.validate === "function" && !fields.$schema;
}

/** Whether a schema is a library's, and not plain JSON Schema. zod before 3.24 has no Standard Schema. */
export function isLibrarySchema(schema: unknown): schema is StandardSchema {
  return isStandard(schema) || isZod(schema);
}

function isZod(schema: unknown): schema is ZodSchema {
  return (
    isObject(schema) && typeof schema.safeParseAsync === "function" && ("_def" in schema || "_zod" in schema)
  );
}

/** The JSON Schema of what a schema takes in, if its library offers one. */
export function inputJsonSchema(schema: unknown): JsonObject | undefined {
  try {
    return isStandard(schema) && converterOf(schema) ? convert(schema).jsonSchema : undefined;
  } catch {
    return undefined;
  }
}

type Converter = { input(options: object): JsonObject };

function converterOf(schema: StandardSchema): Converter | undefined {
  // zod before 3.24 has no `~standard`.
  return (schema["~standard"] as { jsonSchema?: Converter } | undefined)?.jsonSchema;
}

/** A library's JSON Schema, and the schema that it was made from. It throws what to add if there is none. */
export function convert(schema: StandardSchema): { jsonSchema: JsonObject; source: unknown } {
  const converter = converterOf(schema);
  if (!converter) throw new TypeError(`its schema offers no JSON Schema. ${lineToAdd(schema)}`);
  let source: unknown = schema;
  // `toStandardJsonSchema` hides the schema that it wraps, but shows each part to this hook, and the root last.
  // It does not show a pipe around the root, so one that transforms is assumed.
  const overrideSchema = (part: ValibotPart): JsonObject | undefined => {
    source = { kind: "schema", pipe: [part.valibotSchema, { kind: "transformation", type: "transform" }] };
    return withOtherKeysStated(part);
  };
  // One date or custom check must not cost the whole tool its shape.
  const libraryOptions = {
    zod: { unrepresentable: "any" },
    valibot: { errorMode: "ignore", overrideSchema, overrideAction: withTruePattern },
    arktype: { fallback: ({ base }: { base: unknown }): unknown => base },
  }[schema["~standard"].vendor];
  let cause: unknown;
  // A library may offer only the older draft.
  for (const target of ["draft-2020-12", "draft-07"]) {
    try {
      // Several providers reject `$schema`, and nothing here needs it.
      const { $schema: _, ...jsonSchema } = converter.input({ target, libraryOptions });
      return { jsonSchema, source };
    } catch (error) {
      cause ??= error;
    }
  }
  const why = cause instanceof Error ? cause.message : String(cause);
  throw new TypeError(`its schema could not be converted to JSON Schema (${why}). ${GIVE_ONE}`, { cause });
}

const GIVE_ONE = 'Write the tool as { schema, jsonSchema: { type: "object", properties: { ... } } }';

function lineToAdd(schema: StandardSchema): string {
  if ("_zod" in schema)
    return 'Write the tool as { schema, jsonSchema: z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) }';
  if (isZod(schema))
    return 'Write the tool as { schema, jsonSchema: zodToJsonSchema(schema, { pipeStrategy: "input" }) }, with zodToJsonSchema from "zod-to-json-schema"';
  return schema["~standard"].vendor === "valibot"
    ? 'Write the tool as toStandardJsonSchema(schema), with toStandardJsonSchema from "@valibot/to-json-schema"'
    : GIVE_ONE;
}

type ValibotPart = Record<"valibotSchema" | "jsonSchema", JsonObject>;

/** valibot's converter writes an object that keeps other keys like one that strips them. */
function withOtherKeysStated({ valibotSchema, jsonSchema }: ValibotPart): JsonObject | undefined {
  if (valibotSchema.type === "loose_object") return { ...jsonSchema, additionalProperties: true };
  const isEmpty =
    valibotSchema.type === "object" && Object.keys(valibotSchema.entries as object).length === 0;
  return isEmpty ? { ...jsonSchema, additionalProperties: false } : undefined;
}

/** The formats `date-time` and `time` need seconds and an offset, which valibot's checks of those names refuse. */
function withTruePattern({
  valibotAction,
  jsonSchema,
}: Record<"valibotAction" | "jsonSchema", JsonObject>): JsonObject | undefined {
  if (valibotAction.type !== "iso_date_time" && valibotAction.type !== "iso_time") return undefined;
  const { format: _, ...others } = jsonSchema;
  return { pattern: (valibotAction.requirement as RegExp).source, ...others };
}

/** How to run a schema. The value is the caller's to give away: it may be changed, and may become the output. */
export interface Runner {
  validate(value: unknown): LibraryResult | Promise<LibraryResult>;
  /** Gives a promise only if the schema is async. */
  validateNow(value: unknown): LibraryResult | Promise<unknown>;
}

/**
 * The gate rewords zod's stock messages for these issues, and knows them by their English. This outranks zod's locale,
 * but not a message that the schema itself gives.
 */
const IN_ENGLISH = {
  error({ code, expected }: { code: string; expected?: string }): string | undefined {
    if (code === "invalid_type") return `Invalid input: expected ${expected}`;
    return ["invalid_union", "invalid_value", "unrecognized_keys"].includes(code)
      ? "Invalid input"
      : undefined;
  },
};

// zod copies its options and sets `async`. The copy is several times quicker if that key is there already.
const ASYNC_OPTIONS = { ...IN_ENGLISH, async: true };
const SYNC_OPTIONS = { ...IN_ENGLISH, async: false };

export function runnerOf(schema: StandardSchema): Runner {
  if (!isZod(schema)) {
    const validate: Runner["validate"] = (value) => schema["~standard"].validate(value);
    return { validate, validateNow: validate };
  }
  return {
    // zod's `validate` tries a synchronous parse first, which runs async refinements twice and can leak a rejection.
    validate: (value) => schema.safeParseAsync(value, ASYNC_OPTIONS),
    validateNow(value) {
      try {
        return schema.safeParse(value, SYNC_OPTIONS);
      } catch (error) {
        if (/(?:Promise|encountered) during synchronous/.test(String(error))) return Promise.reject(error);
        throw error;
      }
    },
  };
}

/** Apart from `validate`, since converting the result in a `then` would cost each call a microtask. */
export function validationOf(result: LibraryResult): Validation {
  if ("value" in result || "issues" in result) return result;
  return result.success ? { value: result.data } : { issues: result.error.issues };
}

export function pathOfIssue({ path = [] }: StandardIssue): Path {
  return Array.from(path, (step) => {
    const key = typeof step === "object" ? step.key : step;
    return typeof key === "number" ? key : String(key);
  });
}

const STOCK_MESSAGE = /* @__PURE__ */ new RegExp(
  `^${anyOf(
    "Invalid input(?:$|: expected)|Invalid option|Invalid discriminator|Unrecognized key", // zod 4
    String.raw`Required$|Expected (?:\w+|'.*'), received|Invalid (?:enum|literal) value`, // zod 3
    String.raw`Invalid [\w-]+: (?:Expected|Received) `, // valibot
  )}`,
);
/** How zod 3 and valibot go on to quote the value. */
const RECEIVED = /(?:, received '| but received |: Received ).*/s;

/** An issue's message, and whether that is only the library's stock wording, which says less than the shape can. */
export function wordsOf(issue: StandardIssue, schema: StandardSchema): { message: string; isStock: boolean } {
  const message = String(issue.message);
  if (STOCK_MESSAGE.test(message)) return { message: message.replace(RECEIVED, ""), isStock: true };
  const { code, meta } = issue as { code?: string; meta?: object };
  // That is all that zod 3 says of a pattern.
  if (message === "Invalid" && code === "invalid_string")
    return { message: "must match the pattern in the tool's definition", isStock: true };
  const isArktype = typeof schema === "function";
  return { message, isStock: isArktype && code !== "predicate" && Object.keys(meta ?? {}).length === 0 };
}

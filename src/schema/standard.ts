import { isObject, type JsonObject } from "../json.js";
import type { Path } from "../verdict.js";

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

/** A schema's answer, as it gave it. */
export type Answer = Validation | ZodResult;

/** The output of `z.toJSONSchema` also has a hidden `~standard`, but whoever passes it means the JSON Schema. */
export function isStandard(schema: unknown): schema is StandardSchema {
  if (!isObject(schema) && typeof schema !== "function") return false;
  const fields = schema as JsonObject;
  return typeof (fields["~standard"] as JsonObject | undefined)?.validate === "function" && !fields.$schema;
}

/** The JSON Schema of what a schema takes in, if its library offers one. */
export function inputJsonSchema(schema: StandardSchema): JsonObject | undefined {
  const { jsonSchema, vendor } = schema["~standard"] as StandardSchema["~standard"] & {
    jsonSchema?: { input(options: object): JsonObject };
  };
  // One date or custom check must not cost the whole tool its shape.
  const libraryOptions = {
    zod: { unrepresentable: "any" },
    valibot: { errorMode: "ignore" },
    arktype: { fallback: ({ base }: { base: unknown }): unknown => base },
  }[vendor];
  for (const target of ["draft-2020-12", "draft-07"]) {
    try {
      if (!jsonSchema) return undefined;
      // Several providers reject `$schema`, and nothing here needs it.
      const { $schema: _, ...schema } = jsonSchema.input({ target, libraryOptions });
      return schema;
    } catch {
      // A library may offer only the older draft. With neither, the schema still validates.
    }
  }
  return undefined;
}

/** How to ask a schema, and how to read its answer. Reading it in a `then` would cost each call a microtask. */
export interface Asking {
  /** The value is the caller's to give away: it may be changed, and may become the output. */
  ask(value: unknown): Answer | Promise<Answer>;
  read(answer: Answer): Validation;
}

export const asIs = (answer: Answer): Validation => answer as Validation;

export function askingOf(schema: StandardSchema): Asking {
  const standard = schema["~standard"];
  if (standard.vendor !== "zod" || !("safeParseAsync" in schema))
    return { ask: (value) => standard.validate(value), read: asIs };
  const zod = schema as { safeParseAsync(value: unknown): Promise<ZodResult> };
  return {
    // zod's `validate` tries a synchronous parse first, which runs async refinements twice and can leak a rejection.
    ask: (value) => zod.safeParseAsync(value),
    read: (result: ZodResult) => (result.success ? { value: result.data } : { issues: result.error.issues }),
  };
}

export function pathOfIssue({ path = [] }: StandardIssue): Path {
  return Array.from(path, (step) => {
    const key = typeof step === "object" ? step.key : step;
    return typeof key === "number" ? key : String(key);
  });
}

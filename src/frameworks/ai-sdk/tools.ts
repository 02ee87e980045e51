import { asSchema, type Schema as SdkSchema } from "ai";
import { fields, objects } from "../../adapters/common/wire.js";
import {
  inputJsonSchema,
  isStandard,
  type StandardIssue,
  type StandardSchema,
} from "../../schema/standard.js";
import type { Spec } from "../common/referee.js";

const specs = new WeakMap<object, Spec | Promise<Spec>>();
const NO_PARAMETERS = asSchema(undefined);

/** A promise only if the tool's JSON Schema is one. Cached, since the gate knows schemas by their identity. */
export function specOf({ inputSchema = NO_PARAMETERS }: { inputSchema?: unknown }): Spec | Promise<Spec> {
  const spec = specs.get(inputSchema as object) ?? convert(inputSchema);
  specs.set(inputSchema as object, spec);
  return spec;
}

function convert(inputSchema: unknown): Spec | Promise<Spec> {
  // The library's own JSON Schema comes first, because the SDK's closes objects that are meant to be open.
  const own = isStandard(inputSchema) ? inputJsonSchema(inputSchema) : undefined;
  if (own) return own.type === "string" ? { text: true } : { schema: inputSchema as object };
  const { jsonSchema, validate } = asSchema(inputSchema as SdkSchema);
  const schema = isStandard(inputSchema) ? inputSchema : validate && asStandard(validate);
  const finish = (settled: object): Spec => {
    if (fields(settled).type === "string") return { text: true };
    return schema ? { schema, jsonSchema: settled } : { schema: settled };
  };
  return "then" in jsonSchema && typeof jsonSchema.then === "function"
    ? Promise.resolve(jsonSchema).then(finish)
    : finish(jsonSchema);
}

function asStandard(validate: NonNullable<SdkSchema["validate"]>): StandardSchema {
  return {
    "~standard": {
      version: 1,
      vendor: "ai",
      async validate(value) {
        const result = await validate(value);
        return result.success ? { value: result.value } : { issues: issuesIn(result.error) };
      },
    },
  };
}

/** The SDK's own error quotes the whole payload, so the issues inside it are used where there are any. */
function issuesIn(error: Error): StandardIssue[] {
  const issues = objects(fields(error).issues ?? error.cause) as unknown as StandardIssue[];
  return issues.length > 0 ? issues : [{ message: error.message }];
}

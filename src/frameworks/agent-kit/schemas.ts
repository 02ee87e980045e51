import type { Tool } from "@inngest/agent-kit";
import { type $ZodType, toJSONSchema } from "zod/v4/core";
import type { Schema } from "../../index.js";
import * as kit from "../../kit.js";

/** A library's schema, with the JSON Schema that the library does not offer. */
interface DescribedSchema {
  schema: Schema;
  jsonSchema: object;
}

export type Schemas = Readonly<Record<string, Schema | DescribedSchema>>;
type Spec = { schema: Schema; jsonSchema?: object };

export const ANY_OBJECT = { type: "object" };
/** The gate knows a JSON Schema that it has compiled by its identity. */
const converted = new WeakMap<object, object>();

/** The schema of a tool, if it has one. The option `schemas` outranks an MCP server's, and that outranks the tool's own. */
export function schemaOf({ name, mcp, parameters }: Tool.Any, schemas: Schemas): Spec | undefined {
  const schema = Object.hasOwn(schemas, name) ? schemas[name] : (mcp?.tool.inputSchema ?? parameters);
  return schema && specOf(schema);
}

export function specOf(schema: Schema | DescribedSchema): Spec {
  if ("schema" in schema && "jsonSchema" in schema) return schema as DescribedSchema;
  if (!isZod4(schema) || "jsonSchema" in schema["~standard"]) return { schema };
  // zod/mini and zod before 4.2 offer no JSON Schema, so agent-kit converts them with this function.
  if (!converted.has(schema)) {
    const { $schema: _, ...jsonSchema } = toJSONSchema(schema, { io: "input", unrepresentable: "any" });
    converted.set(schema, jsonSchema);
  }
  return { schema, jsonSchema: converted.get(schema) as object };
}

export function jsonSchemaOf({ schema, jsonSchema }: Spec): object {
  return jsonSchema ?? kit.inputJsonSchema(schema) ?? schema;
}

/** This is how zod tells the authors of libraries to know its version. */
export function isZod4(schema: unknown): schema is $ZodType {
  return "_zod" in kit.fieldsOf(schema);
}

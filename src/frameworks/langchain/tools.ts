import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { fields, objects, word } from "../../adapters/common/wire.js";
import { inputJsonSchema, isStandard } from "../../schema/standard.js";
import type { Spec, Specs } from "../common/referee.js";

const specs = new WeakMap<object, Spec>();

/** The tools of a request that the agent runs itself. A provider's own have no schema. */
export function specsOf(tools: readonly unknown[]): Specs {
  return objects(tools).flatMap(({ name, schema }) => {
    if (typeof name !== "string" || !schema) return [];
    const spec = specs.get(schema) ?? specOf(schema);
    specs.set(schema, spec);
    return [[name, spec] as const];
  });
}

function specOf(schema: object): Spec {
  if (!isStandard(schema) || inputJsonSchema(schema)) return { schema };
  return { schema, jsonSchema: toJsonSchema(schema as Parameters<typeof toJsonSchema>[0]) };
}

/** Whether a name is that of the tool which LangChain adds for a `responseFormat`, and answers itself. */
export function isStructuredOutput(name: string, responseFormat: unknown): boolean {
  if (!responseFormat) return false;
  const names = [responseFormat].flat().flatMap((format) => {
    const { name, title, meta } = fields(format);
    return [name, title, typeof meta === "function" && fields(meta.call(format)).title].map(word);
  });
  return name.startsWith("extract-") || names.includes(name);
}

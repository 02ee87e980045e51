import type { ModelRequest } from "@openai/agents-core";
import { fields, objects } from "../../adapters/common/wire.js";
import { isObject, type JsonObject } from "../../json.js";
import { mapSubschemas } from "../../schema/node.js";
import type { Specs } from "../common/referee.js";

const relaxedSchemas = new WeakMap<object, object>();

/** The functions and handoffs of a request. The SDK keeps a tool's zod schema to itself, so this is JSON Schema. */
export function specsOf({ tools, handoffs }: Pick<ModelRequest, "tools" | "handoffs">): Specs {
  return [
    ...tools.flatMap((tool) => {
      if (tool.type !== "function") return [];
      const name = tool.namespace ? `${tool.namespace}.${tool.name}` : tool.name;
      return [[name, { schema: tool.strict ? relaxed(tool.parameters) : tool.parameters }] as const];
    }),
    ...handoffs.map(
      ({ toolName, inputJsonSchema }) => [toolName, { schema: relaxed(inputJsonSchema) }] as const,
    ),
  ];
}

/** For strict mode the SDK makes optional keys required and nullable. It still takes calls that leave them out. */
function relaxed(schema: object): object {
  const result = relaxedSchemas.get(schema) ?? (withOptionalKeys(schema) as object);
  relaxedSchemas.set(schema, result);
  return result;
}

function withOptionalKeys(schema: unknown): unknown {
  if (!isObject(schema)) return schema;
  const copy: JsonObject = {};
  for (const [keyword, held] of Object.entries(schema)) {
    const holdsDefinitions = keyword === "$defs" || keyword === "definitions";
    copy[keyword] = mapSubschemas(holdsDefinitions ? "properties" : keyword, held, withOptionalKeys);
  }
  if (Array.isArray(schema.required)) {
    copy.required = schema.required.filter((key) => !wasOptional(fields(fields(schema.properties)[key])));
  }
  return copy;
}

function wasOptional(property: JsonObject): boolean {
  return "default" in property || objects(property.anyOf).at(-1)?.type === "null";
}

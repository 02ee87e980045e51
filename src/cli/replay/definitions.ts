import type { ToolSpec } from "../../index.js";
import * as kit from "../../kit.js";

export const ANY_OBJECT = { schema: { type: "object" } };
export const FREE_TEXT = { text: true } as const;

/** Tools by name, from definitions in any provider's form or MCP's. One without a name, such as a hosted tool, is left out. */
export function toolsIn(definitions: unknown, prefix = ""): [string, ToolSpec][] {
  return kit.objectsIn(definitions).flatMap((outer): [string, ToolSpec][] => {
    const declared = outer.functionDeclarations ?? outer.function_declarations;
    if (declared) return toolsIn(declared);
    const tool = kit.fieldsOf(outer.function ?? outer.custom ?? outer.toolSpec ?? outer);
    const name = kit.nonEmpty(tool.name);
    if (!name) return [];
    if (outer.type === "namespace") return toolsIn(outer.tools, `${name}.`);
    const { parameters, parametersJsonSchema, parameters_json_schema, input_schema, inputSchema } = tool;
    const schema =
      parameters ??
      parametersJsonSchema ??
      parameters_json_schema ??
      input_schema ??
      kit.fieldsOf(inputSchema).json ??
      inputSchema;
    // Anthropic's ordinary tools may have this type too.
    if (schema === undefined || schema === null)
      return [[prefix + name, outer.type === "custom" ? FREE_TEXT : ANY_OBJECT]];
    return [[prefix + name, { schema: kit.isFields(schema) ? { type: "object", ...schema } : schema }]];
  });
}

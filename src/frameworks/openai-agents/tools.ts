import type { FunctionTool, ModelRequest } from "@openai/agents-core";
import type { StandardSchema } from "../../index.js";
import * as kit from "../../kit.js";
import { withOptionalKeys } from "../shared/optional-keys.js";

type Offered = Pick<ModelRequest, "tools" | "handoffs">;
type PrepareRun = (
  tool: FunctionTool,
  input: string,
) => { result: { success: boolean; value?: unknown; error?: unknown } } | undefined;

const relaxedSchemas = new WeakMap<object, object>();
const ownSchemas = new WeakMap<object, StandardSchema | undefined>();
let prepareInput: Promise<PrepareRun | undefined> | undefined;

function qualifiedName({ name, namespace }: { name: string; namespace?: string | undefined }): string {
  return namespace ? `${namespace}.${name}` : name;
}

/** The functions and handoffs of a request, each with the JSON Schema that the model is sent. */
export function listedTools(
  { tools, handoffs }: Offered,
  schemaOf?: (parameters: object) => StandardSchema | undefined,
): kit.EntryTool[] {
  return [
    ...tools.flatMap((tool): kit.EntryTool[] => {
      if (tool.type !== "function") return [];
      const jsonSchema = tool.strict ? relaxed(tool.parameters) : tool.parameters;
      const schema = schemaOf?.(tool.parameters);
      return [[qualifiedName(tool), schema ? { schema, jsonSchema } : { schema: jsonSchema }]];
    }),
    ...handoffs.map(
      ({ toolName, inputJsonSchema }): kit.EntryTool => [
        toolName,
        { schema: relaxed(inputJsonSchema), confirm: false },
      ],
    ),
  ];
}

/**
 * The same, with a zod tool's own schema, which takes more than its JSON Schema says. The SDK keeps that schema
 * to itself, and runs it only through an internal entry point. In a version without that, the JSON Schema decides.
 */
export async function offeredTools(
  offered: Offered,
  agentTools: readonly { type: string }[],
): Promise<kit.EntryTool[]> {
  prepareInput ??= import("@openai/agents-core/utils/internal").then(
    (internal) => kit.fieldsOf(internal).prepareFunctionToolInput as PrepareRun | undefined,
    () => undefined,
  );
  const prepare = await prepareInput;
  return listedTools(offered, (parameters) => {
    const tool = agentTools.find((one) => kit.fieldsOf(one).parameters === parameters) as
      | FunctionTool
      | undefined;
    if (!tool || !prepare) return undefined;
    if (!ownSchemas.has(tool)) ownSchemas.set(tool, ownSchemaOf(tool, prepare));
    return ownSchemas.get(tool);
  });
}

function ownSchemaOf(tool: FunctionTool, prepare: PrepareRun): StandardSchema | undefined {
  // The parser of a plain JSON Schema tool is `JSON.parse` alone, which takes a number too.
  if (prepare(tool, "0")?.result.success !== false) return undefined;
  const validate: StandardSchema["~standard"]["validate"] = (input) => {
    const { success, value, error } = prepare(tool, JSON.stringify(input))?.result ?? {};
    const { issues = [{ message: "does not fit the schema" }] } = kit.fieldsOf(error);
    return success ? { value } : { issues: issues as [] };
  };
  return { "~standard": { version: 1, vendor: "openai-agents", validate } };
}

/** For strict mode the SDK makes optional keys required and nullable. It still takes calls that leave them out. */
function relaxed(schema: object): object {
  const result = relaxedSchemas.get(schema) ?? withOptionalKeys(schema, wasOptional);
  relaxedSchemas.set(schema, result);
  return result;
}

function wasOptional({ properties }: kit.Fields, key: string): boolean {
  const property = kit.fieldsOf(kit.fieldsOf(properties)[key]);
  return "default" in property || kit.objectsIn(property.anyOf).at(-1)?.type === "null";
}

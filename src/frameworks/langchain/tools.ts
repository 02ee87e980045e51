import { toJsonSchema } from "@langchain/core/utils/json_schema";
import * as kit from "../../kit.js";

const specs = new WeakMap<object, kit.EntryTool[1]>();
const ANY_OBJECT = { type: "object" };

/** LangChain applies the schema of a structured answer, and would not take a repair, so only its reading is checked. */
export const STRUCTURED_ANSWER: kit.EntryTool[1] = { schema: ANY_OBJECT, repairs: [], screens: [] };
/** One that LangChain could not read has no handler to go to, so none passes. The model is told what is wrong with its text. */
const UNREAD_ANSWER = { ...STRUCTURED_ANSWER, schema: { ...ANY_OBJECT, not: {} } };

/** The tools of a request: LangChain's own, and definitions in a provider's form. */
export function toolsOf(tools: readonly unknown[]): kit.EntryTool[] {
  return kit.objectsIn(tools).flatMap((tool): kit.EntryTool[] => {
    const { name, schema, parameters, input_schema, inputSchema, strict } = kit.isFields(tool.function)
      ? tool.function
      : tool;
    if (typeof name !== "string") return [];
    // A provider's built-in has a name and no schema, so only the reading of its calls can be checked.
    const given = (schema ??
      parameters ??
      input_schema ??
      kit.fieldsOf(inputSchema).json ??
      ANY_OBJECT) as object;
    const spec = specs.get(given) ?? specOf(given);
    specs.set(given, spec);
    // A strict tool has no room for a further key.
    return [[name, strict === true ? { ...spec, confirm: false } : spec]];
  });
}

/**
 * The tools to bind, with `_confirm` among the keys of those for which the model has been offered a token. Such a tool is
 * given as a plain definition, since an agent lets no middleware replace a tool that it runs.
 */
export function advertising<Tool>(tools: readonly Tool[], offers: readonly string[] = []): Tool[] {
  return tools.map((tool) => {
    const { name, description, schema, extras, metadata } = kit.fieldsOf(tool);
    const isBuiltIn = kit.fieldsOf(extras).providerToolDefinition ?? kit.fieldsOf(metadata).customTool;
    if (!schema || isBuiltIn || offers.length === 0) return tool;
    const plain = { name, description, extras, schema: jsonSchemaOf(schema) };
    const advertised = kit.advertiseOffer(plain, "schema", offers);
    return advertised === plain ? tool : (advertised as Tool);
  });
}

/**
 * The tools that the model was really offered. Middleware after the gate may have hidden some of those that the gate
 * saw, or added others, which are then known only by their definitions.
 */
export function offeredTools(
  seen: readonly unknown[],
  bound: unknown,
  responseFormat: unknown,
): kit.EntryTool[] {
  const own = new Map(toolsOf(seen));
  if (!Array.isArray(bound)) return [...own];
  const definitions = kit
    .objectsIn(bound)
    .flatMap((one) => kit.objectsIn(one.functionDeclarations ?? [one.toolSpec ?? one]));
  const offered = new Map(
    toolsOf(definitions).map(([name, spec]) => [
      name,
      own.get(name) ?? (isStructuredOutput(name, responseFormat) ? UNREAD_ANSWER : spec),
    ]),
  );
  // A provider's built-in may be bound by its type alone.
  for (const { name, extras } of kit.objectsIn(seen)) {
    const { type } = kit.fieldsOf(kit.fieldsOf(extras).providerToolDefinition);
    const spec = own.get(name as string);
    if (spec && type && definitions.some((one) => one.type === type)) offered.set(name as string, spec);
  }
  return [...offered];
}

function jsonSchemaOf(schema: object): object {
  return toJsonSchema(schema as Parameters<typeof toJsonSchema>[0]);
}

function specOf(schema: object): kit.EntryTool[1] {
  if (kit.inputJsonSchema(schema)) return { schema };
  const jsonSchema = jsonSchemaOf(schema);
  if (jsonSchema !== schema) return { schema, jsonSchema };
  return { schema: Object.keys(schema).length > 0 ? schema : ANY_OBJECT };
}

/** Whether a name that no tool has is that of the one which LangChain adds for a `responseFormat`, and answers itself. */
export function isStructuredOutput(name: string, responseFormat: unknown): boolean {
  if (!responseFormat) return false;
  const names = [responseFormat].flat().flatMap((format) => {
    const { name, title, meta } = kit.fieldsOf(format);
    return [name, title, typeof meta === "function" && kit.fieldsOf(meta.call(format)).title].map(
      kit.nonEmpty,
    );
  });
  return /^extract-\d+$/.test(name) || names.includes(name);
}

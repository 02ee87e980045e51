import * as kit from "../../kit.js";
import { withOptionalKeys } from "../shared/optional-keys.js";

/** By the schema as it was sent: for a tool that is not strict, and for one that is. */
const relaxedSchemas = new WeakMap<object, object[]>();

/** The tools that a request defines. */
export function toolsOf({ tools, functions }: kit.Fields, cache: kit.SchemaCache): kit.EntryTool[] {
  const given = [...kit.objectsIn(tools), ...kit.objectsIn(functions)];
  // Some gateways also take a definition in the flat form of the other APIs.
  const definitions = given.map((tool) => kit.fieldsOf(tool.function ?? tool.custom ?? tool));
  const schemas = cache.known(definitions.map((one) => one.parameters ?? one.input_schema));
  return definitions.flatMap(({ name, strict }, index): kit.EntryTool[] => {
    if (typeof name !== "string") return [];
    const { type, custom, function: asFunction, input_schema } = given[index] as kit.Fields;
    if ((custom || type === "custom") && !asFunction && !input_schema) return [[name, { text: true }]];
    return [[name, { schema: relaxed(schemas[index] as object, strict === true) }]];
  });
}

/** The body, with `_confirm` among the keys of each tool for which the model has been offered a token. */
export function withOffers(body: kit.Fields, offers: readonly string[] | undefined): kit.Fields {
  if (!offers || !Array.isArray(body.tools)) return body;
  const tools = kit
    .objectsIn(body.tools)
    .map((tool) =>
      kit.isFields(tool.function) ? kit.patched(tool, { function: advertised(tool.function, offers) }) : tool,
    );
  return { ...body, tools };
}

/** A strict tool has no optional key, so there `_confirm` is required, and may be null. */
function advertised(given: kit.Fields, offers: readonly string[]): kit.Fields {
  const definition = kit.advertiseOffer(given, "parameters", offers);
  if (definition === given || given.strict !== true) return definition;
  const parameters = kit.fieldsOf(definition.parameters);
  const properties = kit.fieldsOf(parameters.properties);
  const _confirm = { ...kit.fieldsOf(properties._confirm), type: ["string", "null"] };
  const required = [...new Set([parameters.required ?? [], "_confirm"].flat())];
  return { ...definition, parameters: { ...parameters, properties: { ...properties, _confirm }, required } };
}

/**
 * Frameworks list a key as required although they fill in its default, or although only strict mode made it required and
 * nullable. Whether a call may leave it out is for the client's own validation to say.
 */
function relaxed(schema: object, isStrict: boolean): object {
  const known = relaxedSchemas.get(schema) ?? [];
  relaxedSchemas.set(schema, known);
  known[Number(isStrict)] ??= withOptionalKeys(schema, ({ properties }, key) => {
    const property = kit.fieldsOf(kit.fieldsOf(properties)[key]);
    return "default" in property || (isStrict && isNullable(property));
  });
  return known[Number(isStrict)] as object;
}

function isNullable({ type, nullable, anyOf }: kit.Fields): boolean {
  return nullable === true || [type].flat().includes("null") || kit.objectsIn(anyOf).some(isNullable);
}

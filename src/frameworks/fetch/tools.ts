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
    const schema = relaxed(schemas[index] as object, strict === true);
    // A strict tool has no room for a further key.
    return [[name, { schema, ...(strict === true && { confirm: false }) }]];
  });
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

import * as kit from "../../kit.js";

/** The tools that a request defines. */
export function toolsOf({ tools, functions }: kit.Fields, cache: kit.SchemaCache): kit.EntryTool[] {
  const definitions: kit.Fields[] = [
    ...kit.objectsIn(tools),
    ...kit.objectsIn(functions).map((one) => ({ function: one })),
  ];
  const schemas = cache.known(definitions.map((one) => kit.fieldsOf(one.function).parameters));
  return definitions.flatMap((definition, index): kit.EntryTool[] => {
    const { name, strict } = kit.fieldsOf(definition.function ?? definition.custom);
    if (typeof name !== "string") return [];
    if (!definition.function) return [[name, { text: true }]];
    // A strict tool has no room for a further key.
    return [[name, { schema: schemas[index] as object, ...(strict === true && { confirm: false }) }]];
  });
}

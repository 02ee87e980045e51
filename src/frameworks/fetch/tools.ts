import * as kit from "../../kit.js";

/** The schemas that are kept have at most this many characters in all. */
const MOST_KEPT = 2_000_000;
const ANY_OBJECT = { type: "object" };

/** Each request brings its tools as new objects, and the gate knows a schema that it has compiled by its identity. */
export class SchemaCache {
  private readonly byText = new Map<string, object>();
  private length = 0;

  toolsOf({ tools, functions }: kit.Fields): kit.EntryTool[] {
    const definitions = [
      ...kit.objectsIn(tools),
      ...kit.objectsIn(functions).map((one) => ({ function: one })),
    ];
    return definitions.flatMap((definition: kit.Fields): kit.EntryTool[] => {
      const { name, parameters, strict } = kit.fieldsOf(definition.function ?? definition.custom);
      if (typeof name !== "string") return [];
      if (!definition.function) return [[name, { text: true }]];
      // A strict tool has no room for a further key.
      return [[name, { schema: this.known(parameters), ...(strict === true && { confirm: false }) }]];
    });
  }

  private known(schema: unknown): object {
    const text = JSON.stringify(schema ?? {});
    if (text === "{}") return ANY_OBJECT;
    const found = this.byText.get(text);
    if (found) return found;
    if (this.length + text.length > MOST_KEPT) {
      this.byText.clear();
      this.length = 0;
    }
    this.length += text.length;
    this.byText.set(text, schema as object);
    return schema as object;
  }
}

// Version 1 of the SDK lists a schema that is not a plain object, such as a union or a refined object of zod 3, as if it
// had no keys. By that JSON Schema the gate would let any key through, and the tool's own schema would then strip it.
import * as kit from "../../kit.js";

type Validation = { value?: unknown; issues?: readonly unknown[] | undefined };
interface LibrarySchema {
  "~standard": { validate(value: unknown): Validation | Promise<Validation> };
}

const UNLISTED = '{"type":"object","properties":{}}';
const specs = new WeakMap<object, kit.EntryTool[1]>();

export function isUnlisted(listedSchema: object): boolean {
  return JSON.stringify(listedSchema) === UNLISTED;
}

/** The library's own JSON Schema takes the listed one's place. Without one, the schema's output must keep every key. */
export function unlistedSpecOf(schema: object): kit.EntryTool[1] {
  const spec =
    specs.get(schema) ??
    (kit.inputJsonSchema(schema)
      ? { schema }
      : { schema: keepingKeys(schema as LibrarySchema), jsonSchema: { type: "object" } });
  specs.set(schema, spec);
  return spec;
}

function keepingKeys(schema: LibrarySchema): object {
  async function validate(sent: unknown): Promise<Validation> {
    const result = await schema["~standard"].validate(sent);
    const path = result.issues ? undefined : strippedKey(sent, result.value);
    return path ? { issues: [{ path, message: "is not a known key" }] } : result;
  }
  return { "~standard": { version: 1, vendor: "toolgate", validate } };
}

/** The path of the first key that was sent, and that the output lacks. */
function strippedKey(sent: unknown, output: unknown): string[] | undefined {
  const areLists = Array.isArray(sent) && Array.isArray(output) && sent.length === output.length;
  if (!areLists && !(kit.isFields(sent) && kit.isFields(output))) return undefined;
  for (const [key, member] of Object.entries(sent)) {
    const path = Object.hasOwn(output, key) ? strippedKey(member, (output as kit.Fields)[key]) : [];
    if (path) return [key, ...path];
  }
  return undefined;
}

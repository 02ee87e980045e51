import type { JsonObject } from "../../json/value.js";
import { mapChildren, requiredOf, type SchemaDocument } from "./document.js";

/** Definitions that refer to each other twice over double with each level. Past this, the rest is left open. */
const MOST_INLINED = 5000;
const MOST_NESTED = 64;

/** What is left of a reference that cannot be followed: any value of its type. */
function openEnd({ $ref, ...siblings }: JsonObject, { definitions }: SchemaDocument): JsonObject {
  const type = definitions.get($ref as string)?.type;
  const description = [
    siblings.description,
    `Has the form of ${($ref as string).split("/").at(-1)}, nested.`,
  ];
  return { ...(type !== undefined && { type }), description: description.filter(Boolean).join(" ") };
}

/** The document with each reference written out, and each loop cut where it comes round. */
export function inlined(document: SchemaDocument, onCut: () => void): SchemaDocument {
  let count = 0;
  function inline(schema: JsonObject, open: readonly unknown[]): JsonObject {
    // What is written out counts by its size, or a large definition could be copied a thousand times.
    if (open.length > 0) count++;
    const { $ref, ...siblings } = schema;
    const own = mapChildren(siblings, (child) => inline(child, open));
    if ($ref === undefined) return own;
    if (open.includes($ref) || open.length >= MOST_NESTED || ++count > MOST_INLINED) {
      onCut();
      return openEnd(schema, document);
    }
    const target = inline(document.definitions.get($ref as string) ?? {}, [...open, $ref]);
    const isOnlyAnnotated = Object.keys(own).every((key) =>
      ["description", "title", "default"].includes(key),
    );
    return isOnlyAnnotated
      ? { ...target, ...own }
      : { ...own, allOf: [target, ...((own.allOf as unknown[]) ?? [])] };
  }
  return { root: inline(document.root, []), definitions: new Map() };
}

/** The document with a cut in each loop that passes no optional key and no array that may be empty. */
export function withLoopExits(document: SchemaDocument, onCut: () => void): SchemaDocument {
  const definitions = new Map(document.definitions);
  const finished = new Set<string>();

  function visit(name: string, open: readonly string[]): void {
    if (finished.has(name)) return;
    definitions.set(name, follow(definitions.get(name) ?? {}, [...open, name]));
    finished.add(name);
  }

  function follow(schema: JsonObject, open: readonly string[]): JsonObject {
    const name = schema.$ref as string | undefined;
    if (name !== undefined && open.includes(name)) {
      onCut();
      return openEnd(schema, document);
    }
    if (name !== undefined) visit(name, open);
    return mapChildren(schema, (child, keyword, key) => {
      const isExit =
        keyword === "properties"
          ? !requiredOf(schema).includes(key as string)
          : keyword === "items" && !schema.minItems;
      return isExit ? child : follow(child, open);
    });
  }

  for (const name of document.definitions.keys()) visit(name, []);
  return { root: document.root, definitions };
}

/** The definitions that a schema leads to, and whether one of them leads back to itself. */
export function reachable(
  root: JsonObject,
  definitions: SchemaDocument["definitions"],
): { names: Set<string>; hasLoop: boolean } {
  const found = { names: new Set<string>(), hasLoop: false };
  function visit(schema: JsonObject, open: readonly string[]): JsonObject {
    const name = schema.$ref as string | undefined;
    if (name !== undefined && open.includes(name)) found.hasLoop = true;
    if (name !== undefined && !found.names.has(name)) {
      found.names.add(name);
      visit(definitions.get(name) ?? {}, [...open, name]);
    }
    return mapChildren(schema, (child) => visit(child, open));
  }
  visit(root, []);
  return found;
}

// What a library's schema does and its JSON Schema does not say. It is read from the schema's own structure.
import { isContainer, isObject } from "../json/value.js";
import { levelOf } from "./levels.js";
import { IN_PLACE, type SchemaNode, subschemas } from "./node.js";

export type Hint = "preprocessed" | "strips-keys" | "keeps-keys";

export const hints = /* @__PURE__ */ new WeakMap<SchemaNode, Hint>();

/** Walks a library's schema beside its JSON Schema, and notes the hints. */
export function noteHints(rootSchema: unknown, rootNode: SchemaNode): void {
  const seen = new Map<SchemaNode, Set<unknown>>();

  function visit(schema: unknown, node: SchemaNode | undefined): void {
    if (!node || !isContainer(schema) || seen.get(node)?.has(schema)) return;
    seen.set(node, (seen.get(node) ?? new Set()).add(schema));
    const { isPreprocessed, inner, entries, otherKeys, rest, coercion } = levelOf(schema);
    if (isPreprocessed) hints.set(node, "preprocessed");
    const [branches, isUnion] = [node.anyOf ?? node.oneOf ?? node.allOf ?? [], inner.length > 1];
    for (const [index, one] of inner.entries())
      visit(one, isUnion && branches.length === inner.length ? branches[index] : node);
    if (inner.length > 0) return;
    for (const part of appliedParts(node)) {
      if (!hints.has(part) && hasSameKeys(part, entries))
        hints.set(part, otherKeys === "keeps" ? "keeps-keys" : "strips-keys");
      // zod 4 says nothing of these two, and zod 3's converter says that a date is text.
      const isBlank = Object.keys(part).length === 0;
      if (coercion === "date" && (isBlank || part.format === "date-time")) part.type = ["string", "number"];
      if (coercion === "bigint" && isBlank) part.type = ["string", "integer"];
      for (const [key, entry] of Object.entries(entries ?? {})) visit(entry, ownNode(part.properties, key));
      visit(rest, part.items);
      visit(rest, part.additionalProperties);
    }
  }

  visit(rootSchema, rootNode);
}

/** A node, and those that apply to the same value. */
function appliedParts(node: SchemaNode): Set<SchemaNode> {
  const parts = new Set([node]);
  for (const part of parts) for (const inner of subschemas(part, IN_PLACE)) parts.add(inner);
  return parts;
}

function hasSameKeys({ properties }: SchemaNode, entries: unknown): boolean {
  if (!properties || !isObject(entries)) return false;
  const keys = Object.keys(entries);
  return (
    keys.length === Object.keys(properties).length && keys.every((key) => Object.hasOwn(properties, key))
  );
}

function ownNode(properties: SchemaNode["properties"], key: string): SchemaNode | undefined {
  return properties && Object.hasOwn(properties, key) ? properties[key] : undefined;
}

// What a library's schema does and its JSON Schema does not say. It is read from the schema's own structure.
import { isContainer, isObject, type JsonObject } from "../json/value.js";
import { IN_PLACE, type SchemaNode, subschemas } from "./node.js";

export type Hint = "preprocessed" | "strips-keys" | "keeps-keys";

export const hints = /* @__PURE__ */ new WeakMap<SchemaNode, Hint>();

/** One level of a library's schema. */
interface Level {
  hint?: Hint | undefined;
  /** The schemas that apply to the same value, such as the one inside `.optional()`. */
  inner: unknown[];
  entries?: unknown;
  item?: unknown;
  otherValues?: unknown;
}

/** Walks a library's schema beside its JSON Schema, and notes the hints. */
export function noteHints(rootSchema: unknown, rootNode: SchemaNode): void {
  const seen = new Map<SchemaNode, Set<unknown>>();

  function visit(schema: unknown, node: SchemaNode | undefined): void {
    if (!node || !isContainer(schema) || seen.get(node)?.has(schema)) return;
    seen.set(node, (seen.get(node) ?? new Set()).add(schema));
    const { hint, inner, entries, item, otherValues } = levelOf(schema as JsonObject);
    if (hint === "preprocessed") hints.set(node, hint);
    const [branches, isUnion] = [node.anyOf ?? node.oneOf ?? node.allOf ?? [], inner.length > 1];
    for (const [index, one] of inner.entries())
      visit(one, isUnion && branches.length === inner.length ? branches[index] : node);
    if (inner.length > 0) return;
    for (const part of appliedParts(node)) {
      if (hint && !hints.has(part) && hasSameKeys(part, entries)) hints.set(part, hint);
      if (isObject(entries))
        for (const key of Object.keys(entries)) visit(entries[key], ownNode(part.properties, key));
      visit(item, part.items);
      visit(otherValues, part.additionalProperties);
    }
  }

  visit(rootSchema, rootNode);
}

function levelOf(schema: JsonObject): Level {
  if (schema.kind === "schema") return valibotLevel(schema);
  const definition = (schema._zod as JsonObject | undefined)?.def ?? schema._def;
  return isObject(definition) ? zodLevel(definition) : { inner: [] };
}

/** zod 3 and zod 4 name these fields differently, and never use one name for two things. */
function zodLevel(definition: JsonObject): Level {
  const { shape, catchall, options, left, right, getter, effect, innerType, schema, out, element, type } =
    definition;
  const input = definition.in as { _zod?: { def: JsonObject } } | undefined;
  if (input?._zod?.def.type === "transform" || (effect as JsonObject | undefined)?.type === "preprocess")
    return { hint: "preprocessed", inner: [out ?? schema] };
  if (shape) {
    const entries = typeof shape === "function" ? shape() : shape;
    return { hint: "strips-keys", inner: [], entries, otherValues: catchall };
  }
  // A lazy schema may build a new one each time, so the walk could never end. zod 4 remembers the first.
  const inner = [
    innerType,
    input,
    schema,
    left,
    right,
    getter && definition._cachedInner,
    ...(Array.isArray(options) ? options : []),
  ];
  return { inner: inner.filter(isContainer), item: element ?? type, otherValues: definition.valueType };
}

function valibotLevel({ type, entries, wrapped, options, item, value, rest }: JsonObject): Level {
  const hint = type === "loose_object" ? "keeps-keys" : type === "object" ? "strips-keys" : undefined;
  const inner = [wrapped, ...(Array.isArray(options) ? options : [])].filter(isContainer);
  return { hint, inner, entries, item, otherValues: value ?? rest };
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

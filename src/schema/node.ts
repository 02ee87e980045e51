import { isObject, type JsonObject } from "../json/value.js";

export type JsonType = "null" | "boolean" | "integer" | "number" | "string" | "array" | "object";

/** A schema that has been checked and put in 2020-12 form. `$ref` points at its target, so the graph may loop. */
export interface SchemaNode extends JsonObject {
  type?: JsonType[];
  enum?: unknown[];
  required?: string[];
  $ref?: SchemaNode;
  allOf?: SchemaNode[];
  anyOf?: SchemaNode[];
  oneOf?: SchemaNode[];
  if?: SchemaNode;
  then?: SchemaNode;
  else?: SchemaNode;
  dependentSchemas?: Record<string, SchemaNode>;
  properties?: Record<string, SchemaNode>;
  patternProperties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode;
  unevaluatedProperties?: SchemaNode;
  prefixItems?: SchemaNode[];
  items?: SchemaNode;
}

export type Validator = (value: unknown) => boolean;

/** The schema `false`. */
export const NEVER: SchemaNode = { enum: [] };

/** Keywords whose subschemas apply to the same value, not to a member of it. */
export const IN_PLACE = ["$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"];

export const LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"];
export const MAPS = ["properties", "patternProperties", "dependentSchemas"];
export const SINGLES = [
  "not",
  "if",
  "then",
  "else",
  "items",
  "contains",
  "propertyNames",
  "additionalProperties",
  "unevaluatedProperties",
  "unevaluatedItems",
];

/** The subschemas that a node holds under some keywords. */
export function subschemas(node: SchemaNode, keywords: readonly string[]): SchemaNode[] {
  return keywords.flatMap((keyword) => {
    const held = node[keyword] ?? [];
    return MAPS.includes(keyword) ? Object.values(held) : held;
  }) as SchemaNode[];
}

/** A keyword's value with each of its subschemas converted. Any other keyword's value comes back as it is. */
export function mapSubschemas(
  keyword: string,
  held: unknown,
  convert: (subschema: unknown, key?: string | number) => unknown,
): unknown {
  if (LISTS.includes(keyword)) return (held as unknown[]).map(convert);
  if (MAPS.includes(keyword) && isObject(held)) {
    return Object.fromEntries(Object.entries(held).map(([key, subschema]) => [key, convert(subschema, key)]));
  }
  return keyword === "$ref" || SINGLES.includes(keyword) ? convert(held) : held;
}

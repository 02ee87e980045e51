// Every provider wants one plain object at the root, and the rest of a root union can only be said in words.
import { isObject, type JsonObject } from "../../json/value.js";
import {
  allowsType,
  childrenOf,
  propertiesOf,
  requiredOf,
  type SchemaDocument,
  unionOf,
} from "./document.js";

/**
 * One schema that takes all the objects that `schema` does: `$ref` and `allOf` merged, and the keys of a union's
 * branches side by side. `alternatives` are the branches, which it no longer tells apart.
 */
export function flatten(
  schema: JsonObject,
  document: SchemaDocument,
): { flat: JsonObject; alternatives: JsonObject[] } {
  const { $ref, allOf: _, anyOf: __, oneOf: ___, ...own } = schema;
  const target = document.definitions.get($ref as string);
  const parts = [...(target ? [target] : []), ...childrenOf(schema, "allOf")].map((part) =>
    flatten(part, document),
  );
  const unions = ["anyOf", "oneOf"]
    .map((keyword) =>
      childrenOf(schema, keyword)
        .map((branch) => flatten(branch, document))
        .filter(({ flat }) => allowsType(flat, "object")),
    )
    .filter((branches) => branches.length > 0);
  const merged = [
    ...parts.map(({ flat }) => flat),
    ...unions.map((branches) => sideBySide(branches.map(({ flat }) => flat))),
  ];
  const alternatives = [
    ...parts.flatMap((part) => part.alternatives),
    ...unions.flatMap((branches) =>
      branches.length > 1
        ? branches.flatMap((one) => (one.alternatives.length > 0 ? one.alternatives : [one.flat]))
        : [],
    ),
  ];
  return { flat: merged.length > 0 ? together([own, ...merged]) : own, alternatives };
}

/** Where several say something of one keyword or key, the first stands alone, which can only take more. */
function together(schemas: JsonObject[]): JsonObject {
  const properties = new Map<string, JsonObject>();
  for (const [key, schema] of schemas.flatMap((one) => Object.entries(propertiesOf(one))))
    if (!properties.has(key)) properties.set(key, schema);
  const required = [...new Set(schemas.flatMap(requiredOf))];
  const keywords = Object.fromEntries(schemas.toReversed().flatMap(Object.entries));
  const merged: JsonObject = { ...keywords, properties: Object.fromEntries(properties) };
  if (required.length > 0) merged.required = required;
  // These depend on the keywords beside them, which have just changed.
  if (merged.patternProperties) delete merged.additionalProperties;
  if (schemas.filter((one) => one.if).length > 1)
    for (const keyword of ["if", "then", "else"]) delete merged[keyword];
  delete merged.unevaluatedProperties;
  return merged;
}

function sideBySide(branches: JsonObject[]): JsonObject {
  if (branches.length === 1) return branches[0] as JsonObject;
  const schemasByKey = new Map<string, JsonObject[]>();
  for (const [key, schema] of branches.flatMap((branch) => Object.entries(propertiesOf(branch))))
    if (!schemasByKey.get(key)?.push(schema)) schemasByKey.set(key, [schema]);
  const free = branches.filter(hasFreeKeys);
  const properties = Object.fromEntries(
    Array.from(schemasByKey, ([key, schemas]) => [
      key,
      free.some((branch) => !Object.hasOwn(propertiesOf(branch), key)) ? {} : unionOf(schemas),
    ]),
  );
  const requiredByEach = branches.map((branch) => new Set(requiredOf(branch)));
  const required = requiredOf(branches[0] as JsonObject).filter((key) =>
    requiredByEach.every((keys) => keys.has(key)),
  );
  const isClosed =
    free.length === 0 && branches.every(({ additionalProperties }) => additionalProperties === false);
  return {
    properties,
    ...(required.length > 0 && { required }),
    ...(isClosed && { additionalProperties: false }),
  };
}

/** Whether the gate lets this object have keys that it does not declare. */
export function hasFreeKeys(schema: JsonObject): boolean {
  const { additionalProperties, patternProperties } = schema;
  if (patternProperties || additionalProperties === true || isObject(additionalProperties)) return true;
  return additionalProperties === undefined && Object.keys(propertiesOf(schema)).length === 0;
}

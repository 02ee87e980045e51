import type { JsonObject } from "../../json/value.js";
import { constantsOf, mapChildren, optionalKeys, propertiesOf, type SchemaDocument } from "./document.js";
import type { Size } from "./rules.js";

const LONG_ENUM = 250;

/** The size of a document, given all the schemas in it that are sent. */
export function sizeOf(document: SchemaDocument, schemas: readonly JsonObject[]): Size {
  const keys = schemas.flatMap((schema) => Object.keys(propertiesOf(schema)));
  const enums = schemas.map(constantsOf);
  const longEnums = enums.filter(({ length }) => length > LONG_ENUM);
  return {
    optionalKeys: schemas.flatMap(optionalKeys).length,
    unions: schemas.filter(({ anyOf, type }) => anyOf || Array.isArray(type)).length,
    keys: keys.length,
    levels: levelsOf(document),
    enumValues: enums.flat().length,
    characters: [...keys, ...document.definitions.keys(), ...enums.flat()].join("").length,
    longEnumCharacters: Math.max(0, ...longEnums.map((values) => values.join("").length)),
  };
}

/** Nobody says whether an array is a level, so it counts as one. A loop counts once. */
function levelsOf({ root, definitions }: SchemaDocument): number {
  const known = new Map<JsonObject, number>();
  function levels(schema: JsonObject | undefined): number {
    if (!schema || known.has(schema)) return (schema && known.get(schema)) ?? 0;
    known.set(schema, 0);
    let most = Math.max(levels(definitions.get(schema.$ref as string)), schema.properties ? 1 : 0);
    mapChildren(schema, (child, keyword) => {
      most = Math.max(most, levels(child) + (keyword === "anyOf" ? 0 : 1));
      return child;
    });
    known.set(schema, most);
    return most;
  }
  return levels(root);
}

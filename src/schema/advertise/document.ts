// A tool's schema in one spelling, which the rewriter can work on: draft 2020-12, with every reference `#/$defs/name`.
import { isObject, type JsonObject } from "../../json/value.js";
import { ASSERTIONS, modernise } from "../keywords.js";
import { LISTS, MAPS, mapSubschemas, SINGLES } from "../node.js";
import { References } from "../references.js";

export interface SchemaDocument {
  root: JsonObject;
  /** By their whole reference. The root, if something refers to it, is here too. */
  definitions: Map<string, JsonObject>;
}

const SUBSCHEMAS = [...LISTS, ...MAPS, ...SINGLES];
/** Keywords that only locate things, and older spellings that `modernise` has replaced. */
const SPENT = new Set([
  ...["$schema", "$id", "$vocabulary", "$defs", "definitions"],
  ...["$ref", "$anchor", "$dynamicRef", "$dynamicAnchor", "$recursiveRef", "$recursiveAnchor"],
  ...["additionalItems", "dependencies", "nullable"],
]);
const KEEPS_BOOLEANS = ["additionalProperties", "unevaluatedProperties", "unevaluatedItems", "items"];
const KEEPS_NULL = ["const", "default"];
const TIDIED = /^type$|^(?:min|max)[A-Z]/;

/** A copy of a schema with each subschema converted. Booleans and `$ref` stay as they are. */
export function mapChildren(
  schema: JsonObject,
  convert: (child: JsonObject, keyword: string, key?: string | number) => JsonObject,
): JsonObject {
  return Object.fromEntries(
    Object.entries(schema).map(([keyword, held]) => [
      keyword,
      SUBSCHEMAS.includes(keyword)
        ? mapSubschemas(keyword, held, (child, key) =>
            isObject(child) ? convert(child, keyword, key) : child,
          )
        : held,
    ]),
  );
}

export function documentOf(source: JsonObject): SchemaDocument {
  const references = new References(source);
  const names = new Map<unknown, string>();
  const definitions = new Map<string, JsonObject>();

  function refer(reference: string, from: JsonObject): string {
    const target = references.resolve(reference, from);
    const known = names.get(target);
    if (known) return known;
    const base = `#/$defs/${
      reference
        .split(/[/#]/)
        .at(-1)
        ?.replace(/[^\w.-]/g, "_") || "root"
    }`;
    const name = definitions.has(base) ? `${base}_${definitions.size}` : base;
    names.set(target, name);
    definitions.set(name, {});
    definitions.set(name, convert(target));
    return name;
  }

  function convert(given: unknown): JsonObject {
    if (!isObject(given)) return given === false ? { not: {} } : {};
    const schema: JsonObject = {};
    for (const [keyword, held] of Object.entries(modernise(given))) {
      if (
        SPENT.has(keyword) ||
        keyword.startsWith("~") ||
        held === undefined ||
        (held === null && !KEEPS_NULL.includes(keyword))
      )
        continue;
      if (KEEPS_BOOLEANS.includes(keyword) && typeof held === "boolean") schema[keyword] = held;
      else if (SUBSCHEMAS.includes(keyword)) schema[keyword] = mapSubschemas(keyword, held, convert);
      // A copy, since SDKs rewrite schemas in place and the gate's own must not change.
      else
        Object.defineProperty(schema, keyword, {
          value: tidied(keyword, held),
          enumerable: true,
          writable: true,
          configurable: true,
        });
    }
    // Moonshot and OpenAI's strict form reject a listed value that the type beside it rules out.
    const members = (schema.enum as unknown[] | undefined)?.filter((member) =>
      typesOf(member).some((type) => allowsType(schema, type)),
    );
    if (members?.length) schema.enum = members;
    const reference = given.$ref ?? given.$dynamicRef ?? given.$recursiveRef;
    if (typeof reference === "string") schema.$ref = refer(reference, given);
    return given.nullable === true ? orNull(schema) : schema;
  }

  return { root: convert(source), definitions };
}

function typesOf(value: unknown): string[] {
  if (Number.isInteger(value)) return ["integer", "number"];
  return [value === null ? "null" : Array.isArray(value) ? "array" : typeof value];
}

/** Lower-case types, and counts as numbers. */
function tidied(keyword: string, held: unknown): unknown {
  const value =
    (TIDIED.test(keyword) ? ASSERTIONS[keyword]?.[0](held) : undefined) ??
    JSON.parse(JSON.stringify(held) ?? "null");
  return keyword === "type" && !Array.isArray(held) && Array.isArray(value) ? value[0] : value;
}

/** The schema that also takes null. Its description stays outside, where a model looks for it. */
export function orNull({ description, ...schema }: JsonObject): JsonObject {
  const isOnlyUnion = Array.isArray(schema.anyOf) && Object.keys(schema).length === 1;
  const branches = isOnlyUnion ? (schema.anyOf as unknown[]) : [schema];
  return { anyOf: [...branches, { type: "null" }], ...(description !== undefined && { description }) };
}

/** A schema and all those inside it, references aside. */
export function descendants(schema: JsonObject): JsonObject[] {
  const found = [schema];
  for (const one of found) {
    mapChildren(one, (child) => {
      found.push(child);
      return child;
    });
  }
  return found;
}

export function optionalKeys(schema: JsonObject): string[] {
  const required = new Set(requiredOf(schema));
  return Object.keys(propertiesOf(schema)).filter((key) => !required.has(key));
}

export function constantsOf(schema: JsonObject): unknown[] {
  return "const" in schema ? [schema.const] : ((schema.enum ?? []) as unknown[]);
}

export function childrenOf(schema: JsonObject, keyword: string): JsonObject[] {
  return [schema[keyword] ?? []].flat().filter(isObject);
}

export function propertiesOf(schema: JsonObject): Record<string, JsonObject> {
  return (schema.properties ?? {}) as Record<string, JsonObject>;
}

export function requiredOf(schema: JsonObject): string[] {
  return (schema.required ?? []) as string[];
}

/** Whether `type` allows a type. Without `type`, every one is allowed. */
export function allowsType(schema: JsonObject, type: string): boolean {
  return schema.type === undefined || [schema.type].flat().includes(type);
}

/** A union of some schemas, without repeats. One that takes anything swallows the rest. */
export function unionOf(schemas: readonly JsonObject[]): JsonObject {
  const distinct = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
  if (distinct.length === 1) return distinct[0] as JsonObject;
  if (distinct.length === 0 || distinct.some((schema) => Object.keys(schema).length === 0)) return {};
  const type = distinct[0]?.type;
  const isConstant = (schema: JsonObject): boolean =>
    "const" in schema &&
    schema.type === type &&
    Object.keys(schema).every((key) => key === "const" || key === "type");
  return distinct.every(isConstant)
    ? { ...(type !== undefined && { type }), enum: distinct.map((schema) => schema.const) }
    : { anyOf: distinct };
}

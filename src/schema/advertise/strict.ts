// A provider's strict form: every object closed, and for some every key required. Not every tool can be said in it.
import { spellsNull } from "../../json/tokens.js";
import type { JsonObject } from "../../json/value.js";
import {
  allowsType,
  childrenOf,
  constantsOf,
  descendants,
  mapChildren,
  optionalKeys,
  orNull,
  propertiesOf,
  requiredOf,
  type SchemaDocument,
} from "./document.js";
import { flatten, hasFreeKeys } from "./flatten.js";
import { reachable } from "./references.js";
import type { SchemaRules, Size, StrictRules } from "./rules.js";

/** Each of these can declare keys that closing the object would shut out. */
const DECLARES_ELSEWHERE = ["patternProperties", "if", "dependentSchemas", "unevaluatedProperties"];
const SAYS_TYPE = ["type", "anyOf", "$ref", "enum", "const"];

/** Whether the original has nothing that rewriting would hide, and that the strict form would then contradict. */
export function mayBeStrict(document: SchemaDocument, { rootKeys }: SchemaRules): boolean {
  const isPlain = (schema: JsonObject): boolean => {
    const hasKeysAndUnion =
      schema.properties !== undefined && ["anyOf", "oneOf", "$ref"].some((keyword) => keyword in schema);
    return !hasKeysAndUnion && !DECLARES_ELSEWHERE.some((keyword) => keyword in schema);
  };
  const { flat, alternatives } = flatten(document.root, document);
  const schemas = [flat, ...document.definitions.values()].flatMap(descendants);
  const hasLegalKeys = [...Object.keys(propertiesOf(flat)), ...requiredOf(flat)].every(
    (key) => rootKeys?.test(key) ?? true,
  );
  // At the top, an empty list of keys is how a tool without parameters is written.
  const listsKeys = document.root.properties !== undefined && !flat.additionalProperties;
  return (
    hasLegalKeys && alternatives.length === 0 && (listsKeys || !hasFreeKeys(flat)) && schemas.every(isPlain)
  );
}

/** What is left of a provider's limits on the strict tools of one request. */
export class StrictBudget {
  private left: NonNullable<StrictRules["most"]>;

  constructor(readonly rules: StrictRules) {
    this.left = rules.most ?? { tools: Infinity, optionalKeys: Infinity, unions: Infinity };
  }

  /** The strict form of a rewritten document, if it has one and there is room for it. */
  take(document: SchemaDocument): SchemaDocument | undefined {
    const { rules } = this;
    const left = this.left;
    const { names, hasLoop } = reachable(document.root, document.definitions);
    const used = [...document.definitions].filter(([name]) => names.has(name));
    const schemas = [document.root, ...used.map(([, schema]) => schema)].flatMap(descendants);
    if ((hasLoop && rules.rejectsRecursion) || !schemas.every((schema) => this.canSay(schema, document)))
      return undefined;
    const size = sizeOf(document, schemas);
    if (Object.entries(rules.mostInOne ?? {}).some(([measure, most]) => size[measure as keyof Size] > most))
      return undefined;
    const after = {
      tools: left.tools - 1,
      optionalKeys: left.optionalKeys - size.optionalKeys,
      unions: left.unions - size.unions,
    };
    if (Object.values(after).some((count) => count < 0)) return undefined;
    this.left = after;
    return {
      root: this.closed(document.root),
      definitions: new Map(used.map(([name, schema]) => [name, this.closed(schema)])),
    };
  }

  private canSay(schema: JsonObject, document: SchemaDocument): boolean {
    if (!SAYS_TYPE.some((keyword) => keyword in schema)) return false;
    if (constantsOf(schema).some((value) => this.rules.rejectsConstant?.(value))) return false;
    const isEmpty = Object.keys(propertiesOf(schema)).length === 0;
    const isInnerObject = isObjectSchema(schema) && schema !== document.root;
    if (isInnerObject && (hasFreeKeys(schema) || (isEmpty && this.rules.rejectsEmptyObjects))) return false;
    if (!this.rules.requiresEveryKey) return true;
    // The model must write null for a key that it leaves out, so null must not also be a value of that key.
    const objects = objectBranches(schema, document);
    const nullable = objects.flatMap((one) =>
      Object.keys(propertiesOf(one)).filter(
        (key) =>
          takesNull(propertiesOf(one)[key], document) || hasWordForNull(propertiesOf(one)[key], document),
      ),
    );
    return !objects.flatMap(optionalKeys).some((key) => nullable.includes(key));
  }

  private closed(given: JsonObject): JsonObject {
    const schema = mapChildren(given, (child) => this.closed(child));
    if (schema.default === null) delete schema.default;
    if (schema.$ref !== undefined && Object.keys(schema).length > 1) {
      const { $ref, description } = schema;
      return { anyOf: [{ $ref }], ...(description !== undefined && { description }) };
    }
    if (!isObjectSchema(schema)) return schema;
    const entries = Object.entries(propertiesOf(schema));
    const optional = this.rules.requiresEveryKey ? optionalKeys(schema) : [];
    return {
      ...schema,
      properties: Object.fromEntries(
        entries.map(([key, member]) => [key, optional.includes(key) ? orNull(member) : member]),
      ),
      required: this.rules.requiresEveryKey ? entries.map(([key]) => key) : requiredOf(schema),
      additionalProperties: false,
    };
  }
}

function isObjectSchema(schema: JsonObject): boolean {
  return schema.type !== undefined && allowsType(schema, "object");
}

/** A schema and, through references and unions, each that applies in its place. */
function branchesOf(schema: JsonObject, document: SchemaDocument): JsonObject[] {
  const target = document.definitions.get(schema.$ref as string);
  const inner = [...(target ? [target] : []), ...childrenOf(schema, "anyOf")];
  return inner.length > 0 ? inner.flatMap((one) => branchesOf(one, document)) : [schema];
}

function objectBranches(schema: JsonObject, document: SchemaDocument): JsonObject[] {
  return branchesOf(schema, document).filter(isObjectSchema);
}

function takesNull(schema: JsonObject | undefined, document: SchemaDocument): boolean {
  return branchesOf(schema ?? {}, document).some(
    (branch) =>
      allowsType(branch, "null") &&
      (branch.const ?? null) === null &&
      ((branch.enum as unknown[])?.includes(null) ?? true),
  );
}

/** Some servers turn a choice such as "none" into null, so the gate refuses a null there. */
function hasWordForNull(schema: JsonObject | undefined, document: SchemaDocument): boolean {
  return branchesOf(schema ?? {}, document)
    .flatMap(constantsOf)
    .some((value) => typeof value === "string" && spellsNull(value));
}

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

import type { JsonObject } from "../../json/value.js";
import { typeOf } from "../shape.js";
import {
  childrenOf,
  mapChildren,
  propertiesOf,
  requiredOf,
  type SchemaDocument,
  unionOf,
} from "./document.js";
import { flatten } from "./flatten.js";
import { plainPattern } from "./plain-patterns.js";
import { inlined, withLoopExits } from "./references.js";
import type { StrictRules } from "./rules.js";

/** Keywords that take fewer values when a schema inside them takes more. */
const NEGATING = ["not", "if", "then", "else", "maxContains", "unevaluatedProperties", "unevaluatedItems"];
const NEVER_AT_ROOT = ["not", "enum", "const"];
/** Keywords that tell the model nothing worth a sentence. */
const NOT_WORTH_SAYING = ["title", "$comment"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems"];
const LONGEST_NOTE = 2000;

/** Rewrites a document by a provider's rules. The result takes every value that the original does. */
export function rewrite(document: SchemaDocument, rules: StrictRules): SchemaDocument & { rootNote: string } {
  const first = new Rewriter(rules, false);
  const rewritten = first.document(document);
  return first.hasWidened ? new Rewriter(rules, true).document(document) : rewritten;
}

class Rewriter {
  hasWidened = false;
  private source: SchemaDocument = { root: {}, definitions: new Map() };
  private readonly rules: StrictRules;
  private readonly avoidsNegation: boolean;

  /** @param avoidsNegation Something is widened, so no keyword may stay that would turn that into narrowing. */
  constructor(rules: StrictRules, avoidsNegation: boolean) {
    this.rules = rules;
    this.avoidsNegation = avoidsNegation;
  }

  document(given: SchemaDocument): SchemaDocument & { rootNote: string } {
    const rules = this.rules;
    const widen = (): void => {
      this.hasWidened = true;
    };
    const { flat, alternatives } = flatten(given.root, given);
    let source: SchemaDocument = {
      root: { ...flat, type: "object", properties: propertiesOf(flat) },
      definitions: given.definitions,
    };
    if (rules.inlinesReferences) source = inlined(source, widen);
    if (rules.needsLoopExit) source = withLoopExits(source, widen);
    this.source = source;

    const dropped: JsonObject = alternatives.length > 0 ? { anyOf: alternatives.map(outlineOf) } : {};
    const root = this.withoutRejected(this.withLegalKeys(source.root, dropped), dropped, true);
    const definitions = new Map(
      Array.from(source.definitions, ([name, schema]) => [name, this.node(schema)]),
    );
    return { root, definitions, rootNote: noteOf(dropped) };
  }

  /** The root must then stay open, for the keys that only its description has. */
  private withLegalKeys(root: JsonObject, dropped: JsonObject): JsonObject {
    const isLegal = (key: string): boolean => this.rules.rootKeys?.test(key) ?? true;
    const entries = Object.entries(propertiesOf(withRequiredDeclared(root)));
    if (entries.every(([key]) => isLegal(key))) return root;
    this.hasWidened = true;
    dropped.properties = Object.fromEntries(entries.filter(([key]) => !isLegal(key)));
    if (!requiredOf(root).every(isLegal)) dropped.required = requiredOf(root).filter((key) => !isLegal(key));
    const { additionalProperties: _, patternProperties: __, ...open } = root;
    const properties = Object.fromEntries(entries.filter(([key]) => isLegal(key)));
    return { ...open, properties, required: requiredOf(root).filter(isLegal) };
  }

  private node(given: JsonObject): JsonObject {
    const dropped: JsonObject = {};
    const schema = this.withoutRejected(this.respelled(given), dropped, false);
    const description = [schema.description, noteOf(dropped)].filter(Boolean).join(" ");
    return description ? { ...schema, description } : schema;
  }

  /** The same meaning, or a little more, in keywords that the provider keeps. */
  private respelled(given: JsonObject): JsonObject {
    let schema = { ...given };
    const lacks = (keyword: string): boolean =>
      keyword in schema && this.rules.keywords?.includes(keyword) === false;
    if (lacks("allOf")) {
      const [only, ...others] = childrenOf(schema, "allOf");
      const { allOf: _, ...own } = schema;
      const isWrapper =
        others.length === 0 && Object.keys(own).every((key) => key === "description" || key === "default");
      const { flat, alternatives } = flatten(schema, this.source);
      this.hasWidened ||= !isWrapper;
      if (isWrapper) return this.respelled({ ...only, ...own });
      // Flattening is for objects. Any other `allOf` goes into the description.
      if (flat.type === "object" && alternatives.length === 0) schema = flat;
    }
    if (lacks("const")) {
      const { const: value, ...rest } = schema;
      schema = { ...rest, enum: [value] };
    }
    if ("oneOf" in schema && !("anyOf" in schema) && (lacks("oneOf") || this.avoidsNegation)) {
      const { oneOf, ...rest } = schema;
      this.hasWidened = true;
      schema = { ...rest, anyOf: oneOf };
    }
    const { rejectsTypesBesideEnum, needsTypeInBranches } = this.rules;
    if (rejectsTypesBesideEnum && schema.enum && Array.isArray(schema.type)) delete schema.type;
    else if (needsTypeInBranches) schema = withTypeOfEnum(schema);
    return needsTypeInBranches ? withTypeInBranches(schema) : schema;
  }

  /** Moves what the provider rejects into `dropped`, and rewrites the subschemas of the rest. */
  private withoutRejected(given: JsonObject, dropped: JsonObject, isRoot: boolean): JsonObject {
    const schema = withRequiredDeclared(given);
    const drop = (keyword: string): void => {
      if (!(keyword in schema)) return;
      dropped[keyword] ??= schema[keyword];
      delete schema[keyword];
      this.hasWidened ||= !["description", "default", "examples", ...NOT_WORTH_SAYING].includes(keyword);
    };
    this.rewriteItems(schema, drop);
    const { mostInGrammar } = this.rules;
    if (mostInGrammar && typeof schema.pattern === "string") {
      const plain = plainPattern(schema.pattern, mostInGrammar);
      if (plain) schema.pattern = plain;
      else drop("pattern");
    }
    for (const [keyword, held] of Object.entries(schema))
      if (this.rejects(keyword, held, schema, isRoot)) drop(keyword);
    // Without the patterns, it would apply to the keys that they matched.
    if ("patternProperties" in dropped) drop("additionalProperties");
    return mapChildren(schema, (child) => this.node(child));
  }

  private rewriteItems(schema: JsonObject, drop: (keyword: string) => void): void {
    const { needsItems, keywords } = this.rules;
    const tuple = childrenOf(schema, "prefixItems");
    const isClosed = schema.items === false;
    const others = isClosed ? [] : [typeof schema.items === "object" ? (schema.items as JsonObject) : {}];
    if (isClosed) schema.maxItems = Math.min(tuple.length, (schema.maxItems as number) ?? Infinity);
    if (typeof schema.items === "boolean") delete schema.items;
    if (tuple.length === 0) delete schema.prefixItems;
    if (tuple.length > 0 && (needsItems || keywords?.includes("prefixItems") === false)) {
      drop("prefixItems");
      const isFull = (schema.maxItems as number) <= tuple.length;
      schema.items = unionOf(isFull ? tuple : [...tuple, ...others]);
    }
    if (needsItems && [schema.type].flat().includes("array")) schema.items ??= {};
  }

  private rejects(keyword: string, held: unknown, schema: JsonObject, isRoot: boolean): boolean {
    const { rootKeywords, keywords, formats, mostMinItems = Infinity, needsTypeInBranches } = this.rules;
    if ((isRoot ? (rootKeywords ?? keywords) : keywords)?.includes(keyword) === false) return true;
    if (isRoot && NEVER_AT_ROOT.includes(keyword)) return true;
    if (this.avoidsNegation && (keyword === "oneOf" || NEGATING.includes(keyword))) return true;
    if (keyword === "anyOf") return needsTypeInBranches === true && "type" in schema;
    if (keyword === "enum" || keyword === "const")
      return this.rules.rejectsEmptyChoice === true && [held].flat().includes("");
    if (keyword === "format") return formats?.includes(held as string) === false;
    if (keyword === "pattern") return this.rejectsPattern(held as string);
    if (keyword === "patternProperties")
      return Object.keys(held as JsonObject).some((source) => this.rejectsPattern(source));
    if (COUNTS.includes(keyword) && (held as number) > (this.rules.mostInGrammar ?? Infinity)) return true;
    return keyword === "minItems" && (held as number) > mostMinItems;
  }

  private rejectsPattern(source: string): boolean {
    return this.rules.badPatterns?.test(source) ?? false;
  }
}

/** Gemini and Moonshot reject a required key that has no schema. It had that of any other key. */
function withRequiredDeclared(schema: JsonObject): JsonObject {
  const undeclared = requiredOf(schema).filter((key) => !Object.hasOwn(propertiesOf(schema), key));
  if (undeclared.length === 0) return { ...schema };
  const [other = {}] = schema.patternProperties ? [] : childrenOf(schema, "additionalProperties");
  return {
    ...schema,
    properties: { ...propertiesOf(schema), ...Object.fromEntries(undeclared.map((key) => [key, other])) },
  };
}

/** Moonshot rejects an `enum` without a type. One of several types becomes a union with a branch for each. */
function withTypeOfEnum(schema: JsonObject): JsonObject {
  const { enum: members, ...rest } = schema;
  const saysType = ["type", "$ref", "anyOf", "oneOf", "allOf"].some((keyword) => keyword in schema);
  if (saysType || !Array.isArray(members) || members.length === 0) return schema;
  const branches = [...new Set(members.map(typeOf))].map((type) => ({
    type,
    enum: members.filter((member) => typeOf(member) === type),
  }));
  return branches.length === 1 ? { ...rest, ...branches[0] } : { ...rest, anyOf: branches };
}

/** Where the schema has members of its own it keeps its type, and it is the union that must go. */
function withTypeInBranches(schema: JsonObject): JsonObject {
  const { type, ...rest } = schema;
  if (type === undefined) return schema;
  if (schema.$ref !== undefined) return rest;
  if (!schema.anyOf || schema.properties || schema.items) return schema;
  return { ...rest, anyOf: childrenOf(schema, "anyOf").map((branch) => ({ type, ...branch })) };
}

/** Enough of a root union's branch to tell it from the others. Its keys' schemas stand at the root. */
function outlineOf(branch: JsonObject): JsonObject {
  const properties = Object.entries(propertiesOf(branch)).map(
    ([key, { const: constant, enum: members, type }]) => [
      key,
      constant === undefined ? { type, enum: members } : { const: constant },
    ],
  );
  return {
    description: branch.description,
    properties: Object.fromEntries(properties),
    required: branch.required,
  };
}

function noteOf({ description, ...dropped }: JsonObject): string {
  // zod gives every integer the bounds of the safe range.
  const isSafeRange = (keyword: string, held: unknown): boolean =>
    /^m..imum$/.test(keyword) && Math.abs(held as number) === Number.MAX_SAFE_INTEGER;
  const said = Object.entries(dropped).filter(
    ([keyword, held]) => !NOT_WORTH_SAYING.includes(keyword) && !isSafeRange(keyword, held),
  );
  const text = JSON.stringify(Object.fromEntries(said));
  const shown = text.length > LONGEST_NOTE ? `${text.slice(0, LONGEST_NOTE).replace(/\p{Cs}$/u, "")}…` : text;
  return [description, said.length > 0 && `Also: ${shown}`].filter(Boolean).join(" ");
}

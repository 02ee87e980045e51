import type { Path } from "../base/types.js";
import { isContainer, sameJson } from "../json/value.js";
import { type Hint, hints } from "./hints.js";
import { IN_PLACE, type JsonType, NEVER, type SchemaNode, subschemas } from "./node.js";
import { canonicalText } from "./own-checks.js";

// Several unions under one `allOf` multiply. Past this, a union is left to the validator.
const MOST_COMBINATIONS = 512;
const ALL_TYPES: JsonType[] = ["string", "number", "boolean", "null", "array", "object"];

export function typeOf(value: unknown): JsonType {
  if (typeof value !== "object") return typeof value as JsonType;
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : "object";
}

/** Hands out one shape for each set of nodes, so that a recursive schema makes a finite graph. */
export class Shapes {
  private readonly ids = new Map<SchemaNode, number>();
  private readonly shapes = new Map<string, Shape>();

  of(nodes: readonly SchemaNode[]): Shape {
    const distinct = [...new Set(nodes)];
    for (const node of distinct) if (!this.ids.has(node)) this.ids.set(node, this.ids.size);
    const id = distinct.map((node) => this.ids.get(node)).join();
    const shape = this.shapes.get(id) ?? new Shape(distinct, this);
    this.shapes.set(id, shape);
    return shape;
  }
}

/** What a schema wants at one place: `$ref` and `allOf` merged, and a variant for each branch of its unions. */
export class Shape {
  readonly variants: readonly Variant[];
  /** The schema says nothing about this place or anything inside it. */
  readonly isOpen: boolean;
  /** The one variant, if there is no union to choose in. */
  readonly sole: Variant | undefined;
  readonly wantsContainer: boolean;
  /** The schema's own code reads the value first, so what it takes cannot be told from the shape. */
  readonly isPreprocessed: boolean;

  constructor(
    readonly nodes: readonly SchemaNode[],
    shapes: Shapes,
  ) {
    this.isOpen = nodes.every((node) => Object.keys(node).length === 0);
    this.variants = combine(nodes.map(alternativesOf))
      .map((parts) => new Variant([...new Set(parts)], shapes))
      .filter((variant) => variant.types.length > 0);
    this.sole = this.variants.length === 1 ? this.variants[0] : undefined;
    this.wantsContainer = this.wants("array") || this.wants("object");
    this.isPreprocessed = this.variants.some(({ parts }) =>
      parts.some((part) => hints.get(part) === "preprocessed"),
    );
  }

  admits(value: unknown): boolean {
    for (const variant of this.variants) if (variant.admits(value)) return true;
    return false;
  }

  wants(type: JsonType): boolean {
    return this.variants.some((variant) => variant.types.includes(type));
  }
}

/** A node's alternatives, each as the nodes that then apply together. */
function alternativesOf(node: SchemaNode): SchemaNode[][] {
  const merged = subschemas(node, ["$ref", "allOf"]).map(alternativesOf);
  const unions = [node.anyOf, node.oneOf].flatMap((union) => (union ? [union.flatMap(alternativesOf)] : []));
  return combine([[[node]], ...merged, ...unions]);
}

function combine(choices: SchemaNode[][][]): SchemaNode[][] {
  let combined: SchemaNode[][] = [[]];
  for (const choice of choices) {
    const isTooMany =
      combined.length > 1 && choice.length > 1 && combined.length * choice.length > MOST_COMBINATIONS;
    // Like a conditional branch, a union that is left out still declares its keys.
    const options = isTooMany ? [[{ if: { anyOf: choice.flat() } }]] : choice;
    combined = combined.flatMap((parts) => options.map((more) => [...parts, ...more]));
  }
  return combined;
}

/** One branch of a shape: its types, members and keys. Finer rules, such as bounds, are the validator's. */
export class Variant {
  readonly types: JsonType[];
  /** The types as a table, since each value of each call is looked up here. */
  private readonly takes: Record<JsonType, boolean>;
  /** The only values allowed, if the schema lists them. */
  readonly members: unknown[] | undefined;
  private readonly scalarMembers: Set<unknown> | undefined;
  readonly required: readonly string[];
  /** The declared keys. Each one's shape is filled in on first use, since the schema may be recursive. */
  private readonly declared = new Map<string, Shape | undefined>();
  /** The schema itself refuses undeclared keys. */
  readonly isClosed: boolean;
  /** Undeclared keys are expected. */
  readonly hasFreeKeys: boolean;
  /** The schema lists its keys, lists none, and says nothing of others. At the top, that is a tool without parameters. */
  readonly hasNoParameters: boolean;
  private readonly patterns = new Map<string, RegExp>();
  private readonly items: Shape[] = [];
  private readonly tupleLength: number;
  private otherKeys: Shape | undefined;
  private readonly shapes: Shapes;

  constructor(
    readonly parts: readonly SchemaNode[],
    shapes: Shapes,
  ) {
    this.shapes = shapes;
    let types = ALL_TYPES;
    let members: unknown[] | undefined;
    for (const { type, enum: listed } of parts) {
      if (type) types = commonTypes(types, type);
      if (listed) members = members ? commonMembers(members, listed) : listed;
    }
    this.types = members ? commonTypes(types, members.map(typeOf)) : types;
    this.takes = Object.fromEntries(
      [...ALL_TYPES, "integer" as const].map((type) => [type, this.types.includes(type)]),
    ) as Record<JsonType, boolean>;
    this.members = members;
    this.scalarMembers = members && new Set(members);
    this.required = [...new Set(parts.flatMap((part) => part.required ?? []))];
    this.tupleLength = Math.max(0, ...parts.map((part) => part.prefixItems?.length ?? 0));

    const declaring = [...parts, ...parts.flatMap(conditionalParts)];
    for (const { properties = {}, patternProperties = {} } of declaring) {
      for (const key of Object.keys(properties)) this.declared.set(key, undefined);
      for (const source of Object.keys(patternProperties)) {
        // Pattern comes from the tool's schema.
        this.patterns.set(source, new RegExp(source, "u"));
      }
    }
    const others = subschemasOfAll(parts, ["additionalProperties", "unevaluatedProperties"]);
    this.isClosed = others.includes(NEVER);
    const hasHint = (hint: Hint): boolean => parts.some((part) => hints.get(part) === hint);
    const takesAnyObject = this.declared.size === 0 && !hasHint("strips-keys");
    this.hasFreeKeys =
      this.patterns.size > 0 ||
      (!this.isClosed && (others.length > 0 || takesAnyObject || hasHint("keeps-keys")));
    const saysMore = this.patterns.size > 0 || others.length > 0 || hasHint("keeps-keys");
    this.hasNoParameters = this.declared.size === 0 && !saysMore && parts.some((part) => part.properties);
    for (const key of this.required) this.declared.set(key, undefined);
  }

  /** Whether the value has a type that fits and, if members are listed, is one of them. */
  admits(value: unknown): boolean {
    const { members } = this;
    const takes = this.takes;
    if (members)
      return isContainer(value) ? includesJson(members, value) : this.scalarMembers?.has(value) === true;
    if (typeof value === "string") return takes.string;
    if (typeof value === "boolean") return takes.boolean;
    // A number that overflowed counts as whole: it is a fault, and not a reason to try another branch.
    if (typeof value === "number") return takes.number || (takes.integer && !(value % 1));
    if (value === null) return takes.null;
    return Array.isArray(value) ? takes.array : takes.object;
  }

  get keys(): string[] {
    return [...this.declared.keys()];
  }

  declares(key: string): boolean {
    return this.declared.has(key);
  }

  /** Whether none of these keys needs a rule to place it. */
  expects(keys: readonly string[]): boolean {
    return this.hasFreeKeys || keys.every((key) => this.declared.has(key));
  }

  /** The shape of a key's value. */
  property(key: string): Shape {
    return this.declared.get(key) ?? this.findProperty(key);
  }

  private findProperty(key: string): Shape {
    const isDeclared = this.declared.has(key);
    const isLikeAnyOther = !isDeclared && this.patterns.size === 0;
    if (isLikeAnyOther && this.otherKeys) return this.otherKeys;
    const nodes = this.parts.flatMap(
      ({ properties, patternProperties, additionalProperties }): SchemaNode[] => {
        const named = Object.entries(patternProperties ?? {})
          .filter(([source]) => this.patterns.get(source)?.test(key))
          .map(([, node]) => node);
        if (properties && Object.hasOwn(properties, key)) named.push(properties[key] as SchemaNode);
        return named.length > 0 || !additionalProperties ? named : [additionalProperties];
      },
    );
    const shape = this.shapes.of(
      nodes.length > 0 || isDeclared ? nodes : subschemasOfAll(this.parts, ["unevaluatedProperties"]),
    );
    if (isDeclared) this.declared.set(key, shape);
    if (isLikeAnyOther) this.otherKeys = shape;
    return shape;
  }

  /** The shape of an array's item. */
  item(index: number): Shape {
    const slot = Math.min(index, this.tupleLength);
    this.items[slot] ??= this.findItem(slot);
    return this.items[slot];
  }

  private findItem(slot: number): Shape {
    const nodes = this.parts.map((part) => part.prefixItems?.[slot] ?? part.items);
    return this.shapes.of(nodes.filter((node) => node !== undefined));
  }
}

function commonMembers(left: readonly unknown[], right: readonly unknown[]): unknown[] {
  const texts = new Set(right.map(canonicalText));
  return left.filter((member) => texts.has(canonicalText(member)));
}

function includesJson(list: readonly unknown[], value: unknown): boolean {
  return list.some((member) => sameJson(member, value));
}

function subschemasOfAll(nodes: readonly SchemaNode[], keywords: readonly string[]): SchemaNode[] {
  return nodes.flatMap((node) => subschemas(node, keywords));
}

/** The nodes that apply only under a condition. Their keys count as declared, but direct no coercion. */
function conditionalParts(node: SchemaNode): SchemaNode[] {
  const found = new Set(subschemas(node, ["if", "then", "else", "dependentSchemas"]));
  for (const part of found) {
    for (const inner of subschemas(part, IN_PLACE)) found.add(inner);
  }
  return [...found];
}

function commonTypes(left: readonly JsonType[], right: readonly JsonType[]): JsonType[] {
  const common = left.filter((type) => right.includes(type));
  const hasWhole = (types: readonly JsonType[]): boolean =>
    types.includes("number") || types.includes("integer");
  if (common.includes("number")) return common;
  return hasWhole(left) && hasWhole(right) ? [...new Set<JsonType>(["integer", ...common])] : common;
}

/** The shapes that could apply at a path. */
export function shapesAt(root: Shape, path: Path): Shape[] {
  let shapes = [root];
  for (const key of path) {
    const variants = shapes.flatMap((shape) => shape.variants);
    const inner = variants
      .filter(({ types }) => types.includes(typeof key === "number" ? "array" : "object"))
      .map((variant) => (typeof key === "number" ? variant.item(key) : variant.property(key)));
    shapes = [...new Set(inner)];
  }
  return shapes;
}

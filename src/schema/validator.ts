import { Build, Check } from "typebox/schema";
import { isContainer, type JsonObject } from "../json.js";
import { IN_PLACE, mapSubschemas, NEVER, type SchemaNode, subschemas } from "./node.js";

export type Validator = (value: unknown) => boolean;

const validators = new WeakMap<SchemaNode, Validator>();
const remembering = new WeakMap<SchemaNode, JsonObject>();

// TypeBox compares items by a hash that takes `[[1], 2]` for `[[1, 2]]`, and overlooks a key named `constructor`.
const UNIQUE_ITEMS = /* @__PURE__ */ refinement(
  (value) => !Array.isArray(value) || new Set(value.map(canonicalText)).size === value.length,
);

function refinement(check: Validator): JsonObject {
  return { "~refine": [{ check, error: () => "" }] };
}

/** JSON text that is the same for equal values, whatever the order of their keys. */
function canonicalText(value: unknown): string {
  if (!isContainer(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonicalText)}]`;
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalText(value[key])}`)}}`;
}

/** A node's validator. It is compiled on first use, so a tool that is never called costs nothing. */
export function validatorOf(node: SchemaNode): Validator {
  let validator = validators.get(node);
  if (!validator) {
    const schema = project(node);
    const compiled = Build(schema).Evaluate();
    // Without code generation the compiled validator keeps state between calls and wrongly accepts.
    validator = compiled.IsAccelerated() ? (value) => compiled.Check(value) : (value) => Check(schema, value);
    validators.set(node, validator);
  }
  return validator;
}

/** Checks a node that is used once, which is not worth compiling. */
export function acceptsOnce(node: SchemaNode, value: unknown): boolean {
  return Check(project(node), value);
}

/** The finite schema that TypeBox sees: references are written out, and each loop is cut at a member. */
function project(node: SchemaNode): JsonObject | false {
  if (node === NEVER || node.enum?.length === 0) return false;
  const schema: JsonObject = {};
  for (const [keyword, held] of Object.entries(node)) {
    schema[keyword] = mapSubschemas(keyword, held, (subschema) => {
      const inner = subschema as SchemaNode;
      return IN_PLACE.includes(keyword) || !refers(inner) ? project(inner) : remembered(inner);
    });
  }
  const { $ref, uniqueItems, ...rest } = schema;
  const more = [...($ref === undefined ? [] : [$ref]), ...(uniqueItems ? [UNIQUE_ITEMS] : [])];
  return more.length === 0 ? rest : { ...rest, allOf: [...more, ...((rest.allOf as unknown[]) ?? [])] };
}

function refers(node: SchemaNode): boolean {
  return node.$ref !== undefined || subschemas(node, IN_PLACE).some(refers);
}

/**
 * Stands in for a member's schema and remembers its answers. Each branch of a recursive union checks the same
 * members again, which is otherwise exponential. The values are the gate's own copies, so none changes meanwhile.
 */
function remembered(node: SchemaNode): JsonObject {
  let standIn = remembering.get(node);
  if (!standIn) {
    const answers = new WeakMap<object, boolean>();
    const check = (value: unknown): boolean => {
      if (!isContainer(value)) return validatorOf(node)(value);
      const answer = answers.get(value) ?? validatorOf(node)(value);
      answers.set(value, answer);
      return answer;
    };
    standIn = refinement(check);
    remembering.set(node, standIn);
  }
  return standIn;
}

import { isContainer, type JsonObject } from "../json/value.js";
import { IN_PLACE, mapSubschemas, NEVER, type SchemaNode, subschemas, type Validator } from "./node.js";
import { splitOwnChecks } from "./own-checks.js";
import { Build, Check } from "./typebox.js";

const validators = new WeakMap<SchemaNode, Validator>();
const remembering = new WeakMap<SchemaNode, JsonObject>();

function refinement(check: Validator): JsonObject {
  return { "~refine": [{ check, error: () => "" }] };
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
  const { checks, rest } = splitOwnChecks(node, interpreterOf);
  const schema: JsonObject = {};
  for (const [keyword, held] of Object.entries(rest)) {
    schema[keyword] = mapSubschemas(keyword, held, (subschema) => {
      const inner = subschema as SchemaNode;
      return IN_PLACE.includes(keyword) || !refers(inner) ? project(inner) : remembered(inner);
    });
  }
  const { $ref, ...others } = schema;
  const more = [...($ref === undefined ? [] : [$ref]), ...checks.map(refinement)];
  return more.length === 0 ? others : { ...others, allOf: [...more, ...((others.allOf as unknown[]) ?? [])] };
}

/** A validator for one of very many nodes, which would take too long to compile. */
function interpreterOf(node: SchemaNode, isMember: boolean): Validator {
  let schema: JsonObject | false | undefined;
  return (value) => {
    schema ??= isMember && refers(node) ? remembered(node) : project(node);
    return Check(schema, value);
  };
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

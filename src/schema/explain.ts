import { MOST_PROBLEMS, type Problem, problem } from "../base/problem.js";
import type { Path } from "../base/types.js";
import { isObject, type JsonObject } from "../json/value.js";
import { branchesFor, nearestBranch } from "./branches.js";
import { undeclaredKey } from "./keys.js";
import { ASSERTIONS } from "./keywords.js";
import type { SchemaNode } from "./node.js";
import { type Shape, type Shapes, typeOf, type Variant } from "./shape.js";
import { acceptsOnce, validatorOf } from "./validator.js";

const EXPLAINED_ELSEWHERE = ["type", "enum", "required", "minContains", "maxContains"];

/**
 * Says where and why a value fails a schema. TypeBox's own `Errors` lists every branch of every union, which
 * buries the one that was meant and takes exponential time on recursive unions. This follows the closest one.
 */
export function explain(root: Shape, shapes: Shapes, rootValue: unknown): Problem[] {
  const problems: Problem[] = [];

  function visit(shape: Shape, value: unknown, path: Path, isOptional = false): void {
    if (problems.length >= MOST_PROBLEMS || shape.nodes.every((node) => validatorOf(node)(value))) return;
    const before = problems.length;
    const candidates = branchesFor(shape, value);
    const variant = nearestBranch(candidates, value);
    if (variant === undefined) {
      problems.push(wrongValue(shape.variants, value, path, isOptional));
      return;
    }
    if (typeof variant === "string") {
      const expected = candidates.flatMap((one) => one.property(variant).variants);
      problems.push(wrongValue(expected, (value as JsonObject)[variant], [...path, variant], false));
      return;
    }
    for (const part of variant.parts) visitKeywords(part, value, path);
    if (isObject(value)) visitKeys(variant, candidates, value, path);
    if (Array.isArray(value))
      for (let index = 0; index < value.length && problems.length < MOST_PROBLEMS; index++)
        visit(variant.item(index), value[index], [...path, index]);
    if (problems.length > before) return;
    const keyword = variant.parts.some((part) => part.oneOf) ? "oneOf" : "schema";
    problems.push(problem("constraint", path, { keyword }));
  }

  function visitKeys(variant: Variant, branches: readonly Variant[], object: JsonObject, path: Path): void {
    for (const key of variant.required) {
      if (Object.hasOwn(object, key) || problems.length >= MOST_PROBLEMS) continue;
      const { isOpen, variants } = variant.property(key);
      // Told of one choice only, a model would take it, whatever it meant to do.
      const isChoice =
        variants.every(({ members }) => members) && branches.every(({ required }) => required.includes(key));
      const expected = isChoice ? branches.flatMap((branch) => branch.property(key).variants) : variants;
      problems.push(problem("missing-key", [...path, key], { expected: isOpen ? undefined : expected }));
    }
    for (const key of Object.keys(object)) {
      if (problems.length >= MOST_PROBLEMS) return;
      const shape = variant.property(key);
      if (shape.variants.length > 0 || variant.declares(key))
        visit(shape, object[key], [...path, key], !variant.required.includes(key));
      else problems.push({ ...undeclaredKey(variant, key), path: [...path, key] });
    }
  }

  function visitKeywords(part: SchemaNode, value: unknown, path: Path): void {
    for (const [keyword, bound] of Object.entries(part)) {
      const isAssertion = keyword in ASSERTIONS && !EXPLAINED_ELSEWHERE.includes(keyword);
      if (!isAssertion && !["not", "contains", "propertyNames"].includes(keyword)) continue;
      const { minContains, maxContains } = part;
      if (acceptsOnce({ [keyword]: bound, minContains, maxContains }, value)) continue;
      const keys = keyword === "propertyNames" ? (bound as SchemaNode).enum?.map(String) : undefined;
      const stray = keys && Object.keys(value as JsonObject).find((key) => !keys.includes(key));
      problems.push(
        stray === undefined
          ? problem("constraint", path, { keyword, bound })
          : problem("undeclared-key", [...path, stray], { keys }),
      );
    }
    const applying = Object.entries(part.dependentSchemas ?? {})
      .filter(([key]) => isObject(value) && Object.hasOwn(value, key))
      .map(([, node]) => node);
    const branch = part.if && (validatorOf(part.if)(value) ? part.then : part.else);
    for (const node of branch ? [branch, ...applying] : applying) visit(shapes.of([node]), value, path);
  }

  visit(root, rootValue, []);
  return problems;
}

export function wrongValue(
  expected: readonly Variant[],
  value: unknown,
  path: Path,
  isOptional: boolean,
): Problem {
  const received = Number.isInteger(value) ? "integer" : typeOf(value);
  return problem("wrong-value", path, { expected, received, isOptional });
}

import { isObject, type JsonObject } from "../json.js";
import type { Path } from "../verdict.js";
import { ASSERTIONS } from "./keywords.js";
import type { SchemaNode } from "./node.js";
import { MOST_PROBLEMS, type Problem } from "./problem.js";
import type { Shape, Shapes, Variant } from "./shape.js";
import { acceptsOnce, validatorOf } from "./validator.js";

const EXPLAINED_ELSEWHERE = ["type", "enum", "required", "minContains", "maxContains"];

/**
 * Says where and why a value fails a schema. TypeBox's own `Errors` lists every branch of every union, which
 * buries the one that was meant and takes exponential time on recursive unions. This follows the closest one.
 */
export function explain(root: Shape, shapes: Shapes, rootValue: unknown): Problem[] {
  const problems: Problem[] = [];

  function visit(shape: Shape, value: unknown, path: Path): void {
    if (problems.length >= MOST_PROBLEMS || shape.nodes.every((node) => validatorOf(node)(value))) return;
    const before = problems.length;
    const candidates = shape.candidates(value);
    const variant = isObject(value) ? closest(candidates, value, path) : candidates[0];
    if (candidates.length === 0) problems.push({ path, code: "expected", variants: shape.variants });
    if (!variant) return;
    for (const part of variant.parts) visitKeywords(part, value, path);
    if (isObject(value)) visitKeys(variant, value, path);
    if (Array.isArray(value))
      for (const [index, item] of value.entries()) visit(variant.item(index), item, [...path, index]);
    if (problems.length > before) return;
    const keyword = variant.parts.some((part) => part.oneOf) ? "oneOf" : "schema";
    problems.push({ path, code: "constraint", keyword, bound: undefined });
  }

  /** The variant that misses by the fewest keys. If a discriminator matches none, that alone is reported. */
  function closest(candidates: readonly Variant[], object: JsonObject, path: Path): Variant | undefined {
    const key = candidates[0]?.contradiction(object);
    if (
      key !== undefined &&
      candidates.length > 1 &&
      candidates.every((one) => one.contradiction(object) === key)
    ) {
      const variants = candidates.flatMap((one) => one.property(key).variants);
      problems.push({ path: [...path, key], code: "expected", variants });
      return undefined;
    }
    const distances = candidates.map(
      (variant) =>
        variant.required.filter((name) => !Object.hasOwn(object, name)).length +
        Object.keys(object).filter((name) => !variant.declares(name)).length,
    );
    return candidates[distances.indexOf(Math.min(...distances))];
  }

  function visitKeys(variant: Variant, object: JsonObject, path: Path): void {
    for (const key of variant.required) {
      if (!Object.hasOwn(object, key))
        problems.push({ path: [...path, key], code: "missing", shape: variant.property(key) });
    }
    for (const key of Object.keys(object)) {
      if (problems.length >= MOST_PROBLEMS) return;
      const shape = variant.property(key);
      if (shape.variants.length > 0 || variant.declares(key)) visit(shape, object[key], [...path, key]);
      else problems.push({ path: [...path, key], code: "undeclared", variant });
    }
  }

  function visitKeywords(part: SchemaNode, value: unknown, path: Path): void {
    for (const [keyword, bound] of Object.entries(part)) {
      const isAssertion = keyword in ASSERTIONS && !EXPLAINED_ELSEWHERE.includes(keyword);
      if (!isAssertion && !["not", "contains", "propertyNames"].includes(keyword)) continue;
      const { minContains, maxContains } = part;
      if (!acceptsOnce({ [keyword]: bound, minContains, maxContains }, value)) {
        problems.push({ path, code: "constraint", keyword, bound });
      }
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

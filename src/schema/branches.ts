// Every choice of a union's branch is made here, for coercion and for feedback alike.
import { isObject, type JsonObject, sameJson } from "../json/value.js";
import type { Shape, Variant } from "./shape.js";
import { validatorOf } from "./validator.js";

/** The branches that could be meant. Where keys with fixed values tell them apart, only those that match. */
export function branchesFor(shape: Shape, value: unknown): readonly Variant[] {
  if (shape.sole) return shape.sole.admits(value) ? shape.variants : [];
  const admitting = shape.variants.filter((variant) => variant.admits(value));
  if (admitting.length < 2 || !isObject(value)) return admitting;
  const matching = admitting.filter((variant) => contradiction(variant, value) === undefined);
  return matching.length > 0 ? matching : admitting;
}

/**
 * The branch to explain a failure by: the one that misses by the fewest keys. If one key rules out every branch,
 * it is that key instead.
 */
export function nearestBranch(branches: readonly Variant[], value: unknown): Variant | string | undefined {
  if (branches.length < 2 || !isObject(value)) return branches[0];
  const [key, ...otherKeys] = new Set(branches.map((branch) => contradiction(branch, value)));
  if (key !== undefined && otherKeys.length === 0) return key;
  const count = Object.keys(value).length;
  const isGiven = (one: string): boolean => Object.hasOwn(value, one);
  return leastBy(
    branches,
    ({ required, keys }) =>
      required.filter((one) => !isGiven(one)).length + count - keys.filter(isGiven).length,
  );
}

/** What became of a value under one branch, or under one rule. */
export interface Attempt {
  readonly value: unknown;
  /** Places that the schema will refuse. */
  readonly schemaErrors: number;
  /** Places that the gate refuses itself. */
  readonly gateErrors: number;
}

/** Why no attempt was chosen. */
export type Unchosen = "none" | "disagreement";

/**
 * Tries a value under each branch that could be meant, and gives the attempt to go on with. It gives nothing if the
 * value fits some branch as it is.
 */
export function chooseBranch<One extends Attempt>(
  branches: readonly Variant[],
  value: unknown,
  { isExact, prepare }: { isExact: boolean; prepare(value: unknown): unknown },
  tryBranch: (branch: Variant) => One | undefined,
): One | Unchosen | undefined {
  const attempts: One[] = [];
  for (const branch of branches) {
    const attempt = tryBranch(branch);
    // Skip a branch that fails a bound such as `maximum`, or its keys would count as declared.
    if (branches.length > 1 && isExact && (!attempt || isClean(attempt))) {
      const fitted = prepare(attempt ? attempt.value : value);
      if (!branch.parts.every((part) => validatorOf(part)(fitted))) continue;
    }
    if (!attempt) return undefined;
    attempts.push(attempt);
  }
  return branches.length === 1 ? attempts[0] : chooseAttempt(attempts);
}

/** The attempts that fit must agree. If none fits, the nearest is chosen, provided that it keeps the call from running. */
export function chooseAttempt<One extends Attempt>(attempts: readonly One[]): One | Unchosen {
  const [first, ...others] = attempts.filter(isClean);
  if (first) return others.every((other) => sameJson(other.value, first.value)) ? first : "disagreement";
  // One that the schema would accept comes first, since the gate's errors are all that stands in its way.
  const accepted = attempts.filter(({ schemaErrors }) => schemaErrors === 0);
  const nearest = leastBy(
    accepted.length > 0 ? accepted : attempts,
    (one) => one.schemaErrors + one.gateErrors,
  );
  // Without problems the call may yet run, and then no branch's changes are safe to keep.
  return nearest?.gateErrors ? nearest : "none";
}

function isClean({ schemaErrors, gateErrors }: Attempt): boolean {
  return schemaErrors === 0 && gateErrors === 0;
}

/** A key whose value is none of those that this branch lists for it, as with another branch's discriminator. */
function contradiction(branch: Variant, object: JsonObject): string | undefined {
  return branch.keys.find((key) => {
    if (!Object.hasOwn(object, key) || object[key] === null) return false;
    const shape = branch.property(key);
    return shape.variants.every((variant) => variant.members) && !shape.admits(object[key]);
  });
}

function leastBy<Item>(items: readonly Item[], distanceOf: (item: Item) => number): Item | undefined {
  let best: { item: Item; distance: number } | undefined;
  for (const item of items) {
    const distance = distanceOf(item);
    if (!best || distance < best.distance) best = { item, distance };
  }
  return best?.item;
}

// Every choice of a union's branch is made here, for coercion and for feedback alike.
import { isObject, type JsonObject, sameJson } from "../json/value.js";
import type { Shape, Variant } from "./shape.js";

/** The branches that could be meant. Where keys with fixed values tell them apart, only those that match. */
export function branchesFor(shape: Shape, value: unknown): readonly Variant[] {
  if (shape.sole) return shape.sole.admits(value) ? shape.variants : [];
  const admitting = shape.variants.filter((variant) => variant.admits(value));
  if (admitting.length < 2 || !isObject(value)) return admitting;
  const matching = admitting.filter((variant) => contradiction(variant, value) === undefined);
  return matching.length > 0 ? matching : admitting;
}

/** The key by which every one of several branches is ruled out, if there is one. */
export function unmatchedDiscriminator(branches: readonly Variant[], object: JsonObject): string | undefined {
  const keys = new Set(branches.map((branch) => contradiction(branch, object)));
  return branches.length > 1 && keys.size === 1 ? [...keys][0] : undefined;
}

/** The branch that misses by the fewest keys. */
export function nearestByKeys(branches: readonly Variant[], object: JsonObject): Variant | undefined {
  const count = Object.keys(object).length;
  const isGiven = (key: string): boolean => Object.hasOwn(object, key);
  return leastBy(
    branches,
    ({ required, keys }) =>
      required.filter((key) => !isGiven(key)).length + count - keys.filter(isGiven).length,
  );
}

/** What became of a value under one branch, or under one rule. */
export interface Attempt {
  readonly value: unknown;
  /** Places that the schema will refuse. */
  readonly misfits: number;
  /** Places that the gate refuses itself. */
  readonly problemCount: number;
}

/** The attempts that fit must agree. If none fits, the nearest is chosen. */
export function chooseAttempt<One extends Attempt>(
  attempts: readonly One[],
): One | "disagreement" | undefined {
  const [first, ...others] = attempts.filter(
    ({ misfits, problemCount }) => misfits === 0 && problemCount === 0,
  );
  if (first) return others.every((other) => sameJson(other.value, first.value)) ? first : "disagreement";
  // One that the schema would accept comes first, since its problems are all that keeps the call from running.
  return leastBy(attempts, ({ misfits, problemCount }) =>
    misfits === 0 ? -1 / problemCount : misfits + problemCount,
  );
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

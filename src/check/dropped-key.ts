// zod and valibot give a value to the first branch of a union that takes it, and that branch strips the keys which
// only a later one declares. The call would then run without something that the model said.
import { type Problem, problem } from "../base/problem.js";
import type { Path } from "../base/types.js";
import { isContainer, isObject, type JsonObject, owns } from "../json/value.js";
import { branchesFor } from "../schema/branches.js";
import { isHarmless } from "../schema/keys.js";
import { memberOf, OPAQUE } from "../schema/levels.js";
import type { Route } from "../schema/route.js";
import type { Shape, Variant } from "../schema/shape.js";
import { validatorOf } from "../schema/validator.js";

/** The first key that was sent, that a branch would strip, and that is missing from the schema's output. */
export function findDroppedKey(
  shapes: readonly Shape[],
  route: Route,
  output: unknown,
  path: Path = [],
): Problem | undefined {
  const sent = route.value;
  if (!isContainer(sent)) return undefined;
  const branches = shapes
    .flatMap((shape) => branchesFor(shape, sent))
    .filter(({ required }) => !isObject(sent) || required.every((key) => owns(sent, key)));
  const kept = (isContainer(output) ? output : {}) as JsonObject;
  for (const [name, member] of Object.entries(sent)) {
    const key = Array.isArray(sent) ? Number(name) : name;
    if (isObject(sent) && !owns(kept, name) && isStripped(name, branches, route, output))
      return problem("dropped-key", [...path, key]);
    if (!isContainer(member)) continue;
    const inner = branches.map((branch) =>
      typeof key === "number" ? branch.item(key) : branch.property(key),
    );
    const found = findDroppedKey([...new Set(inner)], route.at(key), kept[name], [...path, key]);
    if (found) return found;
  }
  return undefined;
}

/** A transform may remove any key, so a branch that lacks this one must also be the one that got the object. */
function isStripped(key: string, branches: readonly Variant[], route: Route, output: unknown): boolean {
  const sent = route.value as JsonObject;
  // Null and "" say something if another branch takes them: `due: null` means "clear the date".
  const isMeant = branches.some((branch) => branch.declares(key) && branch.property(key).admits(sent[key]));
  const lacking = branches.filter(
    (branch) => !branch.declares(key) && !branch.hasFreeKeys && (isMeant || !isHarmless(branch, sent, key)),
  );
  if (lacking.length === 0) return false;
  if (!route.mayBeChanged) return true;
  const { levels } = route;
  if (!levels.includes(OPAQUE))
    return levels.some((level) => level.otherKeys === "strips" && !memberOf(level, key));
  // Where the schema cannot be looked into, it is any branch that takes the object, or that matches what came out.
  return lacking.some(
    (branch) =>
      (isObject(output) && Object.keys(output).every((own) => branch.declares(own))) ||
      branch.parts.every((part) => validatorOf(part)(sent)),
  );
}

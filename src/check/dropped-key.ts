// zod and valibot give a value to the first branch of a union that takes it, and that branch strips the keys which
// only a later one declares. The call would then run without something that the model said.
import { type Problem, problem } from "../base/problem.js";
import type { Path } from "../base/types.js";
import { isContainer, isObject, type JsonObject, owns } from "../json/value.js";
import { branchesFor } from "../schema/branches.js";
import { isHarmless } from "../schema/keys.js";
import type { Shape, Variant } from "../schema/shape.js";
import { validatorOf } from "../schema/validator.js";

/** The first key that was sent, that a branch would strip, and that is missing from the schema's output. */
export function findDroppedKey(
  shapes: readonly Shape[],
  sent: unknown,
  output: unknown,
  path: Path = [],
): Problem | undefined {
  if (!isContainer(sent)) return undefined;
  const branches = shapes
    .flatMap((shape) => branchesFor(shape, sent))
    .filter(({ required }) => !isObject(sent) || required.every((key) => owns(sent, key)));
  const kept = (isContainer(output) ? output : {}) as JsonObject;
  for (const [name, member] of Object.entries(sent)) {
    const key = Array.isArray(sent) ? Number(name) : name;
    const isMissing = isObject(sent) && !owns(kept, name);
    if (isMissing && branches.some((branch) => strips(branch, sent, name, output)))
      return problem("dropped-key", [...path, key]);
    if (!isContainer(member)) continue;
    const inner = branches.map((branch) =>
      typeof key === "number" ? branch.item(key) : branch.property(key),
    );
    const found = findDroppedKey([...new Set(inner)], member, kept[name], [...path, key]);
    if (found) return found;
  }
  return undefined;
}

/** A transform may remove any key, so the branch must also take the object, or match what came out. */
function strips(branch: Variant, sent: JsonObject, key: string, output: unknown): boolean {
  if (branch.declares(key) || branch.hasFreeKeys || branch.isClosed || isHarmless(branch, sent, key))
    return false;
  const isItsOutput = isObject(output) && Object.keys(output).every((own) => branch.declares(own));
  return isItsOutput || branch.parts.every((part) => validatorOf(part)(sent));
}

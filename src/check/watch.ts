import { categoryOf, type Problem, problem } from "../base/problem.js";
import type { Path } from "../base/types.js";
import { withTrueCause } from "../json/arguments.js";
import { type Place, pathOf } from "../json/builder.js";
import { Reader } from "../json/reader.js";
import { undeclaredKey } from "../schema/keys.js";
import { type Shape, shapesAt, type Variant } from "../schema/shape.js";
import { targetOf, WRAPPERS } from "./coerce/keys.js";
import { LONGEST_GUESS, type Policy } from "./policy.js";
import { CONFIRM_KEY } from "./screens/confirmation.js";

/** Follows a call's text as it streams, to see when no further text could make the call run. */
export class CallWatch {
  private readonly reader: Reader;
  private length = 0;
  private start = "";
  private undeclared: Problem | undefined = undefined;
  private readonly policy: Policy;

  constructor(policy: Policy) {
    this.policy = policy;
    this.reader = new Reader(policy, false, {
      mostSpaces: policy.limits.whitespace,
      onValue: (place) => this.checkKey(place),
    });
  }

  push(piece: string): void {
    this.length += piece.length;
    if (this.start.length < LONGEST_GUESS) this.start += piece.slice(0, LONGEST_GUESS);
    if (this.policy.schema && this.length <= this.policy.limits.length) this.reader.push(piece);
  }

  get isRunaway(): boolean {
    const isTooLong = this.length > this.policy.limits.length;
    return isTooLong || this.reader.scannerProblem()?.code === "too-much-whitespace";
  }

  get isWhole(): boolean {
    return this.reader.isWhole;
  }

  /** Why the call is lost for certain, if it is. */
  get cause(): Problem | undefined {
    const { limits, fallback } = this.policy;
    if (this.length > limits.length) return problem("too-long");
    const stopped = this.reader.scannerProblem();
    if (stopped && categoryOf(stopped) === "too-large") return stopped;
    // Only the whole text shows what the fallback makes of it.
    if (fallback && this.length <= LONGEST_GUESS) return undefined;
    return this.reader.noted ?? this.undeclared ?? (stopped && withTrueCause(stopped, this.start));
  }

  private checkKey(place: Place): void {
    const shape = this.policy.schema?.structure.shape;
    // `prepare` may drop any key.
    const refusesKeys = this.policy.refusesUnknownKeys && this.policy.preparers.length === 0;
    if (shape && refusesKeys && typeof place?.key === "string")
      this.undeclared ??= hopelessKey(shape, pathOf(place), this.policy);
  }
}

/** The problem with a key that no branch declares and no repair could place. */
function hopelessKey(root: Shape, path: Path, policy: Policy): Problem | undefined {
  if (path[0] === CONFIRM_KEY && policy.takesConfirmation) return undefined;
  let shapes = [root];
  for (const [depth, key] of path.entries()) {
    const variants = shapes.flatMap((shape) => shape.variants);
    if (typeof key === "string") {
      // An object may yet become the one item of an array.
      if (variants.some(({ types }) => types.includes("array"))) return undefined;
      const objects = variants.filter(({ types }) => types.includes("object"));
      const others = objects.filter((variant) => !variant.declares(key));
      if (others.some((variant) => mayBePlaced(variant, key, depth === 0, policy))) return undefined;
      if (others[0] && others.length === objects.length)
        return { ...undeclaredKey(others[0], key), path: path.slice(0, depth + 1) };
    }
    shapes = [...new Set(shapes.flatMap((shape) => shapesAt(shape, [key])))];
  }
  return undefined;
}

function mayBePlaced(variant: Variant, key: string, isTop: boolean, { aliases, allowed }: Policy): boolean {
  if (key === "" || variant.hasFreeKeys || (isTop && allowed.has("wrapper") && WRAPPERS.includes(key)))
    return true;
  const { kind } = targetOf(variant, key, isTop ? aliases : undefined) ?? {};

  return kind !== undefined && allowed.has(kind);
}

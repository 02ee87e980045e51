import { withTrueCause } from "../json/arguments.js";
import { pathOf } from "../json/builder.js";
import { CONTROL, decode } from "../json/escapes.js";
import { categoryOf, type Problem, problem } from "../json/problem.js";
import { Reader } from "../json/reader.js";
import { respellings, undeclaredKey } from "../schema/keys.js";
import { type Shape, shapesAt } from "../schema/shape.js";
import type { Path } from "../types.js";
import { WRAPPERS } from "./coerce/keys.js";
import { LONGEST_GUESS, type Policy } from "./policy.js";

/** Follows a call's text as it streams, to see when no further text could make the call run. */
export class CallWatch extends Reader {
  private length = 0;
  private start = "";
  private undeclared: Problem | undefined = undefined;
  private hasCheckedKey = false;
  private hasJudgedEscapes = false;

  constructor(private readonly policy: Policy) {
    super(policy, false, policy.limits.whitespace);
  }

  override push(piece: string): void {
    this.length += piece.length;
    if (this.start.length < LONGEST_GUESS) this.start += piece.slice(0, LONGEST_GUESS);
    if (this.policy.schema && this.length <= this.policy.limits.length) super.push(piece);
  }

  get isRunaway(): boolean {
    return this.scanner.stopped?.code === "too-much-whitespace";
  }

  get isWhole(): boolean {
    return this.scanner.isAfterObject;
  }

  /** Why the call is lost for certain, if it is. */
  get cause(): Problem | undefined {
    const { limits, fallback, allowed } = this.policy;
    if (this.length > limits.length) return problem("too-long");
    const stopped = this.scannerProblem();
    if (stopped && categoryOf(stopped) === "too-large") return stopped;
    // Only the whole text shows what the fallback makes of it.
    if (fallback && this.length <= LONGEST_GUESS) return undefined;
    const imprecise = allowed.has("number-to-string") ? undefined : this.imprecise;
    return (
      this.forbidden ??
      this.hazard ??
      imprecise ??
      this.undeclared ??
      (stopped && withTrueCause(stopped, this.start))
    );
  }

  override valueStart(position: number): void {
    if (this.builder.depth === 0 && this.hasJudgedEscapes && !this.rules.allowed.has("stream-artifact"))
      this.repair("stream-artifact", position);
    super.valueStart(position);
    this.hasCheckedKey = false;
  }

  override open(isArray: boolean, position: number): void {
    if (isArray && this.builder.depth === 0) this.hazard ??= problem("not-object");
    this.checkKey();
    super.open(isArray, position);
  }

  override close(position: number): void {
    super.close(position);
    if (this.builder.depth > 0 || this.hasJudgedEscapes) return;
    this.hasJudgedEscapes = true;
    this.judgeEscapes();
  }

  override stringText(text: string): void {
    super.stringText(text);
    if (!this.isKey) this.checkKey();
    if (this.quote !== '"' || this.forbidden) return;
    // The reader judges a string at its end, which may be a whole file away.
    const { allowed } = this.rules;
    if (!allowed.has("control-character") && CONTROL.test(text))
      this.repair("control-character", this.position);
    if (!allowed.has("invalid-escape") && !allowed.has("windows-path") && decode(text, false).hasInvalid)
      this.repair("invalid-escape", this.position);
  }

  override number(text: string, position: number): void {
    this.checkKey();
    super.number(text, position);
  }

  override literal(value: boolean | null): void {
    if (value !== null) this.checkKey();
    super.literal(value);
  }

  /** Called once a member is known to hold a value. */
  private checkKey(): void {
    const shape = this.policy.schema?.structure?.shape;
    const { place } = this.builder;
    if (this.hasCheckedKey || !shape || !this.policy.refusesUnknownKeys || typeof place?.key !== "string")
      return;
    this.hasCheckedKey = true;
    this.undeclared ??= hopelessKey(shape, pathOf(place), this.policy);
  }
}

/** The problem with a key that no branch declares and no repair could place. */
function hopelessKey(root: Shape, path: Path, { aliases, allowed }: Policy): Problem | undefined {
  let shapes = [root];
  for (const [depth, key] of path.entries()) {
    const variants = shapes.flatMap((shape) => shape.variants);
    if (typeof key === "string") {
      // An object may yet become the one item of an array.
      if (variants.some(({ types }) => types.includes("array"))) return undefined;
      const objects = variants.filter(({ types }) => types.includes("object"));
      const others = objects.filter((variant) => !variant.declares(key));
      const mayBePlaced =
        key === "" ||
        (depth === 0 && (aliases.has(key) || (allowed.has("wrapper") && WRAPPERS.includes(key)))) ||
        others.some(
          (variant) =>
            variant.hasFreeKeys || (allowed.has("key-case") && respellings(variant, key).length > 0),
        );
      if (others.length > 0 && mayBePlaced) return undefined;
      if (others[0] && others.length === objects.length)
        return { ...undeclaredKey(others[0], key), path: path.slice(0, depth + 1) };
    }
    shapes = [...new Set(shapes.flatMap((shape) => shapesAt(shape, [key])))];
  }
  return undefined;
}

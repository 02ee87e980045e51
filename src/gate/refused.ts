import type { Refuse } from "../base/types.js";

const BRAND = /* @__PURE__ */ Symbol.for("toolgate.refused");

/** Thrown in place of running a guarded handler. Its message is the feedback for the model. */
export class ToolCallRefused extends Error {
  override readonly name = "ToolCallRefused";
  readonly verdict: Refuse;

  constructor(verdict: Refuse) {
    super(verdict.feedback);
    this.verdict = verdict;
    Object.defineProperty(this, BRAND, { value: true });
  }

  /** A program can load both the ESM and the CommonJS build, each with its own class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && BRAND in value;
  }
}

import type { Fault } from "../parse/fault.js";
import type { Path } from "../verdict.js";
import type { Shape, Variant } from "./shape.js";

/** The most problems worth finding: feedback lists no more. */
export const MOST_PROBLEMS = 10;

/** One way in which arguments miss their schema. A code, not wording: `feedback/` owns the words. */
export type Problem = { path: Path } & (
  | { code: "expected"; variants: readonly Variant[] }
  | { code: "missing"; shape: Shape }
  | { code: "undeclared"; variant: Variant }
  | { code: "constraint"; keyword: string; bound: unknown }
  | { code: "conflict"; target: string }
  | { code: "unreadable"; fault: Fault }
  | { code: "reported"; message: string }
);

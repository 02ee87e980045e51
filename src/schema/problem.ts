import type { Fault } from "../json/problem.js";
import type { Path, ScreenName } from "../types.js";
import type { Shape, Variant } from "./shape.js";

/** The most problems worth finding: feedback lists no more. */
export const MOST_PROBLEMS = 10;

/** One way in which arguments miss their schema. It holds a code, which users see: the wording is in `feedback/`. */
export type Problem = { path: Path } & (
  | { code: "wrong-value"; variants: readonly Variant[] }
  | { code: "missing-key"; shape: Shape }
  | { code: "undeclared-key"; variant: Variant }
  | { code: "flattened-key"; nesting: Path }
  | { code: "conflicting-keys"; target: string }
  | { code: "constraint"; keyword: string; bound: unknown }
  | { code: "unreadable"; fault: Fault }
  | { code: "rejected-by-schema" | "custom-screen"; message: string }
  | { code: "not-text" }
  | { code: ScreenName }
);

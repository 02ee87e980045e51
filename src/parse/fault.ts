import type { Category, Path, RepairKind } from "../verdict.js";

const CATEGORIES = {
  "cut-turn": "truncated",
  "cut-text": "truncated",
  interrupted: "interrupted",
  "expected-value": "syntax",
  "expected-key": "syntax",
  "expected-colon": "syntax",
  "expected-comma": "syntax",
  "expected-end": "syntax",
  "expected-numeral": "syntax",
  "forbidden-repair": "syntax",
  "duplicate-key": "ambiguous",
  "two-objects": "ambiguous",
  "doubtful-escape": "ambiguous",
  "doubtful-backticks": "ambiguous",
  "not-object": "not-object",
  "not-json": "not-object",
  "unsafe-key": "unsafe-key",
  "imprecise-number": "imprecise-number",
  "too-long": "too-large",
  "too-deep": "too-large",
  "too-many-values": "too-large",
  "too-many-calls": "too-large",
  "too-complex": "too-large",
} as const satisfies Record<string, Category>;

export type FaultCode = keyof typeof CATEGORIES;

/** Why arguments could not be read. A code, not wording: `feedback/` owns the words. */
export interface Fault {
  ok: false;
  code: FaultCode;
  category: Category;
  path: Path;
  position?: number | undefined;
  /** For `forbidden-repair`: the kind that the text needs. */
  repair?: RepairKind;
}

export function fault(code: FaultCode, path: Path = [], position?: number): Fault {
  return { ok: false, code, category: CATEGORIES[code], path, position };
}

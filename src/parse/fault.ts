import type { Category, Path, RepairKind } from "../verdict.js";

/** The category of each code that starts with one of these words. Any other code is its own category. */
const CATEGORIES = {
  cut: "truncated",
  expected: "syntax",
  forbidden: "syntax",
  duplicate: "ambiguous",
  doubtful: "ambiguous",
  not: "not-object",
  too: "too-large",
} as const satisfies Record<string, Category>;

export type FaultCode =
  | `cut-${"turn" | "text"}`
  | `expected-${"value" | "key" | "colon" | "comma" | "end" | "numeral"}`
  | "forbidden-repair"
  | `duplicate-${"key" | "object"}`
  | `doubtful-${"escape" | "backticks"}`
  | `not-${"object" | "json"}`
  | `too-${"long" | "deep" | "many-values" | "many-calls" | "complex"}`
  | Extract<Category, "interrupted" | "unsafe-key" | "imprecise-number">;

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
  const category = CATEGORIES[code.split("-")[0] as keyof typeof CATEGORIES] ?? code;
  return { ok: false, code, category, path, position };
}

import type { Category, Path, RepairKind } from "../types.js";

/** Each code, and its category. Users see these codes, so none may be renamed. */
const CATEGORIES = {
  "cut-turn": "truncated",
  "cut-text": "truncated",
  "unfinished-call": "truncated",
  interrupted: "interrupted",
  "no-finish-reason": "interrupted",
  "stream-stopped": "interrupted",
  "expected-value": "syntax",
  "expected-key": "syntax",
  "expected-colon": "syntax",
  "expected-comma": "syntax",
  "expected-end": "syntax",
  "expected-numeral": "syntax",
  "repeated-start": "syntax",
  "forbidden-repair": "syntax",
  "duplicate-key": "ambiguous",
  "duplicate-object": "ambiguous",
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
  "too-much-whitespace": "too-large",
  "too-complex": "too-large",
} as const satisfies Record<string, Category>;

export type FaultCode = keyof typeof CATEGORIES;

/** Why arguments could not be read. It holds a code: the wording is in `feedback/`. */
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

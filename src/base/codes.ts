/** Why a call was refused. */
export type Category =
  | "truncated"
  | "interrupted"
  | "syntax"
  | "ambiguous"
  | "not-object"
  | "unsafe-key"
  | "imprecise-number"
  | "too-large"
  | "unknown-tool"
  | "schema";

/** Each code, and its category. Users see these codes, so none may be renamed. */
export const CATEGORIES = {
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
  "unknown-tool": "unknown-tool",
  "tool-not-allowed": "unknown-tool",
  "wrong-value": "schema",
  "missing-key": "schema",
  "undeclared-key": "schema",
  "flattened-key": "schema",
  "dropped-key": "schema",
  "misread-value": "schema",
  constraint: "schema",
  "rejected-by-schema": "schema",
  "not-text": "schema",
  "conflicting-keys": "ambiguous",
  "leaked-markup": "ambiguous",
  "garbled-text": "ambiguous",
  "double-escaped": "ambiguous",
  autolink: "ambiguous",
  "over-escaped": "ambiguous",
  placeholder: "ambiguous",
  "stringified-branch": "ambiguous",
  "custom-screen": "ambiguous",
} as const satisfies Record<string, Category>;

/** The codes of a refused call that this release gives. */
export type ProblemCode = keyof typeof CATEGORIES;

/** The codes of a round that has no call to refuse. */
export type NoCallCode = "malformed-call" | "missing-call" | "call-in-text" | "empty-turn" | "no-reply";

/** Every code that this release gives. Write `"cut-turn" satisfies KnownCode` to have a typo caught. */
export type KnownCode = ProblemCode | NoCallCode | "repeated-round" | "max-steps";

/** Any string, since releases add codes. Editors still complete the known ones. */
export type Code = KnownCode | (string & {});

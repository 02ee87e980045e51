import { CATEGORIES, type Category, type ProblemCode } from "./codes.js";
import type { Path, RepairKind } from "./types.js";

/** The most problems worth finding: feedback lists no more. */
export const MOST_PROBLEMS = 10;

/** One kind of value that a schema takes at some place, as far as feedback describes it. */
export interface Expected {
  readonly types: readonly string[];
  readonly members: readonly unknown[] | undefined;
  readonly required: readonly string[];
  /** The subschemas that apply, for their bounds. */
  readonly parts: readonly Readonly<Record<string, unknown>>[];
  item(index: number): { readonly isOpen: boolean; readonly variants: readonly Expected[] };
}

/** A string's first invalid escape, with the number of its line and the text around it there, as written. */
export interface Slip {
  sequence: string;
  line: number;
  excerpt: string;
}

/** What the wording of some codes needs. */
interface Details {
  /** The offset in the argument text. */
  position?: number | undefined;
  /** It was met while a string was read as JSON or as a number. */
  isInString?: boolean;
  /** A cut inside a string: how many of its characters arrived, as written. */
  arrived?: number | undefined;
  /** A cut after which the server dropped much of what the model wrote. */
  isRestDropped?: boolean;
  /** `doubtful-escape`: the first invalid escape, if the string has one. */
  slip?: Slip | undefined;
  /** A syntax fault: the character at `position` is a backslash, which so stands outside any string. */
  isAtBackslash?: boolean;
  /** `forbidden-repair`: the kind that the text needs. */
  repair?: RepairKind;
  /** `wrong-value`, `missing-key` */
  expected?: readonly Expected[] | undefined;
  /** `wrong-value`: the type of what arrived, and whether its key may be left out. */
  received?: string;
  isOptional?: boolean;
  /** The declared keys for `undeclared-key`, the steps of a `flattened-key`, or the target of `conflicting-keys`. */
  keys?: Path;
  /** `constraint`: the schema's keyword, and its value. */
  keyword?: string;
  bound?: unknown;
  /** A screen: the tag or character that it saw, and the key whose value that swallowed. */
  found?: string;
  hasMore?: boolean;
  swallowed?: string;
  /** The words of a schema library or a custom screen. */
  message?: string;
}

/** One reason to refuse a call, from any stage. It holds a code: the wording is in `feedback/`. */
export interface Problem extends Details {
  ok: false;
  code: ProblemCode;
  path: Path;
}

export function problem(code: ProblemCode, path: Path = [], details?: Details): Problem {
  return { ok: false, code, path, ...details };
}

export function categoryOf({ code }: Problem): Category {
  return CATEGORIES[code];
}

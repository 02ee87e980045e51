// Finds the lines of source text that leave something open: a quote, a pattern, or a backslash of their own.
import { anyOf, lineEnd, matchEnd, runOf } from "./tokens.js";

/** A slash that may open a regex. Takes the first of `x = /a/` and of `s/a/b/`, but not `a/b` or `// note`. */
export const SLASH = String.raw`/(?<=[\s(=,:~]/|\b[sm]/)(?![/* >])`;

/** The rest of a literal, up to its closing mark on the same line. */
const closedBy = (mark: string): string => String.raw`[^${mark}\\\n]*(?:\\.[^${mark}\\\n]*)*${mark}`;

const CLOSED_PART = anyOf(
  "\"\"\"|'''|```", // the edge of a docstring or a fence, which holds real line breaks
  String.raw`'(?<=\w')(?=(?:[stdm]|ll|re|ve)\b)`, // the apostrophe of it's, but not the quote of r'a'
  "\\\\['\"`]", // an escaped quote
  ...["'", '"', "`"].map((quote) => quote + closedBy(quote)), // 'a', but not 'a
  `${SLASH}(?<=[(=,] ?/)${closedBy("/")}`, // the regex of split(/a/), but not the path of cd /a/b
);
const CLOSED_PARTS = new RegExp(CLOSED_PART, "g");

const PROSE = runOf("[^\"'`/\\\\^]");
/** Passes most of a file in one go. Takes all of `f("a") // b`, and stops at the quote of `f("a` or the `\` of `\d`. */
const ORDINARY = new RegExp(`${PROSE}(?:(?:${CLOSED_PART}|(?!${SLASH})/)${PROSE}){0,512}`, "y");

export interface OpenLine {
  /** The line, with `_` for each part that it closes. */
  readonly bare: string;
  /** Where it ends in the text. */
  readonly end: number;
}

/** Each line that may leave something open, in order. */
export function* openLines(text: string): Generator<OpenLine> {
  for (let from = 0; from < text.length; ) {
    const end = lineEnd(text, matchEnd(ORDINARY, text, from));
    const start = text.lastIndexOf("\n", Math.max(0, end - 1)) + 1;
    yield { bare: withoutClosedParts(text.slice(start, end)), end };
    from = end + 1;
  }
}

/** The line with `_` for each literal or pattern that it closes. */
export function withoutClosedParts(line: string): string {
  return line.replace(CLOSED_PARTS, "_");
}

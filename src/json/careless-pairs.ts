// In a careless string, `\\` is one backslash if the writer doubles them, and a program's own two if not.
// The examples are as the model wrote them.
import { MANY_LINES } from "./careless-layout.js";
import type { EscapedString } from "./escapes.js";
import { withoutClosedParts } from "./open-lines.js";
import { matchesAt } from "./tokens.js";

/** Whether each `\\` can only stand for one backslash. */
export function isEachPairOneBackslash(string: EscapedString): boolean {
  const { body, value, invalid, lineFeeds } = string;
  if (mayContinueLine(string)) return false;
  if (invalid > 0) return showsDoubling(string) && lineFeeds >= MANY_LINES && !body.includes("\n");
  return showsDoubling(string) || !mayHoldOwnPair(value);
}

/** At a pair: the letter n, and an indent. Takes `cc \\n  -o b`, but not `"a\\nb"`. */
const CONTINUED_LINE = /\\\\(?:r\\)?n(?: {2}|\t|\\t)/y;

/** A single backslash that ends its line, and then `\n`, also reads as a pair and the letter n. */
function mayContinueLine({ body, lineFeeds, doubledBreaks }: EscapedString): boolean {
  return lineFeeds > 0 && doubledBreaks.some((at) => matchesAt(CONTINUED_LINE, body, at));
}

/** At a pair: a program's own `\n`. Takes `'\\n'` and `done\\n'`, but not `a\\nb`, which may be a continued line. */
const DOUBLED_BREAK = /\\\\n(?:(?<=["']...)|(?<![\\\s]...)(?![\w\s]))/y;

/** The writer doubled a program's own `\n` at least once, and at least as often as it slipped. */
function showsDoubling({ body, invalid, doubledBreaks }: EscapedString): boolean {
  return doubledBreaks.filter((at) => matchesAt(DOUBLED_BREAK, body, at)).length >= Math.max(invalid, 1);
}

/** A backslash in a plain literal. Takes `'\\d'`, but not Python's `r'\\d'`. */
const IN_PLAIN_LITERAL = /(?<![\w\\])(?:"[^"\\\n]*|'[^'\\\n]*)\\/;
/** The end of a formula's row, or a part of a pattern. Takes `a \\ b` and `[\\/]`, but not `\\cdot`. */
const OWN_PAIR = /\\[ n"/\]]/;
/** A line whose only backslash continues it. Takes `curl -d '{}' \\` before a line break, but not `f('\\d')`. */
const ENDS_IN_BACKSLASH = /(?<![^\n])[^\\\n]*\\(?=\r?\n)/g;

/** Whether a backslash of the decoded value stands where programs write two themselves. */
function mayHoldOwnPair(value: string): boolean {
  // The quote that closes a literal on such a line opens none.
  const text = value.replace(ENDS_IN_BACKSLASH, withoutClosedParts);
  return IN_PLAIN_LITERAL.test(text) || OWN_PAIR.test(value);
}

// A string is careless if it holds an invalid escape or a raw control character. Its valid escapes may then be
// accidents: `C:\Users\new` holds no line break. So each one but `\"` is doubted, unless the text shows what it means.
import { isLayoutPlain, MANY_LINES } from "./careless-layout.js";
import { isEachPairOneBackslash } from "./careless-pairs.js";
import { holdsName, readsAsPath } from "./careless-paths.js";
import type { EscapedString } from "./escapes.js";
import { countOf } from "./tokens.js";

/** The first string of a payload that has two readings. `isNested` says that the payload is a string's content. */
export function findDoubtful<Found extends EscapedString>(
  strings: Found[],
  hasPython: boolean,
  isNested: boolean,
): Found | undefined {
  const slipped = strings.filter(({ invalid }) => invalid > 0);
  const hasSlip = slipped.length > 0;
  const hasName = slipped.length < strings.length && slipped.some(({ value }) => holdsName(value));
  return strings.find((string) => {
    if (string.isPath) return false;
    if (hasPython && differsInPython(string, hasSlip)) return true;
    if ((string.invalid > 0 || string.hasControl) && !isEachEscapePlain(string)) return true;
    // JSON inside a string needs four backslashes for one, and models often write two.
    if (isNested && readsAsPath(string.value)) return true;
    return hasSlip && string.invalid === 0 && mayShareSlip(string, hasName);
  });
}

/** Whether a careless string shows what each of its valid escapes means. */
function isEachEscapePlain(string: EscapedString): boolean {
  const { body, hasControl, lineFeeds } = string;
  // Nothing shows what `\b`, `\f`, `\/` or `\u00e9` means, since programs write those too.
  if (string.hasRare || string.hasCodePoint || string.hasGarbled) return false;
  if (string.hasPair && !isEachPairOneBackslash(string)) return false;
  if (lineFeeds === 0 && !string.hasTab && !string.hasReturn) return true;
  // A writer who mostly leaves line breaks raw has pasted the text, with the program's own escapes in it.
  const rawLineFeeds = hasControl ? countOf("\n", body) : 0;
  return lineFeeds > rawLineFeeds && isLayoutPlain(string);
}

/** An escape that touches the text after it. Takes `docs\new`, but not `one\n two`. */
const ESCAPE_BEFORE_TEXT = /[\n\r\t\\]\S/;

/**
 * The writer of one careless string also wrote the others, whose slips may all have made valid escapes.
 * `hasName` says that a careless one has a backslash before a name.
 */
function mayShareSlip({ value, lineFeeds, hasRare }: EscapedString, hasName: boolean): boolean {
  const mayLackLetter = hasName && lineFeeds < MANY_LINES && ESCAPE_BEFORE_TEXT.test(value);
  return hasRare || mayLackLetter || readsAsPath(value);
}

/** An escape that only Python has, or only JSON. Takes `\101`, `\a` and `\/`, but not `\n` or `\d`. */
const ONE_SIDED_ESCAPE = /\\[av0-7/\n\r]|\\N\{/;
/** Python's escape for a character's number. Takes `\x1b`, but not `\xml`. */
const NUMERIC_ESCAPE = /\\(?:x[\da-fA-F]{2}|U[\da-fA-F]{8})/;

/** In a payload written as Python, an escape that Python and this reader would read differently. */
function differsInPython({ body, isPython }: EscapedString, hasSlip: boolean): boolean {
  const singles = body.replaceAll("\\\\", "_");
  if (ONE_SIDED_ESCAPE.test(singles) || (!isPython && singles.includes("\\'"))) return true;
  return (hasSlip || !isPython) && NUMERIC_ESCAPE.test(singles);
}

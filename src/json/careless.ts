// A string is careless if it holds an invalid escape or a raw control character. Its valid escapes may then be
// accidents: `C:\Users\new` holds no line break. So each one but `\"` is doubted, unless the text shows what it means.
import type { EscapedString } from "./escapes.js";
import { countOf, lineEnd, matchesAt, runOf } from "./tokens.js";

/** This many line breaks show a file, and not a path, a formula or a pattern. */
const MANY_LINES = 3;
/** A backslash before a name, as in `\Users` or `\alpha`. Another name may then have lost its first letter. */
const NAME = /\\(?:[a-z]{3}|\w\.[a-z]{2})/i;
/** The start of a path: `C:`, `%TEMP%`, `$env:TEMP`, `.`, `..` or `~`. */
const ROOT = String.raw`(?:\b[c-hC-H]:|%\w{1,32}%|\$env:\w{1,32}|(?:^|[ "'=])(?:\.\.?|~))`;

/** The first string of a payload that has two readings. `isNested` says that the payload is a string's content. */
export function findDoubtful<Found extends EscapedString>(
  strings: Found[],
  hasPython: boolean,
  isNested: boolean,
): Found | undefined {
  const slipped = strings.filter(({ invalid }) => invalid > 0);
  const hasName = slipped.length < strings.length && slipped.some(({ value }) => NAME.test(value));
  return strings.find((string) => {
    if (string.isPath) return false;
    if (hasPython && differsInPython(string, slipped.length > 0)) return true;
    if ((string.invalid > 0 || string.hasControl) && !isPlain(string)) return true;
    // JSON inside a string needs four backslashes for one, and models often write two.
    if (isNested && readsAsPath(string)) return true;
    // The writer of one careless string also wrote the others.
    if (slipped.length === 0 || string.invalid > 0) return false;
    const mayLackLetter = hasName && string.lineFeeds < MANY_LINES && /[\n\r\t\\]\S/.test(string.value);
    return string.hasRare || mayLackLetter || readsAsPath(string);
  });
}

function isPlain(string: EscapedString): boolean {
  const { body, hasControl, lineFeeds } = string;
  // Nothing shows what `\b`, `\f`, `\/` or `\u00e9` means, since programs write those too.
  if (string.hasRare || string.hasCodePoint || string.hasGarbled) return false;
  if (string.hasPair && !isEachPairOneBackslash(string)) return false;
  if (lineFeeds === 0 && !string.hasTab && !string.hasReturn) return true;
  // A writer who mostly leaves line breaks raw has pasted the text, with the program's own escapes in it.
  return lineFeeds > (hasControl ? countOf("\n", body) : 0) && isLayoutPlain(string);
}

/** A program's own `\n`, doubled. Between two words it may as well be a continued line. */
const DOUBLED_BREAK = /\\\\n(?:(?<=["']...)|(?<![\\\s]...)(?![\w\s]))/y;
/** A backslash that ends its line, and then `\n`, also reads as a pair and the letter n. */
const CONTINUED_LINE = /\\\\(?:r\\)?n(?: {2}|\t|\\t)/y;
/** Programs double a backslash themselves in a plain literal. Python's `r"\d"` is not one. */
const IN_PLAIN_LITERAL = /(?<![\w\\])(?:"[^"\\\n]*|'[^'\\\n]*)\\/;
/** So do a formula, before the space that ends a row, and a pattern, in `[\\/]` or `\\n`. */
const OWN_PAIR = /\\[ n"/\]]/;

function isEachPairOneBackslash({ body, value, invalid, lineFeeds, doubledBreaks }: EscapedString): boolean {
  if (lineFeeds > 0 && doubledBreaks.some((at) => matchesAt(CONTINUED_LINE, body, at))) return false;
  const doubles =
    doubledBreaks.filter((at) => matchesAt(DOUBLED_BREAK, body, at)).length >= Math.max(invalid, 1);
  if (invalid > 0) return doubles && lineFeeds >= MANY_LINES && !body.includes("\n");
  return doubles || !(IN_PLAIN_LITERAL.test(value) || OWN_PAIR.test(value));
}

/** What may open a regex: a slash where an operand starts, that starts no comment. */
const SLASH = String.raw`/(?<=[\s(=,:~]/|\b[sm]/)(?![/* >])`;
const closedBy = (mark: string): string => String.raw`[^${mark}\\\n]*(?:\\.[^${mark}\\\n]*)*${mark}`;
/** The parts of a line that leave nothing open. */
const CLOSED = [
  "\"\"\"|'''|```", // the edge of a docstring or a fence, which holds real line breaks
  String.raw`'(?<=\w')(?=(?:[stdm]|ll|re|ve)\b)`, // an apostrophe
  "\\\\['\"`]", // an escaped quote
  ...["'", '"', "`"].map((quote) => quote + closedBy(quote)),
  `${SLASH}(?<=[(=,] ?/)${closedBy("/")}`,
].join("|");
const CLOSED_PARTS = new RegExp(CLOSED, "g");
const PROSE = runOf("[^\"'`/\\\\^]");
/** Passes the text that leaves nothing open and has no backslash of its own, which is most of a file. */
const ORDINARY = new RegExp(`${PROSE}(?:(?:${CLOSED}|(?!${SLASH})/)${PROSE}){0,512}`, "y");
/** No line ends after a root, after one space, or where a formula needs more. */
const UNFINISHED = String.raw`(?<=(?:${ROOT}|\S |[$^])\n)`;
/** Nor does it end inside `$x + y$`. A `$` before a name, a brace or a bracket starts a variable instead. */
const IN_FORMULA = String.raw`(?=[^\n$]*\$(?![\w{(]))(?<=\$[^\n$]*\n)`;
/** A `\n` that may be the start of a name: in one of those places, or with a further backslash after the name. */
const STARTS_NAME = new RegExp(String.raw`\n(?=[a-zA-Z])(?:${UNFINISHED}|${IN_FORMULA}|[\w .-]*\\)`);

/** Whether each `\n` plainly ends a line, each `\t` plainly indents, and each `\r` comes before a line break. */
function isLayoutPlain({ value, invalid, hasPair, lineFeeds, hasTab, hasReturn }: EscapedString): boolean {
  const hasNames = !hasPair && invalid > 0 && NAME.test(value);
  if (STARTS_NAME.test(value) || (hasNames && /\n[a-zA-Z]|\t[a-z]/.test(value))) return false;
  if (hasReturn && /\r(?!\n)/.test(value)) return false;
  if (hasTab && /\t(?<=\S *\t)/.test(value)) return false;
  const isFile = lineFeeds >= MANY_LINES && /\w +\S/.test(value) && !value.startsWith("^");
  /** For each quote that a line left open: from where on it is too far away to close that literal. */
  const reach = new Map<string, number>();
  for (let start = 0, end = 0; start < value.length; start = end + 1) {
    matchesAt(ORDINARY, value, start);
    end = lineEnd(value, ORDINARY.lastIndex);
    const bare = value
      .slice(value.lastIndexOf("\n", Math.max(0, end - 1)) + 1, end)
      .replace(CLOSED_PARTS, "_");
    if (!isFile && bare.includes("\\")) return false;
    for (const quote of new Set(bare.match(/["'`]/g))) {
      if (end <= (reach.get(quote) ?? -1)) return false;
      // A shell's literal may hold many real lines. A program's, which follows an operator, holds none.
      reach.set(quote, /[=(,[] ?[a-z]?["']/.test(bare) ? Infinity : lineEnd(value, end + 1, 8));
    }
    const next = value.slice(end + 1, lineEnd(value, end + 1));
    if (end < value.length && !endsLine(bare.replace(/\r$/, ""), next)) return false;
  }
  return true;
}

const OPEN_PATTERN = new RegExp(String.raw`${SLASH}[^/]*$|\[\^[^[\]]*$`);

/** Whether the `\n` after a line can only end it. `bare` is that line without its closed parts. */
function endsLine(bare: string, next: string): boolean {
  if (OPEN_PATTERN.test(bare) && (/[/\]]/.test(next) || bare.includes("(/"))) return false;
  if (/\\\w+$/.test(bare)) return false; // a folder, which the next one may follow
  if (/^(?: {2}|\t| \*|\r?$)/.test(next)) return true;
  return !bare.includes("\\") || (/[;{}:)]$/.test(bare) && /^[\w}#]/.test(next));
}

/** Paths whose every backslash made a valid escape, as they are after decoding. */
const DECODED_PATHS = [
  new RegExp(String.raw`(?:${ROOT}|^[a-z]:)[\b\f\n\r\t](?:[\w.]|$)`), // C:\temp
  /[\w)](?:[\b\f\r]\w|\t[\w.-]{1,64}(?:$|[\\\b\f\r\t]))/, // src\build, src\tests
  /^[\w.]+\n[\w\n-]+\.\w{1,5}$/, // src\notes.md
  /\\[\w.$-]{2,64}[\n\t]\w/, // \\files\nvm
];
const readsAsPath = ({ value }: EscapedString): boolean => DECODED_PATHS.some((path) => path.test(value));

/** In a payload written as Python, an escape that Python and this reader would read differently. */
function differsInPython({ body, isPython }: EscapedString, hasSlip: boolean): boolean {
  const singles = body.replaceAll("\\\\", "_");
  if (/\\[av0-7/\n\r]|\\N\{/.test(singles) || (!isPython && singles.includes("\\'"))) return true;
  return (hasSlip || !isPython) && /\\(?:x[\da-fA-F]{2}|U[\da-fA-F]{8})/.test(singles);
}

// An invalid escape or a raw control character shows a careless writer, whose valid escapes may be accidents
// too: `C:\Users\new` holds no line break. Such a string is read only if each escape has a reason to be trusted.
import type { Decoded } from "./escapes.js";
import {
  FORMULA,
  followsRootedPath,
  hasPathWithAccident,
  isInsideLiteral,
  isInsidePath,
  isLatexCommand,
  looksLikePath,
} from "./surroundings.js";
import { isEscaped, matchesAt } from "./tokens.js";

/** A string of the payload that holds a backslash. */
export interface EscapedString {
  /** Its text between the quotes, as written. */
  body: string;
  decoded: Decoded;
  isPython: boolean;
  hasControl: boolean;
  /** It was read as a drive path, so none of its escapes was decoded. */
  isLiteral: boolean;
}

/** This many `\n` show a text whose line breaks were escaped on purpose. */
const MANY_LINES = 3;

// `\Users`, `\user`, `\c\`, `\a.txt`: what follows the backslash could be a name. `\d+` could not.
const ESCAPED_WORD =
  /\\(?![bfnrt]|u[\da-fA-F]{4})[\w\u0080-\uffff](?:[\w\\\u0080-\uffff]|\.[a-zA-Z])|\\\*|\\\.[a-z]{3}/g;
const SWALLOWS_LETTER = /\\[nrt\\][\w\u0080-\uffff]/g;
const CONTROL_ESCAPE = /\\[bfnrt]/;
const READ_ONLY_BY_PYTHON = /\\(?:x[\da-fA-F]{2}|U[\da-fA-F]{8})/g;
const READ_OTHERWISE_BY_PYTHON = /\\[av0-7/\n\r]|\\N\{/g;
const UNICODE_ESCAPE = /\\u[\da-fA-F]{4}/y;
// The next three are tried only where a backslash was kept. Searching for them would cost more than the parse.

// A backslash alone in a literal, a regex or a formula. Read as one, it would leave the first two open.
const LONE_BACKSLASH = /* @__PURE__ */ anyOf(
  /(?<=')\\\\'[,;)\]: ](?![^'\n]{0,3}')/,
  /(?<=\\"\/?)\\\\\\"[,;)\]:\n](?![^"\n]{0,3}\\")/,
  /(?<=[(= ]\/)\\\\\/[gimsuy]*[,)]/,
  /(?=\\\\ [\w\\])(?<=\$\n?[^$\n]{0,80}[\w}] )/,
);

// A program doubles a backslash itself in a plain literal, as in `'\\d+'`, and in the class `[\\/]`.
const DOUBLED_BY_PROGRAM = /* @__PURE__ */ anyOf(
  /(?=\\\\[dswpDSW$(*^[])(?<=(?:[:=+] |RegExp\(|replace\()(?:'|\\")[^'"\n\\]{0,32})/,
  /(?<=\/\[)\\\\\/\]/,
);

// What a writer who never doubles leaves of a program's own `\\`, and one who doubles never writes.
const NEVER_DOUBLED = /* @__PURE__ */ anyOf(
  // An escape or a mark of the program's: `"\\d"`, `'\\'`.
  /(?<!\\)(?:\\\\)+(?:[^a-zA-Z\\"/]|[dswxpDSWP]|u(?![\da-fA-F]{4}))/,
  // A backslash beside a slash in a class.
  /(?<=\[)\\\\\/\]/,
  // A line that ends in a backslash, as in `make \`.
  /(?<= |\\t|[,;)])\\\\(?:r\\)?n(?: {2}|\\t)/,
  // A network path.
  /(?<=[ "])\\\\[a-z][\w.-]{1,64}\\\w/,
);

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "y");
}

function matchesAtKept(pattern: RegExp, { body, decoded }: EscapedString): boolean {
  return decoded.keptAt?.some((at) => matchesAt(pattern, body, at)) ?? false;
}

/** The first string with two readings. */
export function findDoubtful<Found extends EscapedString>(
  strings: readonly Found[],
  { hasPython, isNested }: { hasPython: boolean; isNested: boolean },
): Found | undefined {
  const invalid = strings.filter(({ decoded }) => decoded.hasInvalid);
  let hasEscapedWord: boolean | undefined;
  return strings.find((string) => {
    const { body, decoded, hasControl } = string;
    if (string.isLiteral) return false;
    if (hasPython && differsInPython(string, invalid.length > 0)) return true;
    if ((decoded.hasInvalid || hasControl) && hasUntrustedEscape(string)) return true;
    // JSON inside a string needs four backslashes for one, and models often write two.
    if (isNested && mayHoldPath(body) && looksLikePath(body)) return true;
    // The writer of one careless string also wrote the others.
    if (invalid.length === 0) return false;
    if (decoded.hasRare || looksLikePath(body)) return true;
    if (decoded.lineFeeds >= MANY_LINES || !hasEscape(body, SWALLOWS_LETTER)) return false;
    hasEscapedWord ??= invalid.some((other) => hasEscape(other.body, ESCAPED_WORD));
    return hasEscapedWord;
  });
}

/** A quick test that rules out most text. */
export function mayHoldPath(text: string): boolean {
  return text.includes("\\") && CONTROL_ESCAPE.test(text);
}

function hasUntrustedEscape(string: EscapedString): boolean {
  const { body, decoded } = string;
  if (decoded.hasRare || isPasted(string)) return true;
  if (decoded.hasDoubled) {
    if (matchesAtKept(LONE_BACKSLASH, string)) return true;
    // A writer who doubles the program's own `\n` means the ones that are single.
    if (decoded.hasInvalid) return !doublesOnPurpose(string);
    // A writer who doubles would have made four of the program's two.
    if (!body.includes("\\".repeat(4)) && matchesAtKept(DOUBLED_BY_PROGRAM, string)) return true;
  }
  if (!decoded.hasCoded) return false;
  let lineStart = 0;
  let lastInvalid = -1;
  for (let at = body.indexOf("\\"); at !== -1; at = body.indexOf("\\", at + 2)) {
    const letter = body[at + 1];
    if (letter === "n") {
      if (
        !endsLine(body, at, lineStart) ||
        (lastInvalid >= lineStart && followsRootedPath(body, at, lineStart))
      )
        return true;
      lineStart = at + 2;
    } else if (letter === "r") {
      if (!body.startsWith("\\n", at + 2) && body[at + 2] !== "\n") return true;
    } else if (letter === "t") {
      if (!isSpacing(body, at, lineStart, decoded.lineFeeds)) return true;
    } else if (letter === "u" && matchesAt(UNICODE_ESCAPE, body, at)) {
      if (!isInWord(body, at) || isInsideLiteral(body, at, lineStart)) return true;
    } else if (letter !== '"' && letter !== "\\") {
      lastInvalid = at;
    }
  }
  return false;
}

/** Text that was pasted with its line breaks raw may have been pasted with its backslashes raw too. */
function isPasted({ body, decoded, hasControl }: EscapedString): boolean {
  if (!hasControl || !decoded.hasCoded) return false;
  const lineBreak = /\r\n?|\n/g;
  let raw = 0;
  while (lineBreak.test(body)) if (++raw >= Math.max(MANY_LINES, decoded.lineFeeds)) return true;
  return false;
}

/** `\n` is trusted where a line can end. */
function endsLine(body: string, at: number, lineStart: number): boolean {
  return !isLatexCommand(body, at) && !isInsidePath(body, at) && !isInsideLiteral(body, at, lineStart);
}

/** `\t` is trusted where it indents a line or, in a text of many lines, lines up a column. */
function isSpacing(body: string, at: number, lineStart: number, lineFeeds: number): boolean {
  // Whatever the first of a run of tabs is, the others are the same.
  if (at >= 2 && body.startsWith("\\t", at - 2) && !isEscaped(body, at - 2)) return true;
  if (isLatexCommand(body, at) || isInsidePath(body, at)) return false;
  let start = at;
  while (body[start - 1] === " ") start--;
  if (start === lineStart || body[start - 1] === "\n" || body[start - 1] === "\t") return true;
  return lineFeeds >= MANY_LINES && !isInsideLiteral(body, at, lineStart);
}

/** `\u00e9` is trusted as a letter. A program writes spaces, controls and ranges that way. */
function isInWord(body: string, at: number): boolean {
  const character = String.fromCharCode(Number.parseInt(body.slice(at + 2, at + 6), 16));
  return character > "\x7f" && !/[\p{Z}\p{Cc}\p{Cf}\p{Cn}\p{Co}]/u.test(character) && body[at + 6] !== "-";
}

/** Whether `\\` is one backslash, though others stand single. It takes a source file of some length to tell. */
function doublesOnPurpose(string: EscapedString): boolean {
  const { body, decoded, hasControl } = string;
  const isSourceFile = !hasControl && decoded.lineFeeds >= MANY_LINES && !matchesAtKept(FORMULA, string);
  return isSourceFile && !matchesAtKept(NEVER_DOUBLED, string) && !hasPathWithAccident(body);
}

/** Whether a global `pattern` matches at a backslash that starts an escape. */
function hasEscape(body: string, pattern: RegExp): boolean {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(body); match; match = pattern.exec(body)) {
    if (!isEscaped(body, match.index)) return true;
    pattern.lastIndex = match.index + 1;
  }
  return false;
}

/** In a payload written as Python, an escape that Python and this reader would read differently. */
function differsInPython({ body, isPython }: EscapedString, isCareless: boolean): boolean {
  return (
    hasEscape(body, READ_OTHERWISE_BY_PYTHON) ||
    ((isCareless || !isPython) && hasEscape(body, READ_ONLY_BY_PYTHON)) ||
    (!isPython && hasEscape(body, /\\'/g))
  );
}

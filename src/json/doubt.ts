// Finds a string of a payload that has two readings.
import { ESCAPE_RULES, type Escape, MANY_LINES, PATH_ROOT, plainEscapes } from "./escape-rules.js";
import type { Decoded } from "./escapes.js";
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

const RULES_BY_LETTER = /* @__PURE__ */ new Map(
  Array.from("nrtbfu/\\", (letter) => [
    letter,
    Object.values(ESCAPE_RULES).flatMap(([letters, doubts]) => (letters.includes(letter) ? [doubts] : [])),
  ]),
);
const COMMAND = /(?<!\\)\\(?:[a-z]{3,}[{[_]|(?![dswx])[a-z]{2,}(?:[ $^]|\\[)\]n]|$))/y;
const CODE_POINT = /\\u[\da-f]{4}/iy;
/** `\u00e`, but not `\underline`, or a program's `\u00${hex}`. */
const HALF_A_CODE_POINT = /\\u[a-f]{0,2}\d(?![\da-f]*(?:[$[{(%']|\\"))/iy;
// `\Users`, `\c\`, `\a.txt`: what follows the backslash could be a name. `\d+` could not.
const ESCAPED_WORD =
  /\\(?![bfnrt]|u[\da-fA-F]{4})[\w\u0080-\uffff](?:[\w\\\u0080-\uffff]|\.[a-zA-Z])|\\\*|\\\.[a-z]{3}/g;
const SWALLOWS_LETTER = /\\[nrt\\][\w\u0080-\uffff]/g;
const READ_ONLY_BY_PYTHON = /\\(?:x[\da-fA-F]{2}|U[\da-fA-F]{8})/g;
const READ_OTHERWISE_BY_PYTHON = /\\[av0-7/\n\r]|\\N\{/g;

/** A path whose every backslash makes a valid site: after a root, inside a line's one word, or before a file's name. */
const VALID_PATH = /* @__PURE__ */ new RegExp(
  String.raw`${PATH_ROOT}\\[bfnrt](?:[\w.]|$)|^[a-z]:\\[bfnrt]|^(?:[^\\]|\\n){0,260}[\w)]\\(?:[bfr]\w|t[\w.-]+(?:$|\\[^n]))|^[\w.]+\\n[\w\\-]+\.\w{1,5}$`,
);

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
    if ((decoded.hasInvalid || hasControl) && breaksRule(string)) return true;
    // JSON inside a string needs four backslashes for one, and models often write two.
    if (isNested && VALID_PATH.test(body)) return true;
    // The writer of one careless string also wrote the others.
    if (invalid.length === 0 || decoded.hasInvalid) return false;
    if (decoded.hasRare || VALID_PATH.test(body)) return true;
    if (decoded.lineFeeds >= MANY_LINES || !hasEscape(body, SWALLOWS_LETTER)) return false;
    hasEscapedWord ??= invalid.some((other) => hasEscape(other.body, ESCAPED_WORD));
    return hasEscapedWord;
  });
}

/** A quick test that rules out most text. */
export function mayHoldPath(text: string): boolean {
  return text.includes("\\") && /\\[bfnrt]/.test(text);
}

function breaksRule({
  body,
  decoded: { hasInvalid, hasDoubled, invalidAt, lineFeeds: lines },
  hasControl,
}: EscapedString): boolean {
  let rawLines = 0;
  if (hasControl)
    for (
      let at = body.indexOf("\n");
      at !== -1 && rawLines <= lines + MANY_LINES;
      at = body.indexOf("\n", at + 1)
    )
      rawLines++;

  const hasCommand = invalidAt.some((at) => matchesAt(COMMAND, body, at));
  const site: Escape = {
    body,
    hasInvalid,
    hasCommand,
    hasFour: hasDoubled && body.includes("\\".repeat(4)),
    lines,
    rawLines,
    at: 0,
    lineStart: 0,
    ownAt: -1,
  };
  const plain = plainEscapes(site, hasDoubled);
  for (let at = body.indexOf("\\"); at !== -1; at = body.indexOf("\\", at)) {
    if (plain && matchesAt(plain, body, at)) {
      const lastBreak = body.slice(at, plain.lastIndex).lastIndexOf("\\n");
      if (lastBreak !== -1) site.lineStart = at + lastBreak + 2;
      at = plain.lastIndex;
      continue;
    }
    site.at = at;
    const letter = body.charAt(at + 1);
    if (letter !== '"' && isDoubtful(site, letter)) return true;
    at += 2;
    if (letter === "n") site.lineStart = at;
  }
  return false;
}

function isDoubtful(site: Escape, letter: string): boolean {
  const { body, at } = site;
  const rules = letter === "u" && !matchesAt(CODE_POINT, body, at) ? undefined : RULES_BY_LETTER.get(letter);
  if (rules) return rules.some((doubts) => doubts(site));
  site.ownAt = at;
  return letter === "u" && matchesAt(HALF_A_CODE_POINT, body, at);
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

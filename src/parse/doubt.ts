import { type Decoded, isEscaped } from "./strings.js";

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

// `\Users`, `\user`, `\c\`, `\a.txt`: what follows the backslash could be a name. `\d+` could not.
const STARTS_WORD = /\\(?![bfnrt]|u[\da-fA-F]{4})[\w\u0080-\uffff](?:[\w\\\u0080-\uffff]|\.[a-zA-Z])/g;
const SWALLOWS_LETTER = /\\[nrt\\][\w\u0080-\uffff]/g;
const SWALLOWS_FOLDER = /\\[nrt]|^\\\\/g;
const NOT_IN_PATH = /[^\w\\.:@~$%()\u0080-\uffff -]/;
const BEFORE_QUOTE = /\\[nrt](\\"|['`])/g;
const ESCAPED_IN_PROGRAM = /\\\\(?:\\\\|\\"|['`])|\\['`]/g;
const READ_ONLY_BY_PYTHON = /\\(?:x[\da-fA-F]{2}|U[\da-fA-F]{8})/g;
const READ_OTHERWISE_BY_PYTHON = /\\[av0-7/\n\r]|\\N\{/g;
// Bounds the look back for an opening quote, which keeps the rule linear.
const LONGEST_LINE = 400;
const LONGEST_PATH = 260;

/**
 * The first string with two readings. A model that wrote `\U` did not escape with care, so its `\n` may be
 * an accident too: keeping only the invalid backslashes would corrupt `C:\Users\new`.
 */
export function findDoubtful<Found extends EscapedString>(
  strings: readonly Found[],
  hasPython: boolean,
): Found | undefined {
  const careless = strings.filter(({ decoded }) => decoded.hasInvalid);
  let escapesAWord: boolean | undefined;
  return strings.find((string) => {
    if (string.isLiteral) return false;
    if (mixesLineBreaks(string)) return true;
    if (hasPython && differsInPython(string, careless.length > 0)) return true;
    if (careless.length === 0) return false;
    const { body, decoded } = string;
    if (decoded.hasRare) return true;
    if (decoded.hasInvalid && (looksLikePath(body) || endsInnerLiteral(body))) return true;
    // Three or more `\n` show a text whose line breaks were escaped on purpose.
    if (decoded.lineFeeds >= 3 || !hasEscape(body, SWALLOWS_LETTER)) return false;
    escapesAWord ??= careless.some((other) => hasEscape(other.body, STARTS_WORD));
    return escapesAWord;
  });
}

/** Whether `pattern` matches at a backslash that starts an escape, and `holds` agrees. */
function hasEscape(body: string, pattern: RegExp, holds?: (match: RegExpExecArray) => boolean): boolean {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(body); match; match = pattern.exec(body)) {
    if (!isEscaped(body, match.index) && (holds?.(match) ?? true)) return true;
    pattern.lastIndex = match.index + 1;
  }
  return false;
}

/** Text that was pasted with its line breaks raw may have been pasted with its backslashes raw too. */
function mixesLineBreaks({ body, decoded, hasControl }: EscapedString): boolean {
  if (!hasControl || !decoded.hasCoded) return false;
  const lineBreak = /\r\n?|\n/g;
  let raw = 0;
  while (lineBreak.test(body)) if (++raw >= Math.max(3, decoded.lineFeeds)) return true;
  return false;
}

/** `new\node\next\Lib` or `tmp\n\.git`: paths that the rule about words lets through. */
function looksLikePath(body: string): boolean {
  return body.length <= LONGEST_PATH && !NOT_IN_PATH.test(body) && hasEscape(body, SWALLOWS_FOLDER);
}

/** In `print(\"a\n\")` the `\n` most likely belongs to the program, not to the JSON. */
function endsInnerLiteral(body: string): boolean {
  return hasEscape(body, BEFORE_QUOTE, ({ 0: matched, 1: quote = "", index }) => {
    const after = index + matched.length;
    // Docstrings and fences do close at the start of a line.
    if (body.startsWith(quote, after)) return false;
    // A call is closed here, unless the bracket is itself the whole literal.
    if (quote !== "`" && body[after] === ")" && !body.startsWith(quote, after + 1)) return true;
    let end = index;
    while (index - end < LONGEST_LINE && body[end - 2] === "\\" && "nrt".includes(body.charAt(end - 1)))
      end -= 2;
    const before = body.slice(Math.max(0, end - LONGEST_LINE), end);
    const line = before.slice(before.lastIndexOf("\\n") + 1);
    return line.replace(ESCAPED_IN_PROGRAM, "").split(quote).length % 2 === 0;
  });
}

/** In a payload written as Python, an escape that Python and this reader would read differently. */
function differsInPython({ body, isPython }: EscapedString, isCareless: boolean): boolean {
  return (
    hasEscape(body, READ_OTHERWISE_BY_PYTHON) ||
    ((isCareless || !isPython) && hasEscape(body, READ_ONLY_BY_PYTHON)) ||
    (!isPython && hasEscape(body, /\\'/g))
  );
}

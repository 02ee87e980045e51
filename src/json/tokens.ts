// Where each kind of token ends. The scanner puts tokens in order, and the lenient fallback takes them unordered.

const BACKSLASH = 0x5c;

const WORD_START = /[\p{L}_$]/uy;
const WORD_REST = /[\p{L}\w$]*/uy;
const LANGUAGE = /[\w+-]*/y;

/** A code fence has at least this many backticks or tildes. */
export const SHORTEST_FENCE = 3;

/** JSON's white space, and the byte order mark. */
function isSpace(code: number): boolean {
  return code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09 || code === 0xfeff;
}

export function isHighSurrogate(code: number): boolean {
  return code >= 0xd800 && code <= 0xdbff;
}

export function spaceEnd(text: string, from: number): number {
  let at = from;
  while (at < text.length && isSpace(text.charCodeAt(at))) at++;
  return at;
}

export function isBlank(text: string): boolean {
  return spaceEnd(text, 0) === text.length;
}

/** Whether a sticky pattern matches at an index. Its `lastIndex` is then the end of the match. */
export function matchesAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

/** Where the match of a sticky pattern ends, for one that also matches empty text. */
export function matchEnd(pattern: RegExp, text: string, from: number): number {
  matchesAt(pattern, text, from);
  return pattern.lastIndex;
}

/** The source of a pattern for any number of one class's characters. Eight at a time takes half as long as `*`. */
export function runOf(characters: string): string {
  return `(?:${characters.repeat(8)})*${characters}{0,7}`;
}

export function startsWord(text: string, at: number): boolean {
  return matchesAt(WORD_START, text, at);
}

export function wordEnd(text: string, from: number): number {
  return matchEnd(WORD_REST, text, from);
}

export function startsNumeral(character: string): boolean {
  return character === "-" || (character >= "0" && character <= "9");
}

/** Takes all that could be part of a number, so that `7-2` is one wrong token and not two right ones. */
export function numeralEnd(text: string, from: number): number {
  let at = from;
  while (at < text.length && isInNumeral(text[at] as string)) at++;
  return at;
}

function isInNumeral(character: string): boolean {
  return (
    startsNumeral(character) ||
    character === "." ||
    character === "+" ||
    character === "e" ||
    character === "E"
  );
}

export function startsFence(character: string): boolean {
  return character === "`" || character === "~";
}

/** The end of a run of one character. */
export function runEnd(text: string, from: number, character: string): number {
  let at = from;
  while (text[at] === character) at++;
  return at;
}

/** The end of the language name that follows an opening fence. */
export function languageEnd(text: string, from: number): number {
  return matchEnd(LANGUAGE, text, from);
}

/** Whether an odd number of backslashes comes right before `at`. */
export function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (start > 0 && text.charCodeAt(start - 1) === BACKSLASH) start--;
  return (at - start) % 2 === 1;
}

/** The index of the quote that closes a string, or -1. `indexOf` skips text far faster than a loop can. */
export function closingQuote(text: string, quote: string, from: number): number {
  let at = text.indexOf(quote, from);
  while (at !== -1 && isEscaped(text, at)) at = text.indexOf(quote, at + 1);
  return at;
}

/** Past this length, `indexOf` is faster than a loop. */
const LONGEST_LOOP = 32;

/** In a short text, the index of the first quote, backslash or surrogate, or else its length. In a long one, -1. */
export function plainEnd(text: string, quote: string, from: number): number {
  if (text.length > LONGEST_LOOP) return -1;
  const quoteCode = quote.charCodeAt(0);
  let at = from;
  for (; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quoteCode || code === BACKSLASH || code >= 0xd800) break;
  }
  return at;
}

/** The start of JSON's `\u00e9`, or of Python's `\xe9` or `\U0001f600`. */
const PART_OF_ESCAPE = /\\(?:u[\da-fA-F]{0,3}|x[\da-fA-F]?|U[\da-fA-F]{0,7})$/y;
const LONGEST_PART = "\\U0001f60".length;

/** How much of an open string's text can be decoded yet: all but an escape that the next piece may complete. */
export function wholeEscapesEnd(text: string, from: number): number {
  for (let at = text.length - 1; at >= from && at >= text.length - LONGEST_PART; at--) {
    if (text.charCodeAt(at) !== BACKSLASH) continue;
    const mayGoOn = at === text.length - 1 || matchesAt(PART_OF_ESCAPE, text, at);
    return mayGoOn && !isEscaped(text, at) ? at : text.length;
  }
  return text.length;
}

/** Whether text starts as an array or an object does. */
export function opensContainer(text: string): boolean {
  const first = text[spaceEnd(text, 0)];
  return first === "[" || first === "{";
}

/** The end of the line that holds `from` or, with a count, of the last of that many lines. */
export function lineEnd(text: string, from: number, count = 1): number {
  const end = text.indexOf("\n", from);
  if (end === -1) return text.length;
  return count === 1 ? end : lineEnd(text, end + 1, count - 1);
}

/** How often a part occurs in a text. */
export function countOf(part: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + 1)) count++;
  return count;
}

/** The source of a pattern that matches any of some parts, so that each can have a line and an example. */
export function anyOf(...parts: string[]): string {
  return `(?:${parts.join("|")})`;
}

/** Whether text is some language's word for null. A server that guesses types turns such text into null. */
export function spellsNull(text: string): boolean {
  return /^(?:null|none|nil|undefined)$/i.test(text);
}

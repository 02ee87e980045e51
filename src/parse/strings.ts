/** A quoted string's value, and what its escapes were like. */
export interface Decoded {
  value: string;
  /** It holds an escape that JSON lacks, whose backslash was kept. */
  hasInvalid: boolean;
  /** It holds `\b`, `\f` or `\/`, which a careful writer seldom needs. */
  hasRare: boolean;
  /** It holds an escape other than those for a quote or a backslash. */
  hasCoded: boolean;
  /** How many `\n` it holds. */
  lineFeeds: number;
}

const BACKSLASH = 0x5c;
const UNICODE_ESCAPE = /u[\da-fA-F]{4}/y;
const PYTHON_ESCAPE = /u[\da-fA-F]{4}|x[\da-fA-F]{2}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}/y;
// Joining in batches keeps a string of millions of escapes from holding millions of pieces at once.
const BATCH = 4096;

export function isSpace(code: number): boolean {
  return code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09 || code === 0xfeff;
}

/** Whether an odd number of backslashes comes right before `at`. */
export function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (text.charCodeAt(start - 1) === BACKSLASH) start--;
  return (at - start) % 2 === 1;
}

/** The index of the quote that closes a string, or -1. `indexOf` skips text far faster than a loop can. */
export function closingQuote(text: string, quote: string, from: number): number {
  let at = text.indexOf(quote, from);
  while (at !== -1 && isEscaped(text, at)) at = text.indexOf(quote, at + 1);
  return at;
}

/** Decodes the text between two quotes. An escape that means nothing keeps its backslash. */
export function decode(body: string, isPython: boolean): Decoded {
  const decoded: Decoded = { value: "", hasInvalid: false, hasRare: false, hasCoded: false, lineFeeds: 0 };
  const numeric = isPython ? PYTHON_ESCAPE : UNICODE_ESCAPE;
  const pieces: string[] = [];
  let copied = 0;
  for (let at = body.indexOf("\\"), end = 0; at !== -1; at = body.indexOf("\\", end)) {
    end = at + 2;
    let meaning = simpleEscape(body.charAt(at + 1), isPython, decoded);
    if (meaning === undefined) {
      numeric.lastIndex = at + 1;
      if (!numeric.test(body)) {
        decoded.hasInvalid = true;
        continue;
      }
      end = numeric.lastIndex;
      meaning = String.fromCodePoint(Number.parseInt(body.slice(at + 2, end), 16));
      decoded.hasCoded = true;
    }
    pieces.push(body.slice(copied, at), meaning);
    copied = end;
    if (pieces.length >= BATCH) decoded.value += pieces.splice(0).join("");
  }
  pieces.push(body.slice(copied));
  decoded.value += pieces.join("");
  return decoded;
}

function simpleEscape(letter: string, isPython: boolean, seen: Decoded): string | undefined {
  switch (letter) {
    case "n":
      seen.lineFeeds++;
      seen.hasCoded = true;
      return "\n";
    case '"':
    case "\\":
      return letter;
    case "t":
    case "r":
      seen.hasCoded = true;
      return letter === "t" ? "\t" : "\r";
    case "b":
    case "f":
    case "/":
      seen.hasRare = seen.hasCoded = true;
      return { b: "\b", f: "\f", "/": "/" }[letter];
    case "'":
      return isPython ? letter : undefined;
    default:
      return undefined;
  }
}

/** Whether a string's text, taken literally, is a Windows drive path and nothing else. */
export function isDrivePath(body: string): boolean {
  return (
    /^[A-Za-z]:\\/.test(body) &&
    // biome-ignore lint/suspicious/noControlCharactersInRegex: Windows forbids them in names
    !/[/:*?"<>|\x00-\x1f]|\\\\|\\u[\da-fA-F]{4}|\\[nrt](?![\w.])/.test(body.slice(2))
  );
}

import type { Slip } from "../base/problem.js";
import { countOf, matchEnd, matchesAt, runOf } from "./tokens.js";

/** A quoted string's value, and what its escapes were like. */
export interface Decoded {
  value: string;
  /** How many escapes it holds that JSON lacks. Each kept its backslash. */
  invalid: number;
  /** Where the first of those starts, or -1. */
  firstInvalid: number;
  /** It holds `\b`, `\f` or `\/`, which a careful writer seldom needs. */
  hasRare: boolean;
  /** It holds `\u00e9`, or half of such an escape. */
  hasCodePoint: boolean;
  /** It holds a backslash before a letter outside ASCII, such as `\极`, which is how models garble `\n`. */
  hasGarbled: boolean;
  /** Whether it holds `\\`, `\t` and `\r`. */
  hasPair: boolean;
  hasTab: boolean;
  hasReturn: boolean;
  /** How many `\n` it holds. */
  lineFeeds: number;
  /** Where each `\\n` and `\\r` starts. */
  doubledBreaks: number[];
}

/** A string of a payload that holds a backslash. */
export interface EscapedString extends Decoded {
  /** Its text between the quotes, as written. */
  body: string;
  isPython: boolean;
  hasControl: boolean;
  /** It was read as a drive path, so none of its escapes was decoded. */
  isPath: boolean;
}

/** `\u00e`, but not `\underline`. */
const HALF_A_CODE_POINT = /u[a-fA-F]{0,2}\d/y;
/** `\极` and `\é`, but not `\d` or `\→`. */
export const GARBLED_ESCAPE = /\\(?![a-zA-Z])\p{L}/u;
const UNICODE_ESCAPE = /u[\da-fA-F]{4}/y;
const PYTHON_ESCAPE = /u[\da-fA-F]{4}|x[\da-fA-F]{2}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}/y;

const NO_CONTROLS = /* @__PURE__ */ new RegExp(runOf("[ -\\uffff]"), "y");
// `+=` only links its pieces, which is fast, but millions of links would fill the heap. Slicing merges them.
const BATCH = 4096;

/** The index of the first character that JSON forbids in a string, or -1. */
export function firstControl(text: string): number {
  const end = matchEnd(NO_CONTROLS, text, 0);
  return end < text.length ? end : -1;
}

/** Decodes the text between two quotes. An escape that means nothing keeps its backslash. */
export function decode(body: string, isPython: boolean): Decoded {
  const decoded: Decoded = {
    value: "",
    invalid: 0,
    firstInvalid: -1,
    hasRare: false,
    hasCodePoint: false,
    hasGarbled: false,
    hasPair: false,
    hasTab: false,
    hasReturn: false,
    lineFeeds: 0,
    doubledBreaks: [],
  };
  let batch = "";
  let pieces = 0;
  let copied = 0;
  for (let at = body.indexOf("\\"), end = 0; at !== -1; at = body.indexOf("\\", end)) {
    const letter = body.charAt(at + 1);
    end = at + 2;
    // A quote or a backslash stands for itself, so it can start the next piece and need not be one.
    let meaning: string | undefined = "";
    if (letter === "n") {
      meaning = "\n";
      decoded.lineFeeds++;
    } else if (letter === "\\") {
      decoded.hasPair = true;
      if (body[end] === "n" || body[end] === "r") decoded.doubledBreaks.push(at);
    } else if (letter !== '"' && !(isPython && letter === "'")) {
      meaning = meaningOf(letter, decoded);
      if (!meaning) {
        const numeric = isPython ? PYTHON_ESCAPE : UNICODE_ESCAPE;
        if (!matchesAt(numeric, body, at + 1)) {
          if (decoded.invalid++ === 0) decoded.firstInvalid = at;
          decoded.hasCodePoint ||= matchesAt(HALF_A_CODE_POINT, body, at + 1);
          decoded.hasGarbled ||= GARBLED_ESCAPE.test(body.slice(at, at + 3));
          continue;
        }
        end = numeric.lastIndex;
        meaning = String.fromCodePoint(Number.parseInt(body.slice(at + 2, end), 16));
        decoded.hasCodePoint = true;
      }
    }
    batch += body.slice(copied, at);
    copied = meaning ? end : at + 1;
    batch += meaning;
    if (++pieces % BATCH === 0) {
      decoded.value += batch.slice(0, -1);
      batch = batch.slice(-1);
    }
  }
  decoded.value += batch + body.slice(copied);
  return decoded;
}

const MEANINGS: Record<string, string> = { t: "\t", r: "\r", b: "\b", f: "\f", "/": "/" };

/** What one of JSON's less common escapes means. It is noted in `decoded`. */
function meaningOf(letter: string, decoded: Decoded): string | undefined {
  const meaning = MEANINGS[letter];
  if (letter === "t") decoded.hasTab = true;
  else if (letter === "r") decoded.hasReturn = true;
  else if (meaning) decoded.hasRare = true;
  return meaning;
}

/** Whether a string's text, taken literally, is a Windows drive path and nothing else. */
export function isDrivePath(body: string): boolean {
  return (
    /^[A-Za-z]:\\/.test(body) &&
    // biome-ignore lint/suspicious/noControlCharactersInRegex: Windows forbids them in names
    !/[/:*?"<>|\x00-\x1f]|\\\\|\\u[\da-fA-F]{4}|\\[nrt](?![\w.])/.test(body.slice(2))
  );
}

const EXCERPT_REACH = 40;

export function slipIn({ body, firstInvalid }: EscapedString): Slip | undefined {
  if (firstInvalid === -1) return undefined;
  const before = decode(body.slice(0, firstInvalid), false).value;
  const start = body.slice(Math.max(0, firstInvalid - EXCERPT_REACH), firstInvalid);
  const rest = body.slice(firstInvalid, firstInvalid + EXCERPT_REACH);
  const lineBreak = /\n|\\n/;
  return {
    sequence: [...rest].slice(0, 2).join(""),
    line: countOf("\n", before) + 1,
    excerpt: `${start.split(lineBreak).at(-1)}${rest.split("\n")[0]}`,
  };
}

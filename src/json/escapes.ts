import { matchesAt, runOf } from "./tokens.js";

/** A quoted string's value, and what its escapes were like. */
export interface Decoded {
  value: string;
  /** It holds an escape that JSON lacks, whose backslash was kept. */
  hasInvalid: boolean;
  /** It holds `\b`, `\f` or `\/`, which a careful writer seldom needs. */
  hasRare: boolean;
  /** It holds `\\`. */
  hasDoubled: boolean;
  /** Where each invalid escape starts. */
  invalidAt: number[];
  /** How many `\n` it holds. */
  lineFeeds: number;
}

const UNICODE_ESCAPE = /u[\da-fA-F]{4}/y;
const PYTHON_ESCAPE = /u[\da-fA-F]{4}|x[\da-fA-F]{2}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}/y;
// `+=` only links its pieces, which is fast, but millions of links would fill the heap. Slicing merges them.
const BATCH = 4096;

const NO_CONTROLS = /* @__PURE__ */ new RegExp(runOf("[ -\\uffff]"), "y");

/** The index of the first character that JSON forbids in a string, or -1. */
export function firstControl(text: string): number {
  matchesAt(NO_CONTROLS, text, 0);
  return NO_CONTROLS.lastIndex < text.length ? NO_CONTROLS.lastIndex : -1;
}

/** Decodes the text between two quotes. An escape that means nothing keeps its backslash. */
export function decode(body: string, isPython: boolean): Decoded {
  const decoded: Decoded = {
    value: "",
    hasInvalid: false,
    hasRare: false,
    hasDoubled: false,
    invalidAt: [],
    lineFeeds: 0,
  };
  const numeric = isPython ? PYTHON_ESCAPE : UNICODE_ESCAPE;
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
      decoded.hasDoubled = true;
    } else if (letter !== '"' && !(isPython && letter === "'")) {
      meaning = meaningOf(letter);
      if (meaning) {
        decoded.hasRare ||= letter !== "t" && letter !== "r";
      } else {
        numeric.lastIndex = at + 1;
        // The letter alone rules out most invalid escapes, at a fraction of the pattern's cost.
        if ((letter !== "u" && !isPython) || !numeric.test(body)) {
          decoded.hasInvalid = true;
          decoded.invalidAt.push(at);
          continue;
        }
        end = numeric.lastIndex;
        meaning = String.fromCodePoint(Number.parseInt(body.slice(at + 2, end), 16));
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

function meaningOf(letter: string): string | undefined {
  if (letter === "t") return "\t";
  if (letter === "r") return "\r";
  if (letter === "b") return "\b";
  if (letter === "f") return "\f";
  return letter === "/" ? letter : undefined;
}

/** Whether a string's text, taken literally, is a Windows drive path and nothing else. */
export function isDrivePath(body: string): boolean {
  return (
    /^[A-Za-z]:\\/.test(body) &&
    // biome-ignore lint/suspicious/noControlCharactersInRegex: Windows forbids them in names
    !/[/:*?"<>|\x00-\x1f]|\\\\|\\u[\da-fA-F]{4}|\\[nrt](?![\w.])/.test(body.slice(2))
  );
}

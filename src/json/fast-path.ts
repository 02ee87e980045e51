import type { Reading } from "./reader.js";
import type { Rules } from "./rules.js";
import { survey } from "./survey.js";
import { closingQuote, spaceEnd } from "./tokens.js";

// JSON.parse builds everything before a limit can be checked, so longer text goes to the reader, which stops.
const LONGEST = 262_144;
// A number can only underflow to zero by a negative exponent or by hundreds of zeros.
const MAY_UNDERFLOW = /\d[eE]-\d\d|\.0{99}/;
// Only these can print otherwise than they were written, and `number-to-string` must keep what was written.
const NOT_PLAIN_INTEGER = /[:,[]\s*(?:-0|-?\d+[.eE])/;

/**
 * Reads valid JSON with the engine's parser. It never refuses: at any doubt it gives nothing and the reader
 * decides, so the two cannot disagree.
 */
export function readValid(text: string, { allowed, limits }: Rules): Reading | undefined {
  // A failed parse costs as much as ten small ones, and the last character rules out most cut text.
  const last = text[text.length - 1];
  if ((last !== "}" && last !== "]") || text.length > LONGEST) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  const found = survey(value, limits);
  if (found.problem || found.hasUnsafeInteger || (found.hasZero && MAY_UNDERFLOW.test(text)))
    return undefined;
  if (found.hasNumber && allowed.has("number-to-string") && NOT_PLAIN_INTEGER.test(text)) return undefined;
  if (found.keys > 0 && countKeys(text) !== found.keys) return undefined;
  return { ok: true, value, repairs: [], size: found.values, isText: true, numerals: undefined };
}

/** Counts the strings that a colon follows. A count equal to the parsed keys rules out duplicates. */
function countKeys(text: string): number {
  let count = 0;
  for (let end = 0, quote = text.indexOf('"'); quote !== -1; quote = text.indexOf('"', end)) {
    end = spaceEnd(text, closingQuote(text, '"', quote + 1) + 1);
    if (text[end] === ":") count++;
  }
  return count;
}

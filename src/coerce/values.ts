import { isObject } from "../json.js";
import { JSON_NUMBER, keepsDigits, numberOf } from "../parse/numbers.js";
import type { Shape } from "../schema/shape.js";

// How any text starts that could spell a list or nothing. One test spares a plain name all the others.
const NEEDS_A_CLOSER_LOOK = /^(?:$|[\s"'`[{]|null|none|undefined)/i;

/** `"30"` or `"True"`, for a shape that takes the value. A number that would lose digits gives NaN. */
export function stringifiedScalar(text: string, shape: Shape): number | boolean | undefined {
  let value: number | boolean;
  if (/^(?:true|false)$/i.test(text)) value = text.length === 4;
  else if (JSON_NUMBER.test(text)) value = numberOf(text);
  else return undefined;
  // Rounding would make a whole number of 3.0000000000000000001.
  if (Number.isInteger(value) && !keepsDigits(text, value as number)) return undefined;
  return shape.admits(value) ? value : undefined;
}

/** The listed strings that equal the text but for letter case. */
export function enumCases(text: string, shape: Shape): string[] {
  const lower = text.toLowerCase();
  return shape.variants
    .flatMap((variant) => variant.members ?? [])
    .filter((member): member is string => typeof member === "string" && member.toLowerCase() === lower);
}

export function opensAsJson(text: string): boolean {
  return text[0] === "[" || /^\s*[[{]/.test(text);
}

/** Whether a value can only be one item, and not some spelling of a list or of nothing. */
export function isSingleValue(value: unknown): boolean {
  // Some languages write an empty list as `{}`.
  if (isObject(value)) return Object.keys(value).length > 0;
  if (typeof value !== "string") return value !== null && !Array.isArray(value);
  if (/[,\n\r\u2028\u2029]/.test(value)) return false;
  if (!NEEDS_A_CLOSER_LOOK.test(value)) return true;
  const text = value.trim();
  if (/^(?:null|none|undefined|)$/i.test(text)) return false;
  // A list that was stringified twice, cut or fenced, or one item that was stringified.
  if (/^(?:["']\s*[[{]|```|"[^"]*"$)/.test(text)) return false;
  return !opensAsJson(text) || isBracketedName(text);
}

/** `[id].tsx` and `[ -f x ] && ls` only start like a list. `[a.txt]`, `[a.txt` and `["a" "b"] c` are broken ones. */
function isBracketedName(text: string): boolean {
  if (/[\]}]/.test(text.slice(-1)) || /^[[{\s]*[\\"'`“‘]/.test(text)) return false;
  let open = 0;
  for (const character of text) {
    if (character === "[" || character === "{") open++;
    else if (character === "]" || character === "}") open--;
  }
  return open === 0;
}

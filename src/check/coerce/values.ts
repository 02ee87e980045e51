import { isImprecise, JSON_NUMBER, keepsDigits } from "../../json/numbers.js";
import { opensContainer, spellsNull } from "../../json/tokens.js";
import { isObject, type JsonObject } from "../../json/value.js";
import { unquoted } from "../../schema/keys.js";
import type { Shape } from "../../schema/shape.js";

const PLAIN_NAME = /^[\w./-]+$/;
const LIST_SEPARATOR = /[,，、；\t\n\r\u2028\u2029]/;
const QUOTED = /^\(?\s*\\?["'`“‘「«].*["'`”’」»]\s*\)?$|^["']\s*[[{]|^```/s;
const TAGGED = /^<[\w:|"-]+>.*>$/s;
const BULLETED = /^(?:[-*•]|1[.)]) /;
// `[id].tsx` and `[ -f x ] && ls` only start like a list. `[a.txt]`, `[a.txt` and `["a" "b"] c` are broken ones.
const BRACKETED_NAME = /^[[{\s]+(?![[{\s\\"'`“‘])[^\]}]*[\]}].*[^\]}]$/s;
const FILE_NAME = /^[^\s.]\S*\.[a-z]\w{0,7}$/i;
/** A command's option with no value of its own, so that what follows is another argument. */
const OPTION = /^--?\w[\w-]* /;
/** Splitting more than this says nothing new. */
const MOST_PARTS = 64;

/** The key that serialisers of XML put around a list. */
export const ITEM_KEY = "item";
const LIST_KEYS = [ITEM_KEY, "items", "list", "array", "values", "elements"];

/** Whether a value can only be one item, and not some spelling of a list, of a quoted item or of nothing. */
export function isSingleValue(value: unknown, item: Shape): boolean {
  if (isObject(value)) return isSingleObject(value, item);
  if (typeof value !== "string") return value !== null && !Array.isArray(value);
  const text = value.trim();
  if (text === "" || spellsNull(text)) return false;
  if (PLAIN_NAME.test(value)) return true;
  if (LIST_SEPARATOR.test(value) || [QUOTED, TAGGED, BULLETED].some((form) => form.test(text))) return false;
  if (opensContainer(text)) return BRACKETED_NAME.test(text);
  return !isNamesInARow(text);
}

/** `a.md; b.md`, `a|b`, `a.md b.md` and `-n 5`. In `cd src; ls` and `my notes.md` the parts are not all names. */
function isNamesInARow(text: string): boolean {
  const separated = text.split(/[;|]/, MOST_PARTS).map((part) => part.trim());
  if (separated.length > 1 && separated.every((part) => !part.includes(" "))) return true;
  const words = text.split(/ +(?:and )?/, MOST_PARTS);
  return words.length > 1 && (OPTION.test(text) || words.every((word) => FILE_NAME.test(word)));
}

function isSingleObject(object: JsonObject, item: Shape): boolean {
  const keys = Object.keys(object);
  if (keys.some((key) => declares(item, key))) return true;
  // Some languages write a list as an object with index keys, and an empty one as `{}`.
  if (keys.every((key) => /^\d+$/.test(key))) return false;
  const held = keys.length === 1 ? object[keys[0] as string] : undefined;
  if (Array.isArray(held)) return !LIST_KEYS.includes(keys[0] as string) && !held.some(isObject);
  return keys[0] !== ITEM_KEY || !isObject(held);
}

/** Whether an object is `{ item: ... }` around what an array should hold, and not itself an item of the array. */
export function isItemWrapper(object: JsonObject, item: Shape): boolean {
  if (!Object.hasOwn(object, ITEM_KEY) || Object.keys(object).length > 1 || declares(item, ITEM_KEY))
    return false;
  const takesAnyObject = item.variants.some(
    ({ types, hasFreeKeys }) => hasFreeKeys && types.includes("object"),
  );
  return Array.isArray(object[ITEM_KEY]) || !takesAnyObject;
}

function declares({ variants }: Shape, key: string): boolean {
  return variants.some((variant) => variant.declares(key));
}

/** `"30"` or `"True"`, for a shape that takes the value. */
export function stringifiedScalar(text: string, shape: Shape): number | boolean | "imprecise" | undefined {
  const isNumber = JSON_NUMBER.test(text);
  if (!isNumber && !/^(?:true|false)$/i.test(text)) return undefined;
  const value = isNumber ? Number(text) : text.toLowerCase() === "true";
  if (!shape.admits(value)) return undefined;
  if (typeof value === "boolean") return value;
  if (isImprecise(text, value)) return "imprecise";
  // Rounding would make a whole number of 3.0000000000000000001.
  return Number.isInteger(value) && !keepsDigits(text, value) ? undefined : value;
}

/**
 * Whether a number's characters are the text that the model meant. A server that reads numbers and writes them again
 * makes `3.1` of `3.10`, `7` of `007`, and `1234567890123456800` of a long id.
 */
export function isNumberAsText(numeral: string, shape: Shape): boolean {
  if (!shape.admits(numeral)) return false;
  const value = Number(numeral);
  const mayBeRewritten = numeral === String(value);
  const alike = listedStrings(shape).filter((member) => member !== "" && Number(member) === value);
  if (alike.includes(numeral)) return !mayBeRewritten || alike.every((member) => member === numeral);
  const mayBeRounded = mayBeRewritten && !Number.isSafeInteger(value);
  return /^-?\d+$/.test(numeral) && !mayBeRounded;
}

/** The strings that a shape lists as its only values. */
export function listedStrings({ variants }: Shape): string[] {
  return variants.flatMap((variant) => variant.members ?? []).filter((member) => typeof member === "string");
}

/** The listed strings that equal the text but for letter case, and quotes or spaces around it. */
export function enumCases(text: string, shape: Shape): string[] {
  const members = listedStrings(shape);
  // In a list such as `[",", ", "]`, quotes and spaces are part of what is meant.
  const areSignificant = members.some((member) => unquoted(member) !== member);
  const sent = areSignificant ? text : unquoted(text);
  const lower = sent.toLowerCase();
  return members.filter((member) => member.toLowerCase() === lower && keepsLoneLetters(sent, member));
}

/** A letter that is no part of a word or a name: the `M` of `1M` and the `D` of `-D`, but not the `k` of `top_k`. */
const LONE_LETTER = /(?<!\p{L}[_-]?)\p{L}(?![_-]?\p{L})/gu;

/** A lone letter's case is its meaning: `1M` is a month, and `1m` a minute. */
export function keepsLoneLetters(sent: string, declared: string): boolean {
  return String(sent.match(LONE_LETTER)) === String(declared.match(LONE_LETTER));
}

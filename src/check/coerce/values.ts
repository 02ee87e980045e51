import { isImprecise, JSON_NUMBER, keepsDigits } from "../../json/numbers.js";
import { unquoted } from "../../schema/keys.js";
import type { Shape } from "../../schema/shape.js";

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

/** The listed strings that equal the text but for letter case, and quotes or spaces around it. */
export function enumCases(text: string, shape: Shape): string[] {
  const members = shape.variants
    .flatMap((variant) => variant.members ?? [])
    .filter((member) => typeof member === "string");
  // In a list such as `[",", ", "]`, quotes and spaces are part of what is meant.
  const areSignificant = members.some((member) => unquoted(member) !== member);
  const lower = (areSignificant ? text : unquoted(text)).toLowerCase();
  return members.filter((member) => member.toLowerCase() === lower);
}

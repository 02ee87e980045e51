import { isContainer, type JsonObject, owns } from "../../json/value.js";
import type { Shape, Variant } from "../../schema/shape.js";

/**
 * Whether a value plainly fits: there is no union to choose in, each key is declared and each type is wanted.
 * Most calls end here, after one walk that allocates nothing. At any doubt the full walk decides.
 */
export function fitsPlainly(shape: Shape, value: unknown): boolean {
  const variant = shape.sole;
  if (!variant?.admits(value)) return false;
  if (typeof value === "number") return Math.abs(value) < 2 ** 53;
  if (!isContainer(value) || shape.isOpen) return true;
  if (!Array.isArray(value)) return keysFit(variant, value);
  for (let index = 0; index < value.length; index++) {
    if (!fitsPlainly(variant.item(index), value[index])) return false;
  }
  return true;
}

function keysFit(variant: Variant, object: JsonObject): boolean {
  for (const key in object) {
    if (!variant.declares(key) || !fitsPlainly(variant.property(key), object[key])) return false;
  }
  for (const key of variant.required) if (!owns(object, key)) return false;
  return true;
}

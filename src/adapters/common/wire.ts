import { isObject, type JsonObject } from "../../json.js";

// Compatible servers leave out and mistype fields that the SDKs' types promise, so nothing is read on trust.

export function fields(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function objects(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** A string that says something. Servers write `""` and `null` for "none" too. */
export function word(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** The sum of the token counts that are given, if any is. */
export function tokens(...counts: unknown[]): number | undefined {
  const given = counts.filter((count) => typeof count === "number");
  return given.length > 0 ? given.reduce((sum, count) => sum + count) : undefined;
}

/** The object that text spells in strict JSON, if it does. */
export function strictObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The object with some fields set. If it has them already it is not even copied. */
export function patched(object: JsonObject, changes: JsonObject): JsonObject {
  const entries = Object.entries(changes).filter(([key, value]) => object[key] !== value);
  return entries.length > 0 ? { ...object, ...Object.fromEntries(entries) } : object;
}

/** The choice or candidate with index 0. A stream interleaves the others. */
export function firstChoice(choices: unknown): JsonObject | undefined {
  return objects(choices).find(({ index }) => !index);
}

export function wrongShape(method: string, expected: string): never {
  throw new TypeError(`toolgate: ${method} takes ${expected}.`);
}

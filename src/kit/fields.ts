// Compatible servers leave out and mistype fields that the SDKs' types promise, so nothing is read on trust.

/** An object from the wire, whose fields may be of any type. */
export type Fields = Record<string, unknown>;

/** Whether a value is an object, and not an array or null. */
export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value if it is an object, and otherwise an empty one. */
export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** The objects of a list. */
export function objectsIn(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isFields) : [];
}

/** A string that is not empty. Servers write `""` and `null` for "none" too. */
export function nonEmpty(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** The strings among some values, joined. */
export function joinedText(values: readonly unknown[]): string {
  return values.filter((value) => typeof value === "string").join("");
}

/** The sum of the token counts that are given, if any is. */
export function tokenCount(...counts: unknown[]): number | undefined {
  const given = counts.filter((count) => typeof count === "number");
  return given.length > 0 ? given.reduce((sum, count) => sum + count) : undefined;
}

/** The object that text spells in strict JSON, if it does. */
export function strictObject(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The object with some fields set. If it has them already it is not even copied. */
export function patched(object: Fields, changes: Fields): Fields {
  const entries = Object.entries(changes).filter(([key, value]) => object[key] !== value);
  return entries.length > 0 ? { ...object, ...Object.fromEntries(entries) } : object;
}

/** Throws the error for a caller who passed the wrong thing. */
export function wrongShape(method: string, expected: string): never {
  throw new TypeError(`toolgate: ${method} takes ${expected}.`);
}

/** The choices or candidates that make up the first answer. Those with another index are alternatives to it. */
export function firstAnswer(choices: unknown): Fields[] {
  return objectsIn(choices).filter(({ index }) => !index);
}

/** Some servers sum their token count over the alternatives. */
export function hasAlternatives(choices: unknown): boolean {
  return objectsIn(choices).some(({ index }) => index);
}

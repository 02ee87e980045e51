export type JsonObject = Record<string, unknown>;

export function isContainer(value: unknown): value is JsonObject | unknown[] {
  return typeof value === "object" && value !== null;
}

export function isObject(value: unknown): value is JsonObject {
  return isContainer(value) && !Array.isArray(value);
}

/**
 * Whether a key is an object's own. Engines drop this form of the test from a `for...in` loop, and read members
 * there without a lookup, so the hot walks use the two in place of `Object.keys`.
 */
export function owns(object: object, key: string): boolean {
  // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 does not optimise Object.hasOwn in the same way
  return Object.prototype.hasOwnProperty.call(object, key);
}

/** A deep copy of a value that has passed `survey`. Keys that hold `undefined` are left out, as in JSON. */
export function copyJson<Value>(value: Value): Value {
  if (!isContainer(value)) return value;
  if (Array.isArray(value)) {
    // One bulk copy, in place of a call for each scalar.
    const items: unknown[] = [...value];
    for (let index = 0; index < items.length; index++)
      if (isContainer(items[index])) items[index] = copyJson(items[index]);
    return items as Value;
  }
  // A spread copies the object's layout in one step, several times faster than adding keys one by one.
  const copy: JsonObject = { ...value };
  for (const key in value) {
    const member = value[key];
    if (isContainer(member) && owns(value, key)) copy[key] = copyJson(member);
    else if (member === undefined) delete copy[key];
  }
  return copy as Value;
}

export function sameJson(left: unknown, right: unknown): boolean {
  if (left === right) return true;
  if (!isContainer(left) || !isContainer(right) || Array.isArray(left) !== Array.isArray(right)) return false;
  const keys = Object.keys(left);
  return (
    keys.length === Object.keys(right).length &&
    keys.every((key) => owns(right, key) && sameJson((left as JsonObject)[key], (right as JsonObject)[key]))
  );
}

/** Whether an error is the engine running out of stack, which raised limits or a huge regex subject can cause. */
export function isStackOverflow(error: unknown): boolean {
  return error instanceof Error && /^InternalError|^RangeError.*stack/.test(String(error));
}

export type JsonObject = Record<string, unknown>;

export function isContainer(value: unknown): value is JsonObject | unknown[] {
  return typeof value === "object" && value !== null;
}

export function isObject(value: unknown): value is JsonObject {
  return isContainer(value) && !Array.isArray(value);
}

/** A deep copy of a value that has passed `survey`. Keys that hold `undefined` are left out, as in JSON. */
export function copyJson<Value>(value: Value): Value {
  if (!isContainer(value)) return value;
  if (Array.isArray(value)) return value.map(copyJson) as Value;
  // A spread copies the object's layout in one step, several times faster than adding keys one by one.
  const copy: JsonObject = { ...value };
  for (const key of Object.keys(copy)) {
    const member = copy[key];
    if (isContainer(member)) copy[key] = copyJson(member);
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
    keys.every(
      (key) => Object.hasOwn(right, key) && sameJson((left as JsonObject)[key], (right as JsonObject)[key]),
    )
  );
}

/** Whether an error is the engine running out of stack, which raised limits or a huge regex subject can cause. */
export function isStackOverflow(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return error.name === "InternalError" || (error.name === "RangeError" && /stack/i.test(error.message));
}

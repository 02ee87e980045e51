const NO_OUTPUT = "(no output)";

/** A handler's result as text for the model. The handler has already acted, so this never throws. */
export function resultText(output: unknown): string {
  if (typeof output === "string") return output;
  try {
    return JSON.stringify(output, writable) ?? NO_OUTPUT;
  } catch {
    return "(the tool ran, but its output cannot be written as JSON)";
  }
}

/** JSON has no form for these, and would write each as `{}` or throw. */
function writable(_key: string, value: unknown): unknown {
  if (typeof value === "bigint" || value instanceof RegExp) return String(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (!(value instanceof Map)) return value;
  return [...value.keys()].every((key) => typeof key === "string") ? Object.fromEntries(value) : [...value];
}

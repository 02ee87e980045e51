const NO_OUTPUT = "(no output)";

/** A handler's result as text for the model. The handler has already acted, so this must not throw. */
export function outputText(output: unknown): string {
  if (typeof output === "string") return output;
  try {
    return (
      JSON.stringify(output, (_, value) => (typeof value === "bigint" ? String(value) : value)) ?? NO_OUTPUT
    );
  } catch {
    return "(the tool ran, but its output cannot be written as JSON)";
  }
}

/** The same for a provider that takes a JSON value. */
export function outputValue(output: unknown): unknown {
  const text = outputText(output);
  return typeof output === "string" || text[0] === "(" ? text : JSON.parse(text);
}

/** The same for a provider that rejects blank text. */
export function nonBlankText(output: unknown): string {
  const text = outputText(output);
  return text.trim() === "" ? NO_OUTPUT : text;
}

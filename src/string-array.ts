import { isContainer } from "./json.js";
import { readText } from "./parse/reader.js";
import { rulesOf } from "./parse/rules.js";

/**
 * Makes a list of strings from whatever a model sent for one. An array passes, with its members as strings;
 * text that is a JSON array is parsed; any other text is wrapped; nullish and empty give `[]`.
 *
 * It cannot refuse, so a cut list such as `'["a", "b'` comes back as one odd item. Before a handler that
 * writes or deletes, use `createGate` with an array schema instead.
 */
export function coerceToStringArray(value: unknown): string[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return Array.from(value, asText);
  if (typeof value !== "string") return [asText(value)];
  const text = value.trim();
  if (text === "") return [];
  if (text[0] !== "[") return [value];
  const rules = rulesOf();
  // Numbers are taken as written, so that a long id keeps its digits.
  const spelled = readText(text, rules, true);
  if (!spelled.ok) return [value];
  const reading = readText(text, rules);
  const members = (reading.ok ? reading.value : spelled.value) as unknown[];
  return (spelled.value as unknown[]).map((member, index) =>
    asText(isContainer(member) ? members[index] : member),
  );
}

/** The first non-empty result of `coerceToStringArray`, as for `paths` with a `path` fallback. */
export function coerceFirstStringArray(...values: unknown[]): string[] {
  for (const value of values) {
    const strings = coerceToStringArray(value);
    if (strings.length > 0) return strings;
  }
  return [];
}

function asText(value: unknown): string {
  return isContainer(value) ? JSON.stringify(value) : String(value);
}

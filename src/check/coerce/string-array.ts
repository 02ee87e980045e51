import type { Container } from "../../json/builder.js";
import type { Numerals } from "../../json/numbers.js";
import { Reader } from "../../json/reader.js";
import { rulesOf } from "../../json/rules.js";
import { isContainer } from "../../json/value.js";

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
  const reading = new Reader(rulesOf()).end(text);
  if (!reading.ok) return [value];
  const items = reading.value as unknown[];
  return items.map((item, index) =>
    typeof item === "string" ? item : asWritten(items, index, reading.numerals),
  );
}

/** A member as JSON text. Its numbers are as the model wrote them, so that a long id keeps its digits. */
function asWritten(container: Container, key: string | number, numerals: Numerals | undefined): string {
  const member = (container as Record<string | number, unknown>)[key];
  if (!isContainer(member)) return numerals?.get(container)?.get(key)?.text ?? JSON.stringify(member);
  if (Array.isArray(member)) return `[${member.map((_, index) => asWritten(member, index, numerals))}]`;
  return `{${Object.keys(member).map((name) => `${JSON.stringify(name)}:${asWritten(member, name, numerals)}`)}}`;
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

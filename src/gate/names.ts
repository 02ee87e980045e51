import type { ToolCall } from "../verdict.js";

/** The tool that a call names. Whatever a provider put there becomes a string. */
export function qualifiedName({ name, namespace }: ToolCall): string {
  const own = typeof name === "string" ? name : "";
  return namespace && typeof namespace === "string" ? `${namespace}.${own}` : own;
}

function fold(name: string): string {
  return name.trim().toLowerCase().replace(/[-.]/g, "_");
}

/** The one tool whose name differs from `sent` only in white space, a `functions.` prefix, case or separators. */
export function respelledName(sent: string, names: Iterable<string>): string | undefined {
  const spellings = [fold(sent), fold(sent.trim().replace(/^functions\./i, ""))];
  const matches = [...names].filter((name) => spellings.includes(fold(name)));
  return matches.length === 1 ? matches[0] : undefined;
}

// Some servers and gateways send one call twice. Equal calls under different ids, or under none, are two calls.

import type { ToolCall } from "../base/types.js";
import { DEFAULT_LIMITS } from "../json/rules.js";
import { survey } from "../json/survey.js";

/** Where a call stands in its turn: its first copy and its last, which are the same unless it was repeated. */
export interface Copies {
  first: number;
  last: number;
}

/** The calls of a turn, in order, counting once those that have the same id, name and arguments. */
export function distinctCalls(calls: readonly ToolCall[]): Copies[] {
  const hasOwnIds = new Set(calls.map(({ id }) => id)).size === calls.length;
  const found = new Map<string | number, Copies>();
  for (const [index, call] of calls.entries()) {
    const key = (!hasOwnIds && identityOf(call)) || index;
    found.set(key, { first: found.get(key)?.first ?? index, last: index });
  }
  return [...found.values()];
}

function identityOf({
  id,
  name,
  namespace = "",
  arguments: input,
  unfinished,
}: ToolCall): string | undefined {
  const isComparable = [id, name, namespace].every((part) => typeof part === "string");
  if (!id || !isComparable || (typeof input !== "string" && survey(input ?? {}, DEFAULT_LIMITS).problem))
    return undefined;
  const text = typeof input === "string" ? input : JSON.stringify(input ?? {});
  return JSON.stringify([id, name, namespace, Boolean(unfinished)]) + text;
}

import type { ToolCall } from "../../verdict.js";

// Mistral takes exactly nine letters and digits, and everyone else takes those too.
const LENGTH = 9;
const LONGEST_HASHED = 256;

/**
 * A distinct id for each call. The first call with an id keeps it. New ones come from the turn's own content,
 * so that they differ between turns and yet a durable engine's replay gives the same.
 * `earlier` holds the ids of past turns, for a framework that takes an id that comes again for the same call.
 */
export function mendedIds(
  calls: readonly ToolCall[],
  needsIds: boolean,
  seed: string,
  earlier: readonly unknown[] = [],
): (string | undefined)[] {
  const taken = new Set([...earlier, ...calls.map(({ id }) => id)]);
  const kept = new Set(earlier);
  return calls.map(({ id, name, arguments: sent }, index) => {
    if (id ? !kept.has(id) : !needsIds) {
      if (id) kept.add(id);
      return id;
    }
    let made = digest(
      [seed, index, id, name, typeof sent === "string" ? sent.slice(0, LONGEST_HASHED) : ""].join(),
    );
    while (taken.has(made)) made = digest(made);
    taken.add(made);
    return made;
  });
}

function digest(text: string): string {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ low, 0x85ebca6b) ^ (high >>> 15);
  }
  return ((high >>> 12) * 2 ** 32 + (low >>> 0)).toString(36).padStart(LENGTH, "0").slice(-LENGTH);
}

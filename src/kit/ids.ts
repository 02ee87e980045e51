import { digest } from "../json/digest.js";
import type { ToolCall } from "../types.js";

const LONGEST_HASHED = 256;

/**
 * A distinct id for each call. The first call with an id keeps it. New ones come from the turn's own content,
 * so that they differ between turns and yet a durable engine's replay gives the same. They are nine letters and
 * digits, which Mistral demands and everyone else takes.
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

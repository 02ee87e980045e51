import { digest } from "../base/digest.js";
import type { ToolCall } from "../base/types.js";
import type { Dialect } from "./adapters/definitions.js";
import { resultText } from "./output.js";

/**
 * A distinct id for each call. The first call with a legal id keeps it. New ones come from the turn's own content,
 * so that they differ between turns and yet a durable engine's replay gives the same. They are nine letters and
 * digits, which Mistral demands and everyone else takes.
 * `earlier` holds the ids of past turns, for a framework that takes an id that comes again for the same call.
 */
export function mendedIds(
  calls: readonly ToolCall[],
  { needsNoId, ids: legal }: Pick<Dialect, "needsNoId" | "ids">,
  seed: string,
  earlier: readonly unknown[] = [],
): (string | undefined)[] {
  const taken = new Set([...earlier, ...calls.map(({ id }) => id)]);
  const kept = new Set(earlier);
  return calls.map(({ id, name, arguments: sent }, index) => {
    if (id ? !kept.has(id) && (legal?.test(id) ?? true) : needsNoId) {
      if (id) kept.add(id);
      return id;
    }
    let made = digest([seed, index, id, name, resultText(sent ?? "")].join());
    while (taken.has(made)) made = digest(made);
    taken.add(made);
    return made;
  });
}

// A handler may return an object that lives on, such as a list of tasks, and the next call may change it.
import type { Result } from "../../base/types.js";
import { content, isContent } from "../../gate/run-round.js";
import { written } from "../output.js";

/** A result as it is now, whatever later happens to the handler's output. */
export function keptResult(result: Result): Result {
  const { output } = result;
  if (!result.ok || typeof output !== "object" || output === null) return result;
  try {
    return { ...result, output: isContent(output) ? content(output.blocks.map(copyOf)) : written(output) };
  } catch {
    // Blocks that hold themselves, which `reply` puts into words.
    return result;
  }
}

/** `structuredClone` would make a Buffer a plain array of bytes, which takes far more room as JSON. */
function copyOf(value: unknown): unknown {
  if (value instanceof Uint8Array) return Uint8Array.prototype.slice.call(value);
  if (Array.isArray(value)) return value.map(copyOf);
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copyOf(member)]));
}

// Building a message from a stream's fragments.
import { grown } from "../../json/growing-text.js";
import { type Fields, nonEmpty } from "../fields.js";

/** Adds a fragment to a text field. However many there are, time and memory stay linear. */
export function append(target: Fields, key: string, fragment: unknown): void {
  if (typeof fragment === "string") target[key] = grown(nonEmpty(target[key]) ?? "", fragment);
}

/** Adds to a list field. The list must be the caller's own, as those of `ownCopy` are. */
export function extend(target: Fields, key: string, items: readonly unknown[]): void {
  if (!Array.isArray(target[key])) target[key] = [];
  for (const item of items) (target[key] as unknown[]).push(item);
}

/** A copy of a block whose fields and lists can be added to. */
export function ownCopy(block: Fields): Fields {
  return Object.fromEntries(
    Object.entries(block).map(([key, held]) => [key, Array.isArray(held) ? [...held] : held]),
  );
}

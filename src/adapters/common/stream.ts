import { isObject, type JsonObject } from "../../json.js";
import { endingOf } from "../../parse/finish.js";
import { type Found, type ProviderTurn, type ReadOptions, turnOf } from "./turn.js";
import { word, wrongShape } from "./wire.js";

/** A provider's raw stream, or its events as they were recorded. */
export type Events<Event> = AsyncIterable<Event> | Iterable<Event>;

/** Options of an adapter's `readStream`. */
export interface StreamOptions<Event> extends ReadOptions {
  /** Gets each event as it arrives, for a live display. Never run a call from here. */
  onEvent?: ((event: Event) => unknown) | undefined;
}

/** Builds a turn from one provider's events, which it must not change. */
export interface Assembler {
  /** Takes an event, and says whether it is one of this provider's. */
  add(event: JsonObject): boolean;
  /** Without an end marker, the finish reason is `null`. */
  finish(): Found;
}

export async function assemble<Event, Message, Other = never>(
  adapter: string,
  assembler: Assembler,
  events: Events<Event> | undefined,
  options: StreamOptions<Event> = {},
): Promise<ProviderTurn<Message, Other>> {
  const method = `${adapter}.readStream`;
  if (
    typeof events !== "object" ||
    !events ||
    !(Symbol.asyncIterator in events || Symbol.iterator in events)
  ) {
    wrongShape(
      method,
      "the SDK's raw stream of events. Await the request first; for a whole response use read",
    );
  }
  let isEmpty = true;
  let isOurs = false;
  for await (const event of events) {
    isEmpty = false;
    if (isObject(event) && assembler.add(event)) isOurs = true;
    if (options.onEvent) await options.onEvent(event);
  }
  if (!isEmpty && !isOurs) wrongShape(method, "parsed events of its own API, and the stream held none");
  return turnOf(assembler.finish(), options);
}

/** Some servers end with "stop" after they have said "length", so only a normal reason gives way. */
export function laterReason(earlier: string | null, later: unknown): string | null {
  const isSettled = earlier !== null && endingOf({ finishReason: earlier }) !== "normal";
  return isSettled ? earlier : (word(later) ?? earlier);
}

/** Adds a fragment to a text field. Engines join strings lazily, so this stays linear. */
export function append(target: JsonObject, key: string, fragment: unknown): void {
  if (typeof fragment === "string") target[key] = (word(target[key]) ?? "") + fragment;
}

/** Adds to a list field. The list must be the assembler's own, as those of `ownCopy` are. */
export function extend(target: JsonObject, key: string, items: readonly unknown[]): void {
  if (!Array.isArray(target[key])) target[key] = [];
  for (const item of items) (target[key] as unknown[]).push(item);
}

/** A copy of a block whose fields and lists can be added to. */
export function ownCopy(block: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(block).map(([key, held]) => [key, Array.isArray(held) ? [...held] : held]),
  );
}

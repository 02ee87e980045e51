// A lost call is asked for again inside the step's stream, where the SDK's `maxRetries` does not reach. If that request
// fails, its error is kept for the next step, whose first attempt throws it. The SDK then retries as it was told to.
import * as kit from "../../kit.js";
import type { Params } from "./protocol.js";

/** A run that ends before its next step leaves its error here. */
const MOST_KEPT = 100;
const errors = new Map<unknown, unknown>();

/** Keeps an error, and gives the id for the stand-in call that leads to the next step. */
export function keepForNextStep(error: unknown): string {
  const id = `toolgate_${crypto.randomUUID().slice(0, 18)}`;
  errors.set(id, error);
  if (errors.size > MOST_KEPT) errors.delete(errors.keys().next().value);
  return id;
}

/** Throws the error that the step before this one kept, once. */
export function throwKeptError({ prompt }: Params): void {
  for (const { toolCallId } of kit.objectsIn(prompt.findLast(({ role }) => role === "assistant")?.content)) {
    const error = errors.get(toolCallId);
    if (errors.delete(toolCallId)) throw error;
  }
}

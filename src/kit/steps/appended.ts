// The application keeps the history, so `steps` checks that it has done its part.
import { Snapshot } from "./snapshot.js";

/** What is appended shows in the length or at the end, so a long history costs no more than a short one. */
const MOST_COMPARED = 16;

export function mistake(advice: string): never {
  throw new TypeError(`toolgate: ${advice}, or the model would send the same calls for ever.`);
}

/** Sees that the messages of a step were not appended. */
export class HistoryWatch {
  private last: { snapshot: Snapshot; messages: readonly unknown[] } | undefined;

  /** @param reply The messages that the last step gave. */
  check(history: unknown, heldAs: unknown, reply: readonly unknown[] | undefined): void {
    const { last } = this;
    const messages = Array.isArray(history) ? history.slice(-MOST_COMPARED) : [];
    const snapshot = new Snapshot([heldAs, Array.isArray(history) ? [history.length, messages] : history]);
    this.last = { snapshot, messages };
    if (!last?.snapshot.equals(snapshot) || reply?.length === 0) return;
    // Two requests may rightly say the same, if each holds only the latest messages.
    const [earlier, newest] = [new Set(last.messages), new Snapshot(reply?.at(-1))];
    if (messages.some((message) => !earlier.has(message) && newest.equals(new Snapshot(message)))) return;
    mistake("the history has not changed since the last request. Append the messages that step.run gives");
  }
}

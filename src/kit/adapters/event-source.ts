import { wrongShape } from "../fields.js";

/** A provider's raw stream, or its events as they were recorded. */
export type Events<Event> = AsyncIterable<Event> | Iterable<Event>;

/** A request that failed before there was a stream, as a stream that fails. */
export function failing<Event>(error: Error): Events<Event> {
  return { [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(error) }) };
}

/** How the SDKs let a caller end the request behind a stream. */
interface Abortable {
  controller?: { abort?(): void };
  abort?(): void;
}

const DONE = { done: true, value: undefined } as const;

/** A stream that is read one event at a time, and that a signal ends even while the server is silent. */
export class EventSource<Event> {
  private readonly iterator: AsyncIterator<Event> | Iterator<Event>;
  private isExhausted = false;
  private giveUp: ((step: typeof DONE) => void) | undefined;
  private readonly onAbort = (): void => this.giveUp?.(DONE);

  constructor(
    method: string,
    private readonly events: Events<Event> | undefined,
    private readonly signal: AbortSignal | undefined,
  ) {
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
    this.iterator =
      Symbol.asyncIterator in events ? events[Symbol.asyncIterator]() : events[Symbol.iterator]();
    signal?.addEventListener("abort", this.onAbort);
  }

  next(): Promise<IteratorResult<Event, undefined>> {
    return new Promise((resolve, reject) => {
      if (this.signal?.aborted) return resolve(DONE);
      this.giveUp = resolve;
      Promise.resolve(this.iterator.next()).then((step) => {
        this.isExhausted = step.done === true;
        resolve(step);
      }, reject);
    });
  }

  /** Ends the request unless the stream has ended by itself, and says whether it had to. */
  close(): boolean {
    this.signal?.removeEventListener("abort", this.onAbort);
    if (this.isExhausted) return false;
    // Not awaited: a generator that waits for the server takes this only after its next event. What the
    // stream throws on its way out is of no use to a caller who has left it.
    Promise.resolve(this.iterator.return?.()).catch(() => {});
    const stream = this.events as Abortable;
    (stream.controller ?? stream).abort?.();
    return true;
  }
}

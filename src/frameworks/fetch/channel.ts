// The two ends of a relayed stream: the body that is read from the server, and the one that the client reads.
import { type Event, EventSplitter } from "./events.js";

/** The body that the client reads. Nothing is queued in it, so the server is read no faster than the client reads. */
export class Channel {
  readonly body: ReadableStream<Uint8Array>;
  /** Closes the request that is open, if the client leaves. */
  onClose: ((reason: unknown) => void) | undefined;
  private controller!: ReadableStreamDefaultController<Uint8Array>;
  private readonly encoder = new TextEncoder();
  private isWanted = false;
  private wake: (() => void) | undefined;
  private closed: { reason: unknown } | undefined;

  /** The client's signal ends the server's body by itself. So nothing listens to it, and nothing can leak. */
  constructor(private readonly signal: AbortSignal | undefined) {
    this.body = new ReadableStream(
      {
        start: (controller) => {
          this.controller = controller;
        },
        pull: () => {
          this.isWanted = true;
          if (signal?.aborted) this.fail(signal.reason);
          this.wake?.();
        },
        cancel: (reason) => this.close(reason),
      },
      { highWaterMark: 0 },
    );
  }

  /** Ends the body as `work` ends. */
  endAfter(work: Promise<void>): void {
    work.then(() => this.controller.close()).catch((error: unknown) => this.fail(error));
  }

  /** Waits until the client reads. It throws if the client has left. */
  async write(piece: string | Uint8Array): Promise<void> {
    if (piece.length === 0) return;
    if (!this.isWanted && !this.closed)
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    this.throwIfLeft();
    this.isWanted = false;
    this.controller.enqueue(typeof piece === "string" ? this.encoder.encode(piece) : piece);
  }

  throwIfLeft(): void {
    if (this.closed) throw this.closed.reason;
    this.signal?.throwIfAborted();
  }

  private fail(reason: unknown): void {
    this.controller.error(reason);
    this.close(reason);
  }

  private close(reason: unknown): void {
    this.closed ??= { reason };
    this.onClose?.(reason);
    this.wake?.();
  }
}

/** The events of a server's body, one at a time. */
export class EventReader {
  private readonly reader: ReadableStreamDefaultReader<Uint8Array>;
  private readonly splitter = new EventSplitter();
  /** The next one is last. */
  private ready: Event[] = [];
  private lastBytes: Uint8Array | undefined;
  private isDone = false;

  /** @param onBytes Is awaited for each piece of the body, once its events have been taken and before the next is read. */
  constructor(
    response: Response,
    private readonly onBytes?: (bytes: Uint8Array) => Promise<void>,
  ) {
    this.reader = (response.body as ReadableStream<Uint8Array>).getReader();
  }

  async next(): Promise<Event | undefined> {
    while (this.ready.length === 0 && !this.isDone) {
      if (this.lastBytes && this.onBytes) await this.onBytes(this.lastBytes);
      const { done, value } = await this.reader.read();
      [this.isDone, this.lastBytes] = [done, value];
      this.ready = this.splitter.push(value).reverse();
    }
    return this.ready.pop();
  }

  close(reason?: unknown): void {
    if (!this.isDone) this.reader.cancel(reason).catch(() => {});
  }
}

import type { ToolCall } from "../../base/types.js";
import type { WatchingGate } from "../../gate/create-gate.js";
import { kindOfReason } from "../../gate/finish.js";
import { type Fields, isFields, wrongShape } from "../fields.js";
import { parseErrorReason } from "../server-errors.js";
import type { Dialect, HasTools } from "./definitions.js";
import { EventSource, type Events, failing } from "./event-source.js";
import { FinishReasons } from "./finish-reasons.js";
import { LiveCalls, type PreviewEvent } from "./live-calls.js";
import { LiveWords, listened, type WordListeners, type Words } from "./live-words.js";
import { type ProviderTurn, type ReadOptions, type TurnFacts, toTurn } from "./turn.js";

export type { Events };

/** Options of an adapter's `readStream`. */
export interface StreamOptions<Event> extends ReadOptions, WordListeners {
  /** Gets each event as it arrives, for a live display. Never run a call from here. */
  onEvent?: ((event: Event) => unknown) | undefined;
  /** Gets each call's arguments as they grow, for a live display. Nothing in them has been checked. */
  onPreview?: ((preview: PreviewEvent) => unknown) | undefined;
  /** With the gate, reading stops and the stream is closed as soon as the round is lost for certain. */
  gate?: HasTools | undefined;
  /** Once it aborts, reading stops and the turn is `cancelled`. */
  signal?: AbortSignal | undefined;
  /** Called when reading stops before the stream's end, for an SDK whose stream cannot close its own request. */
  onStop?: (() => unknown) | undefined;
  /** `false` is for servers that never send a finish reason. A dropped stream then looks like a whole one. */
  requireFinishReason?: boolean | undefined;
}

/** What an assembler tells the stream loop. */
export interface StreamReport {
  readonly reasons: FinishReasons;
  /**
   * A call started or grew. `delta` is more of its text, or all its arguments if they came parsed.
   * `mayBeRenamed` says that the rest of the name may be yet to come.
   */
  call(index: number, call: ToolCall, delta?: unknown, mayBeRenamed?: boolean): void;
  /** More of the reply or of the reasoning has arrived. Anything but a string is ignored. */
  words(deltas: Words): void;
}

/** Builds a turn from one provider's events, which it must not change. */
export interface Assembler {
  /** Takes an event, and says whether it is one of this provider's. */
  add(event: Fields): boolean;
  /** Takes what the SDK threw, and says whether that was the provider's way to end the turn. */
  recover?(error: unknown): boolean;
  /** Whether something that the next request needs may be yet to come. Until then, a lost round is read on. */
  awaitsMore?(): boolean;
  /** `isOpen` says that the stream did not reach its end, so some of its blocks may be unfinished. */
  finish(isOpen: boolean): TurnFacts;
}

/** The stream loop behind every `readStream`: previews, stopping early, cancelling and finish reasons. */
export async function assembleTurn<Event, Message, Other = never>(
  dialect: Dialect,
  createAssembler: (report: StreamReport) => Assembler,
  events: Events<Event> | Error | undefined,
  options: StreamOptions<Event> = {},
): Promise<ProviderTurn<Message, Other>> {
  const method = `${dialect.adapter}.readStream`;
  const { onEvent, onPreview, signal } = options;
  const gate = options.gate as Partial<WatchingGate> | undefined;
  if (gate !== undefined && !gate?.["~watch"]) wrongShape(method, 'as "gate" what createGate gives');
  const source = new EventSource(method, events instanceof Error ? failing<Event>(events) : events, signal);
  const live = onPreview || gate ? new LiveCalls(onPreview !== undefined, gate?.["~watch"]?.()) : undefined;
  const reasons = new FinishReasons();
  const words = new LiveWords(options, signal);
  const assembler = createAssembler({
    reasons,
    words: (deltas) => words.add(deltas),
    call(index, call, delta, mayBeRenamed) {
      reasons.callGrew(index);
      live?.add(index, call, delta, mayBeRenamed);
    },
  });

  let isEmpty = true;
  let isOurs = false;
  let isCancelled = false;
  try {
    while (!live?.isLost || assembler.awaitsMore?.()) {
      const step = await source.next();
      if (step.done) break;
      isEmpty = false;
      if (isFields(step.value) && assembler.add(step.value)) isOurs = true;
      if (onEvent) await listened(onEvent(step.value), signal);
      if (words.hasNews) await words.tell();
      if (onPreview)
        for (const preview of live?.takePreviews() ?? []) await listened(onPreview(preview), signal);
    }
  } catch (error) {
    if (parseErrorReason(error)) reasons.fail(error);
    else if (!signal?.aborted && !assembler.recover?.(error)) throw error;
  } finally {
    // Read first, since `onStop` may abort this very signal.
    isCancelled = signal?.aborted === true;
    if (source.close()) options.onStop?.();
  }
  if (!isEmpty && !isOurs) wrongShape(method, "parsed events of its own API, and the stream held none");

  const outcome = isCancelled ? { cancelled: true } : live?.isLost ? { stoppedEarly: true } : undefined;
  // Nothing of such a turn may run, even for a caller who passes on only its calls and its finish reason.
  if (outcome) reasons.fail();
  const finish = reasons.finish(options.requireFinishReason);
  const facts = assembler.finish(
    finish.finishReason === null || kindOfReason(finish.finishReason) === "malformed",
  );
  if (!isCancelled) await words.finish(facts);
  const otherCalls = outcome?.cancelled ? [] : facts.otherCalls;
  return { ...toTurn<Message, Other>({ ...facts, ...finish, otherCalls }, options, dialect), ...outcome };
}

import * as kit from "../../kit.js";
import { allCallsIn, choiceWithCalls, hasUsualShape, mayHoldCall } from "./calls.js";
import { deltasOf, isFinishing } from "./chunks.js";
import { type Event, isComment, isEnd } from "./events.js";
import { PlainForm } from "./plain-form.js";
import { maySignCall } from "./reasoning.js";

/** About what a call of 50 KB takes, when each token comes in an event of its own. */
const MOST_HELD = 4_000_000;

/** Holds back the events of one streamed attempt, from its first call or its finish reason until it has been checked. */
export class Attempt {
  /** In the order in which they came. */
  held: Event[] = [];
  /** The index of the choice in which the calls began. */
  callsChoice: unknown;
  /** Too much was held, so the deltas of calls are gone. */
  hasOverflowed = false;
  usage: kit.Fields | undefined;
  readonly callIds = new Set<unknown>();
  readonly form = new PlainForm();
  private heldLength = 0;

  get hasCalls(): boolean {
    return this.callsChoice !== undefined;
  }

  /** Whether a client might find a call in an event, or miss a piece of one, where the gate could not. */
  cannotRead(event: Event): boolean {
    const { raw, data, otherLines, chunk } = event;
    // Some clients read a stream line by line, and go on after its end marker.
    if (otherLines.some(mayHoldCall)) return true;
    if (isEnd(event)) return mayHoldCall(data);
    // The first choice has calls after all, so the other was an alternative to it.
    if (chunk && this.callsChoice && choiceWithCalls(chunk) === 0) return true;
    if (chunk) return !hasUsualShape(chunk) && mayHoldCall(raw);
    return mayHoldCall(raw) || (this.hasCalls && data !== "");
  }

  /** Takes the next event, and gives those that may pass now. */
  take(event: Event): Event[] {
    const { chunk } = event;
    if (chunk) this.note(chunk);
    // After the end of a turn without calls, a comment keeps its place.
    if (isComment(event) && (this.hasCalls || !isFinishing(this.held[0]?.chunk))) return [event];
    if (this.hasCalls) return this.hold(event);
    const deltas = deltasOf(chunk);
    // Some servers give a finish reason with every word, so more words show that the turn goes on.
    const passing = deltas.some((delta) => delta.content || delta.reasoning) ? this.release() : [];
    const mayEnd = isEnd(event) || event.isError || isFinishing(chunk) || deltas.some(maySignCall);
    return [...passing, ...(mayEnd || this.held.length > 0 ? this.hold(event) : [event])];
  }

  /** Gives all that is held. */
  release(): Event[] {
    this.heldLength = 0;
    return this.held.splice(0);
  }

  get isFull(): boolean {
    return this.heldLength > MOST_HELD;
  }

  /** Gives all that is held, but for the events that end the turn or sign its calls. */
  overflow(): Event[] {
    const all = this.release();
    const ending = [
      all.findLast(({ chunk }) => isFinishing(chunk)),
      all.findLast(({ chunk }) => chunk && kit.chatUsageIn(chunk)),
      all.findLast(({ chunk }) => deltasOf(chunk).some(maySignCall)),
      all.at(-1),
    ];
    this.hasOverflowed = true;
    this.held = all.filter((event) => ending.includes(event));
    return all.filter((event) => !ending.includes(event));
  }

  private hold(event: Event): [] {
    this.held.push(event);
    this.heldLength += event.raw.length;
    return [];
  }

  private note(chunk: kit.Fields): void {
    this.usage = kit.chatUsageIn(chunk) ?? this.usage;
    const calls = allCallsIn(chunk);
    if (calls.length === 0) return;
    this.callsChoice ??= choiceWithCalls(chunk);
    this.form.add(chunk, this.callsChoice);
    for (const { id } of calls) if (id) this.callIds.add(id);
  }
}

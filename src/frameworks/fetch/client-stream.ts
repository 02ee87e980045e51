import * as kit from "../../kit.js";
import type { Attempt } from "./attempt.js";
import { allCallsIn, type CheckedCalls, mayHoldCall } from "./calls.js";
import {
  deltasOf,
  eachDelta,
  isFinishing,
  ownHeader,
  unfinished,
  withCalls,
  withoutCalls,
} from "./chunks.js";
import { errorBody, reportedBody } from "./errors.js";
import { END, type Event, isEnd, ownEvent, withChunk } from "./events.js";
import type { Exchange } from "./exchange.js";
import { mayBeSigned, withoutCallSignatures, withReasoning } from "./reasoning.js";
import { withUsage } from "./usage.js";

/** What says which completion a chunk belongs to. */
const HEADER_KEYS = ["id", "object", "created", "model"];

/**
 * Makes one completion of all the attempts, for the client. Each method takes the server's events and gives those to
 * send, which in a good first attempt are the very same.
 */
export class ClientStream {
  /** The first chunk with an id that the client got. */
  private first: kit.Fields | undefined;
  private hasRole = false;
  private hasText = false;
  private reasoningFrom: "none" | "this attempt" | "an earlier attempt" = "none";

  constructor(private readonly exchange: Exchange) {}

  /** Events that pass while their attempt goes on. */
  live(events: readonly Event[], attempt: Attempt): Event[] {
    const { isRetry } = this.exchange;
    return events
      .filter((event) => !((isRetry || this.exchange.hasAddedUsage) && hasOnlyUsage(event)))
      .map((event) =>
        this.sent(isRetry ? changed(event, (chunk) => withUsage(chunk, undefined)) : event, attempt),
      );
  }

  /** What held events say besides their calls and their end. */
  wordsOf(events: readonly Event[], attempt: Attempt): Event[] {
    const wordsIn = (chunk: kit.Fields): kit.Fields =>
      eachDelta(unfinished(withoutCalls(chunk)), (delta) => withoutCallSignatures(delta, attempt.callIds));
    return events
      .filter(({ chunk, isError }) => chunk && !isError && saysSomething(wordsIn(chunk)))
      .map((event) => this.sent(changed(event, wordsIn), attempt));
  }

  /** The held events of a good attempt. With `calls`, those stand in place of the server's deltas. */
  ending(attempt: Attempt, calls: CheckedCalls | undefined): Event[] {
    let events = attempt.release();
    if (calls) events = withOwnCalls(events, attempt.form.hasType ? calls : withoutTypes(calls));
    const { usageAfterRetry, hasAddedUsage } = this.exchange;
    if (hasAddedUsage) events = withUsageAtFinish(events);
    const counted = events.filter(({ chunk }) => chunk && kit.chatUsageIn(chunk));
    // A count that came before the end, in a chunk of its own, has not been passed on.
    const usage = usageAfterRetry ?? (hasAddedUsage && counted.length === 0 ? attempt.usage : undefined);
    if (usage) {
      const places = new Set(counted.length > 0 ? counted : [events.findLast(({ chunk }) => chunk)]);
      events = events.map((event) =>
        places.has(event) ? changed(event, (chunk) => withUsage(chunk, usage)) : event,
      );
    }
    return events.map((event) => this.sent(event, attempt));
  }

  /** The notice as the end of the reply, or as an error if the client could not use a reply. */
  stop(notice: string, attempt: Attempt): Event[] {
    const { takesWords, usageAfterRetry, body } = this.exchange;
    if (!takesWords) return [ownEvent(errorBody(422, notice))];
    const known = HEADER_KEYS.map((key) => [key, this.first?.[key]]).filter(([, value]) => value);
    const header = { ...ownHeader(body), object: "chat.completion.chunk", ...Object.fromEntries(known) };
    const delta = {
      ...(!this.hasRole && { role: "assistant" }),
      content: `${this.hasText ? "\n\n" : ""}${notice}`,
    };
    const usage = usageAfterRetry ?? attempt.usage;
    return [
      ownEvent({ ...header, choices: [{ index: 0, delta, finish_reason: null }] }),
      ownEvent({ ...header, choices: [{ index: 0, delta: {}, finish_reason: "stop" }], usage }),
      END,
    ];
  }

  /** An error of the server's. If that cost the client a call, it must see why, wherever the server put it. */
  error(event: Event, { hasCalls }: Attempt): Event[] {
    const { raw, chunk, data } = event;
    if (!mayHoldCall(raw) && (!hasCalls || chunk?.error)) return [event];
    return [ownEvent(reportedBody(chunk ?? { message: data }))];
  }

  startAgain(): void {
    if (this.reasoningFrom === "this attempt") this.reasoningFrom = "an earlier attempt";
  }

  /** An event as part of the client's one completion. It notes what the client then has. */
  private sent(given: Event, { callIds }: Attempt): Event {
    const event = this.exchange.isRetry ? changed(given, (chunk) => this.continuing(chunk, callIds)) : given;
    if (event.chunk?.id) this.first ??= event.chunk;
    for (const delta of deltasOf(event.chunk)) {
      this.hasRole ||= Boolean(delta.role);
      this.hasText ||= Boolean(delta.content);
      if (this.reasoningFrom === "none" && mayBeSigned(delta)) this.reasoningFrom = "this attempt";
    }
    return event;
  }

  /** A retry's chunk. Some clients join all that they get, so the role is given once. */
  private continuing(chunk: kit.Fields, callIds: ReadonlySet<unknown>): kit.Fields {
    return eachDelta(kit.patched(chunk, { id: this.first?.id ?? chunk.id }), (given) => {
      const delta = this.hasRole ? kit.patched(given, { role: undefined }) : given;
      return this.reasoningFrom === "an earlier attempt" ? withReasoning(delta, {}, callIds) : delta;
    });
  }
}

function changed(event: Event, change: (chunk: kit.Fields) => kit.Fields): Event {
  return event.chunk ? withChunk(event, change(event.chunk)) : event;
}

function saysSomething(chunk: kit.Fields): boolean {
  return deltasOf(chunk).some((delta) => Object.values(delta).some(Boolean));
}

function hasOnlyUsage({ chunk }: Event): boolean {
  return kit.isFields(chunk?.usage) && kit.objectsIn(chunk.choices).length === 0;
}

/** Many clients throw on a chunk without choices, so one that the client did not ask for joins the finishing chunk. */
function withUsageAtFinish(events: readonly Event[]): Event[] {
  const usageChunk = events.findLast(hasOnlyUsage)?.chunk;
  const others = events.filter((event) => !hasOnlyUsage(event));
  const finishing =
    others.findLast(({ chunk }) => isFinishing(chunk)) ?? others.findLast(({ chunk }) => chunk);
  const joined = (chunk: kit.Fields): kit.Fields => ({ ...usageChunk, ...chunk, usage: usageChunk?.usage });
  return others.map((event) => (usageChunk && event === finishing ? changed(event, joined) : event));
}

/** The calls come whole, where the first of them began. Every event stays, for the fields that we do not know. */
function withOwnCalls(events: readonly Event[], calls: CheckedCalls): Event[] {
  const place = events.find(({ chunk }) => chunk && (allCallsIn(chunk).length > 0 || isFinishing(chunk)));
  const own = events.flatMap((event) => {
    if (event !== place) return changed(event, withoutCalls);
    return withCalls(withoutCalls(event.chunk as kit.Fields), calls).map((chunk) => withChunk(event, chunk));
  });
  if (place) return own;
  return [
    ...own.filter((event) => !isEnd(event)),
    ...withCalls({}, calls).map(ownEvent),
    ...own.filter(isEnd),
  ];
}

function withoutTypes(calls: CheckedCalls): CheckedCalls {
  return { ...calls, tool_calls: calls.tool_calls?.map((call) => ({ ...call, type: undefined })) };
}

import * as kit from "../../kit.js";
import { Attempt } from "./attempt.js";
import { allCallsIn, asFirstAnswer, type CheckedCalls, hasUsualShape, mayHoldCall } from "./calls.js";
import { Channel, EventReader } from "./channel.js";
import { asChunk } from "./chunks.js";
import { ClientStream } from "./client-stream.js";
import { errorBody, errorChunk, NOT_CHECKED, reportedBody } from "./errors.js";
import { END, type Event, forAdapter, isComment, isEnd, ownEvent } from "./events.js";
import type { Exchange } from "./exchange.js";
import { type Answer, EVENT_STREAM, OF_THE_BODY, ownResponse, sameBut } from "./response.js";

/** A client may give up on a connection that looks idle. */
const STILL_HOLDING = ": toolgate\n\n";
/** The server's own bytes are decoded as they would be without the gate, but there may be more of them. */
const STALE = OF_THE_BODY.filter((name) => !name.endsWith("encoding"));

/** A stream whose text and reasoning pass at once, and whose calls come when their turn has been checked. */
export function relayed(exchange: Exchange, response: Response): Response {
  const channel = new Channel(exchange.request.signal);
  channel.endAfter(new Relay(exchange, channel).run(response));
  return exchange.isRetry
    ? ownResponse(response, channel.body, EVENT_STREAM)
    : sameBut(response, channel.body, STALE);
}

class Relay {
  private readonly client: ClientStream;
  private attempt = new Attempt();
  /** What ended the attempt, if that was an error which asking again would not mend. */
  private failure: Event | undefined;
  /** What came in one piece goes on in one, before anything else is waited for. */
  private unsent = "";

  constructor(
    private readonly exchange: Exchange,
    private readonly channel: Channel,
  ) {
    this.client = new ClientStream(exchange);
  }

  async run(first: Response): Promise<void> {
    const { exchange, channel } = this;
    let isOver = await this.relay(first);
    while (!isOver) {
      const closer = new kit.JoinedSignal(exchange.request.signal);
      channel.onClose = (reason) => closer.abort(reason);
      try {
        channel.throwIfLeft();
        this.attempt = new Attempt();
        isOver = await this.relay(asStream(await exchange.send(closer.signal)));
      } finally {
        closer.release();
      }
    }
  }

  /** Relays one attempt, and says whether it was the last. */
  private async relay(response: Response): Promise<boolean> {
    const { exchange, channel, client, attempt } = this;
    const events = new EventReader(response, () => this.flush());
    channel.onClose = (reason) => events.close(reason);
    try {
      channel.throwIfLeft();
      const turn = await exchange.readStream(this.chunksOf(events));
      await this.flush();
      channel.throwIfLeft();
      if (this.failure) await this.fail(this.failure, events);
      else if (turn.calls.length === 0 && attempt.form.hasName) await this.fail(unreadable(), events);
      else {
        const decision = await exchange.decide(turn, attempt.usage);
        if (decision.action === "pass") await this.pass(turn, decision.calls, events);
        else this.send(client.wordsOf(attempt.release(), attempt));
        if (decision.action === "stop") this.send(client.stop(decision.notice, attempt));
        if (decision.action === "retry") client.startAgain();
        return decision.action !== "retry";
      }
      return true;
    } finally {
      events.close();
      await this.flush();
    }
  }

  /** Gives each chunk to the adapter, and sends on what may pass. */
  private async *chunksOf(events: EventReader): AsyncGenerator<kit.Fields> {
    const { attempt, client } = this;
    for (let event = await this.next(events); event; event = await this.next(events)) {
      const { chunk, isError } = event;
      const isParseError = isError && kit.parseErrorReason(chunk && reportedBody(chunk)) !== undefined;
      if (!isParseError && !isComment(event)) {
        if (attempt.cannotRead(event) && !isError) this.failure = unreadable();
        else if (isError) this.failure = event;
        if (this.failure) return;
      }
      const passing = attempt.take(event);
      if (passing.length > 0) this.send(client.live(passing, attempt));
      else if (attempt.hasCalls && !isEnd(event)) this.unsent += STILL_HOLDING;
      if (attempt.isFull) this.send(client.wordsOf(attempt.overflow(), attempt));
      if (isEnd(event)) return;
      if (chunk) yield asFirstAnswer(forAdapter(event, chunk), attempt.callsChoice);
      if (isError) return;
    }
  }

  /** If the connection breaks, the client still gets all that holds no call. */
  private async next(events: EventReader): Promise<Event | undefined> {
    try {
      return await events.next();
    } catch (error) {
      this.releaseWords();
      throw error;
    }
  }

  private async pass(
    turn: kit.ProviderTurn<unknown>,
    calls: CheckedCalls,
    events: EventReader,
  ): Promise<void> {
    const { attempt, client } = this;
    const isAsSent = calls.isAsSent && !attempt.hasOverflowed && attempt.form.gives(turn.calls);
    this.send(client.ending(attempt, isAsSent ? undefined : calls));
    await this.passRest(events);
  }

  /** The calls of an attempt that failed were never checked, so the client gets none. */
  private async fail(error: Event, events: EventReader): Promise<void> {
    this.releaseWords();
    this.send(this.client.error(error, this.attempt));
    if (!this.attempt.hasCalls && !this.exchange.isRetry) await this.passRest(events);
  }

  private releaseWords(): void {
    const { attempt, client } = this;
    const held = attempt.release();
    this.send(attempt.hasCalls ? client.wordsOf(held, attempt) : client.live(held, attempt));
  }

  /** Some gateways send the cost after the end marker. No client gets a call from there. */
  private async passRest(events: EventReader): Promise<void> {
    for (let event = await events.next(); event; event = await events.next()) {
      const hasCall = mayHoldCall(event.raw) || allCallsIn(event.chunk ?? {}).length > 0;
      if (!hasCall) this.send([event]);
    }
  }

  private send(events: readonly Event[]): void {
    for (const { raw } of events) this.unsent += raw;
  }

  private flush(): Promise<void> {
    const text = this.unsent;
    this.unsent = "";
    return this.channel.write(text);
  }
}

const unreadable = (): Event => ownEvent(errorBody(502, NOT_CHECKED));

/** A retry's answer as a stream, whatever it came as, since the client's has begun. */
function asStream({ response, text, json }: Answer): Response {
  if (text === undefined) return response;
  let chunk = errorChunk(response.status, text);
  if (response.ok && json && !json.error)
    chunk = hasUsualShape(json) ? asChunk(json) : errorBody(502, NOT_CHECKED);
  else if (kit.parseErrorReason(json)) chunk = { error: json };
  return new Response(ownEvent(chunk).raw + END.raw);
}

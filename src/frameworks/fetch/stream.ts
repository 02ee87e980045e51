import * as kit from "../../kit.js";
import { chat } from "../../openai.js";
import { END_MARKER, type Event, eventsOf } from "./chunks.js";
import type { Exchange, Outcome } from "./exchange.js";
import { withBody } from "./http.js";
import { callsOf, headerFor } from "./whole.js";

/** A stream whose text and reasoning pass at once, and whose calls come when their turn has been checked. */
export async function streamedAnswer(exchange: Exchange): Promise<Response> {
  const closer = new AbortController();
  const signal = AbortSignal.any([closer.signal, exchange.request.signal ?? []].flat());
  const first = await exchange.send(signal);
  if (!first.ok && !kit.parseErrorReason(kit.strictObject(await first.clone().text()))) return first;

  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({
    start: (controller) => signal.addEventListener("abort", () => controller.error(signal.reason)),
  });
  const writer = writable.getWriter();
  // That is how a client's cancel arrives, also while the server is silent.
  writer.closed.catch((reason: unknown) => closer.abort(reason));
  const encoder = new TextEncoder();
  new Relay(exchange, signal, (data) => writer.write(encoder.encode(`data: ${data}\n\n`)))
    .run(first)
    .then(() => writer.close())
    .catch((error: unknown) => closer.abort(error));
  return withBody(first, readable, "text/event-stream");
}

/** What is held back of one attempt, besides its calls. */
interface Ending {
  /** The last choice with a finish reason, without its delta. */
  choice?: kit.Fields;
  usage?: unknown;
  /** The chunk that had only the usage, if that came apart from the finish reason. */
  usageChunk?: kit.Fields;
  hasEndMarker?: boolean;
  hasFailed?: boolean;
}

class Relay {
  private header: kit.Fields | undefined;
  private hasText = false;

  constructor(
    private readonly exchange: Exchange,
    private readonly signal: AbortSignal,
    private readonly write: (data: string) => Promise<void>,
  ) {}

  async run(first: Response): Promise<void> {
    const { exchange, signal } = this;
    const options = { ...exchange.readOptions, signal, gate: exchange.entry.runawayGate(exchange.tools) };
    for (let response = first; ; response = await exchange.send(signal)) {
      const ending: Ending = {};
      const turn = await chat.readStream(this.chunksOf(response, ending), options);
      signal.throwIfAborted();
      if (ending.hasFailed) return;
      exchange.addUsage(ending.usage);
      const outcome = await exchange.decide(turn);
      if (outcome) return this.finish(outcome, ending);
    }
  }

  /** Gives each chunk to the adapter, after the client has taken the part of it that may pass. */
  private async *chunksOf(response: Response, ending: Ending): AsyncGenerator<kit.Fields> {
    for await (const { data, chunk } of eventsOf(response)) {
      ending.hasEndMarker = !chunk;
      if (!chunk) return;
      if (chunk.error && !kit.parseErrorReason(chunk)) {
        ending.hasFailed = true;
        return await this.write(JSON.stringify({ ...chunk, choices: undefined }));
      }
      const live = chunk.error ? undefined : this.livePart({ data, chunk }, ending);
      if (live) await this.write(live);
      if (chunk.error || Array.isArray(chunk.choices)) yield chunk;
      else if (chunk.usage) yield { ...chunk, choices: [] };
    }
  }

  /** The text of a chunk without its calls, its finish reason and its usage, if anything is left. */
  private livePart({ data, chunk = {} }: Event, ending: Ending): string | undefined {
    const { choices, usage, ...header } = chunk;
    if (header.id) this.header ??= header;
    const answers = kit.firstAnswer(choices);
    if (usage) Object.assign(ending, { usage, usageChunk: answers.length === 0 ? header : undefined });
    let isWhole = !usage && !this.exchange.isRetry && answers.length === kit.objectsIn(choices).length;
    const live = answers.flatMap(({ delta, message, ...choice }) => {
      const { tool_calls, function_call, ...rest } = kit.fieldsOf(delta);
      if (choice.finish_reason) ending.choice = choice;
      this.hasText ||= Boolean(rest.content);
      const holdsBack = Boolean(
        tool_calls ?? function_call ?? message ?? (choice.finish_reason || undefined),
      );
      isWhole &&= !holdsBack;
      return holdsBack && !Object.values(rest).some(Boolean)
        ? []
        : [{ ...choice, delta: rest, finish_reason: null }];
    });
    if (isWhole) return data;
    // The client takes the attempts for one completion, so they share the first one's id.
    return live.length > 0 ? JSON.stringify({ ...header, id: this.header?.id, choices: live }) : undefined;
  }

  private async finish(outcome: Outcome, { choice, usageChunk, hasEndMarker }: Ending): Promise<void> {
    const { usage, isRetry } = this.exchange;
    const header: kit.Fields = {
      ...headerFor(this.exchange),
      ...this.header,
      object: "chat.completion.chunk",
    };
    const send = (delta: kit.Fields, more?: kit.Fields, counted?: unknown): Promise<void> =>
      this.write(
        JSON.stringify({
          ...header,
          choices: [{ index: 0, finish_reason: null, ...more, delta }],
          usage: counted,
        }),
      );
    const isStopped = outcome.notice !== undefined;
    if (isStopped)
      await send({ role: "assistant", content: `${this.hasText ? "\n\n" : ""}${outcome.notice}` });
    else {
      const { tool_calls, function_call } = callsOf(outcome.message);
      for (const [index, call] of kit.objectsIn(tool_calls).entries())
        await send({ tool_calls: [{ ...call, index }] });
      if (function_call) await send({ function_call });
    }
    const last = isStopped ? { finish_reason: "stop" } : choice;
    if (last) await send({}, last, usageChunk ? undefined : usage);
    if (usage && (usageChunk || !last))
      await this.write(JSON.stringify({ ...header, ...usageChunk, id: header.id, choices: [], usage }));
    if (hasEndMarker || isStopped || (isRetry && last)) await this.write(END_MARKER);
  }
}

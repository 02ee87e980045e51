// One request to the model, from its history to its turn.
import { untilAborted } from "../../base/until-aborted.js";
import type { Adapter } from "../adapters/adapter.js";
import type { HasTools } from "../adapters/definitions.js";
import { EventSource, type Events } from "../adapters/event-source.js";
import { LiveWords } from "../adapters/live-words.js";
import type { ProviderTurn, ReadOptions } from "../adapters/turn.js";
import { type Fields, fieldsOf, tokenCount } from "../fields.js";
import { JoinedSignal } from "../joined-signal.js";
import { parseErrorReason } from "../server-errors.js";
import { throwIfFailed } from "./failure.js";
import type { RequestFacts, RequestForm, Send, StepsOptions } from "./types.js";

export type AnyTurn = ProviderTurn<unknown, unknown>;

/** An adapter, with the form of its requests. */
export interface Api {
  adapter: Adapter;
  form: RequestForm<never>;
}

/** The options with which to read the response to a request: its cap and its tool choice. */
export function readOptionsOf({ maxOutputTokens, toolChoice }: RequestFacts): ReadOptions {
  return {
    maxOutputTokens: tokenCount(maxOutputTokens),
    toolChoice: toolChoice as ReadOptions["toolChoice"],
  };
}

/** Sends a request and reads its turn. It gives nothing if the signal aborts before a response has come. */
export async function ask(
  api: Api,
  gate: HasTools,
  request: Fields,
  send: Send<never, unknown>,
  last: AnyTurn | undefined,
  options: StepsOptions<never>,
  leaving: AbortSignal,
): Promise<AnyTurn | undefined> {
  const cancel = new JoinedSignal(options.signal, leaving);
  // This one also ends a stream that is lost, which is no cancel.
  const closer = new JoinedSignal(cancel.signal, api.form.factsOf(request).signal);
  try {
    return await exchange(api, gate, request, send, last, { ...options, signal: cancel.signal }, closer);
  } finally {
    closer.release();
    cancel.release();
  }
}

async function exchange(
  { adapter, form }: Api,
  gate: HasTools,
  request: Fields,
  send: Send<never, unknown>,
  last: AnyTurn | undefined,
  options: StepsOptions<never> & { signal: AbortSignal },
  closer: AbortController,
): Promise<AnyTurn | undefined> {
  const facts = form.factsOf(request);
  const reading = { ...options, ...readOptionsOf(facts) };
  const { signal } = options;
  const outgoing = outgoingOf({ adapter, form }, request, closer.signal, last);
  const sendOnce = (one: Fields): unknown => {
    signal.throwIfAborted();
    return send(one as never, closer.signal);
  };

  let response: unknown;
  try {
    const sending = form.send ? form.send(outgoing, sendOnce) : sendOnce(outgoing);
    response = await untilAborted(responseOf(sending, signal, form), signal);
    if (response === undefined) signal.throwIfAborted();
  } catch (error) {
    if (signal.aborted) return undefined;
    if (!parseErrorReason(error)) throw error;
    return adapter.read(error as never, reading);
  }
  const events = eventsIn(response, form);
  if (!events) {
    throwIfFailed(response);
    const turn = adapter.read(response as never, reading);
    await new LiveWords(options, signal).finish(turn);
    return turn;
  }
  return adapter.readStream(events, {
    ...reading,
    // The server keeps no finished copy of a turn that was stopped.
    gate: facts.needsWholeStream || facts.keepsHistory ? undefined : gate,
    onEvent(event) {
      throwIfFailed(event);
      return options.onEvent?.(event);
    },
    onStop() {
      closer.abort();
      options.onStop?.();
    },
  });
}

/** A copy of the request, with its history mended and what its API adds. */
function outgoingOf(
  { adapter, form }: Api,
  request: Fields,
  signal: AbortSignal,
  last: AnyTurn | undefined,
): Fields {
  const outgoing = { ...request };
  const history = request[form.history];
  if (Array.isArray(history) && adapter.mend)
    outgoing[form.history] = adapter.mend(history, {
      serverHeld: Boolean(form.factsOf(request).heldAs),
    }).messages;
  for (const [key, value] of Object.entries(form.additions?.(outgoing, signal, last as never) ?? {}))
    if (value === undefined) delete outgoing[key];
    else outgoing[key] = value;
  return outgoing;
}

function eventsIn(response: unknown, form: RequestForm<never>): Events<never> | undefined {
  const events = form.eventsOf?.(fieldsOf(response)) ?? response;
  const isStream = typeof events === "object" && events !== null && Symbol.asyncIterator in events;
  return isStream || Array.isArray(events) ? (events as Events<never>) : undefined;
}

/** Not every client takes a signal. If its stream arrives after the abort, that is closed unread. */
async function responseOf(sending: unknown, signal: AbortSignal, form: RequestForm<never>): Promise<unknown> {
  const response = await sending;
  const unread = signal.aborted && eventsIn(response, form);
  if (unread) new EventSource("steps", unread, undefined).close();
  return response;
}

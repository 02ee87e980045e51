// Good traffic, generated with fields that no server has, and what an application and a server can see of it.
import fc from "fast-check";
import OpenAI from "openai";
import { withoutOwnComments } from "./wire.js";

const words = fc.string({ unit: fc.constantFrom(...'ab 1é😀"\\\n:{}'), maxLength: 12 });
const unknown = fc.dictionary(
  fc.constantFrom("x_one", "zeta", "7", "x-ray", "çà"),
  fc.oneof(
    words,
    fc.integer(),
    fc.constantFrom(null, true, [], {}, [1, { a: "b" }], { deep: { er: [null] } }),
  ),
  { maxKeys: 2, noNullPrototype: true },
);
const inPieces = (whole, cuts) => {
  const places = [0, ...cuts.map((cut) => cut % (whole.length + 1)).sort((a, b) => a - b), whole.length];
  return places.slice(1).map((end, at) => whole.slice(places[at], end));
};
const cuts = fc.array(fc.nat(5000), { maxLength: 8 });

const turn = fc.record({
  thoughts: fc.array(words, { maxLength: 2 }),
  text: fc.array(words, { maxLength: 3 }),
  calls: fc.array(fc.record({ note: fc.stringMatching(/^[a-zé😀 ]{0,12}$/u), indent: fc.nat(1), cuts }), {
    maxLength: 3,
  }),
  usageOn: fc.constantFrom("its own chunk", "the finishing chunk", "every chunk", "none"),
  /** Each object that is written takes the next of these. */
  extras: fc.array(unknown, { minLength: 1, maxLength: 7 }),
});

/** An exchange in which every call is good. Anything else may go wrong. */
export const goodExchanges = fc.record({
  turn,
  stream: fc.constantFrom(true, true, false),
  indent: fc.nat(1),
  lineEnd: fc.constantFrom("\n", "\n", "\r\n"),
  space: fc.constantFrom(" ", ""),
  comments: fc.array(fc.nat(20), { maxLength: 3 }),
  afterEnd: fc.constantFrom("[DONE]", "[DONE]", "nothing", "a cost"),
  label: fc.constantFrom("true", "true", "true", "application/json"),
  cuts,
  trouble: fc.oneof(
    { weight: 3, arbitrary: fc.constant({ kind: "none" }) },
    fc.record({
      kind: fc.constantFrom("status", "error event", "reset", "abort"),
      status: fc.constantFrom(400, 401, 429, 503),
    }),
  ),
});

const USAGE = { prompt_tokens: 9, completion_tokens: 4, total_tokens: 13 };
const NOTE = { type: "object", properties: { note: { type: "string" } }, required: ["note"] };

function extrasOf({ extras }) {
  let next = 0;
  return () => extras[next++ % extras.length];
}

export function requestOf({ turn, stream }) {
  const more = extrasOf(turn);
  return {
    ...more(),
    model: "m",
    messages: [{ ...more(), role: "user", content: "go" }],
    tools: [{ ...more(), type: "function", function: { ...more(), name: "jot", parameters: NOTE } }],
    ...(stream && { stream, stream_options: { ...more(), include_usage: true } }),
  };
}

const inputOf = ({ note, indent }) => JSON.stringify({ note }, null, indent);

function completionOf({ turn }) {
  const more = extrasOf(turn);
  const tool_calls = turn.calls.map((call, index) => ({
    ...more(),
    id: `call_${index}`,
    type: "function",
    function: { ...more(), name: "jot", arguments: inputOf(call) },
  }));
  const message = {
    ...more(),
    role: "assistant",
    content: turn.text.join(""),
    reasoning: turn.thoughts.join(""),
    tool_calls,
  };
  const choice = {
    ...more(),
    index: 0,
    message,
    finish_reason: tool_calls.length > 0 ? "tool_calls" : "stop",
  };
  return { ...more(), id: "1", choices: [choice], usage: { ...more(), ...USAGE } };
}

/** The chunks before the first call, and the rest. */
function chunksOf({ turn }) {
  const more = extrasOf(turn);
  const usageIf = (place) => turn.usageOn === place && { usage: { ...more(), ...USAGE } };
  const chunk = (delta, finish_reason = null) => ({
    ...more(),
    id: "1",
    choices: [{ ...more(), index: 0, delta: { ...more(), ...delta }, finish_reason }],
    ...usageIf("every chunk"),
  });
  const calls = turn.calls.flatMap((call, index) =>
    inPieces([...inputOf(call)], call.cuts).map((piece, at) => {
      const start = at === 0 && { id: `call_${index}`, type: "function" };
      const body = { ...more(), ...(start && { name: "jot" }), arguments: piece.join("") };
      return chunk({ tool_calls: [{ ...more(), index, ...start, function: body }] });
    }),
  );
  const counted = usageIf("its own chunk");
  return [
    [
      chunk({ role: "assistant" }),
      ...turn.thoughts.map((reasoning) => chunk({ reasoning })),
      ...turn.text.map((content) => chunk({ content })),
    ],
    [
      ...calls,
      { ...chunk({}, calls.length > 0 ? "tool_calls" : "stop"), ...usageIf("the finishing chunk") },
      ...(counted ? [{ ...more(), id: "1", choices: [], ...counted }] : []),
    ],
  ];
}

/** A stream breaks before its calls, since the gate keeps back those that it could not check. */
function streamText(exchange) {
  const { trouble, afterEnd, lineEnd, space, comments, indent } = exchange;
  const [before, rest] = chunksOf(exchange).map((chunks) =>
    chunks.map((chunk) => JSON.stringify(chunk, null, indent)),
  );
  const end = { "[DONE]": ["[DONE]"], nothing: [], "a cost": ["[DONE]", '{"choices":[],"cost":"0.1"}'] }[
    afterEnd
  ];
  const ending =
    { none: [...rest, ...end], "error event": ['{"error":{"message":"Busy.","x":1}}', ...end] }[
      trouble.kind
    ] ?? [];
  const lines = [...before, ...ending].flatMap((data, at) => [
    ...(comments.includes(at) && at <= before.length ? [": ping", ""] : []),
    ...data.split("\n").map((line) => `data:${space}${line}`),
    "",
  ]);
  return lines.map((line) => line + lineEnd).join("");
}

/** What the server says, as `startWire` takes it. */
export function answerOf(exchange) {
  const { trouble, stream, label, indent, turn } = exchange;
  const isError = trouble.kind === "status" || (trouble.kind === "error event" && !stream);
  const whole = isError
    ? { ...turn.extras[0], error: { message: "No.", ...turn.extras.at(-1) } }
    : completionOf(exchange);
  let text = stream && !isError ? streamText(exchange) : JSON.stringify(whole, null, indent);
  const ending = { reset: "reset", abort: "hang" }[trouble.kind];
  if (ending && !stream) text = text.slice(0, 20);
  const type =
    stream && !isError && label === "true" ? "text/event-stream; charset=utf-8" : "application/json";
  return {
    status: trouble.kind === "status" ? trouble.status : 200,
    headers: { "content-type": type, "x-request-id": "7" },
    pieces: inPieces(Buffer.from(text), exchange.cuts).filter((piece) => piece.length > 0),
    ending,
  };
}

const described = ({ name, message, status, error }) => ({ name, message, status, error });

/** Aborts once the application has all that the server will say. A whole body gives no sign of that, so it gets a moment. */
function aborter({ trouble, stream }) {
  const person = new AbortController();
  if (trouble.kind === "abort" && !stream) setTimeout(() => person.abort(), 40);
  return { signal: person.signal, abortIf: (isDue) => trouble.kind === "abort" && isDue && person.abort() };
}

/** What an application sees that reads the bytes itself. */
export async function seenByFetch(exchange, url, send) {
  const { signal, abortIf } = aborter(exchange);
  const length = Buffer.concat(answerOf(exchange).pieces).length;
  const body = JSON.stringify(requestOf(exchange), null, exchange.indent);
  const headers = { authorization: "Bearer dummy", "Idempotency-Key": "1" };
  const [seen, pieces] = [{}, []];
  try {
    const response = await send(`${url}/chat/completions?a=1`, { method: "POST", headers, body, signal });
    const { status, statusText, redirected, type } = response;
    Object.assign(seen, {
      status,
      statusText,
      redirected,
      type,
      url: response.url,
      headers: Object.fromEntries(response.headers),
    });
    for await (const piece of response.body) {
      pieces.push(piece);
      abortIf(exchange.stream && Buffer.concat(pieces).length === length);
    }
  } catch (error) {
    // How much of a body arrives before its failure is a matter of timing, also without the gate.
    return { error: described(error) };
  }
  return { ...seen, text: withoutOwnComments(Buffer.concat(pieces).toString()) };
}

/** What an application sees through the OpenAI SDK. */
export async function seenBySdk(exchange, baseURL, fetch) {
  const { signal, abortIf } = aborter(exchange);
  const client = new OpenAI({ baseURL, apiKey: "dummy", maxRetries: 0, logLevel: "off", fetch });
  const chunks = [];
  try {
    const answer = await client.chat.completions.create(requestOf(exchange), { signal });
    if (!exchange.stream) return { answer, id: answer._request_id };
    for await (const chunk of answer) abortIf(chunks.push(chunk) === chunksOf(exchange)[0].length);
    return { chunks };
  } catch (error) {
    if (exchange.trouble.kind === "abort") return { isAborted: /abort/i.test(error.message) };
    return { error: described(error), chunks: exchange.trouble.kind === "reset" ? undefined : chunks };
  }
}

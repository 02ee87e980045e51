// A server on loopback that says exact bytes and records exact requests, and the parts of a Chat exchange.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { gateFetch } from "toolgate/fetch";
import { onTestFinished } from "vitest";

/**
 * `answer(request, index)` gives `{ status?, headers?, pieces, ending? }`, where `ending` is "reset" or "hang".
 * It runs until `close` is called.
 */
export async function startWire(answer) {
  const requests = [];
  const closed = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    closed.push(once(response, "close"));
    const seen = { method, url, headers, body: await text(request) };
    const said = await answer(seen, requests.push(seen) - 1);
    response.sendDate = false;
    response.writeHead(said.status ?? 200, said.headers).flushHeaders();
    for await (const piece of said.pieces ?? []) {
      if (response.destroyed) break;
      await new Promise((resolve) => response.write(piece, resolve));
      await setImmediate();
    }
    // The client first gets all that was written.
    if (said.ending === "reset") response.socket?.end();
    else if (said.ending !== "hang") response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, closed, close };
}

/** A server for the length of a test. It gives these answers in turn, and then the last again. */
export async function wire(...answers) {
  const server = await startWire((request, index) => {
    const answer = answers[index] ?? answers.at(-1);
    return typeof answer === "function" ? answer(JSON.parse(request.body), index) : answer;
  });
  onTestFinished(server.close);
  return { ...server, bodies: () => server.requests.map(({ body }) => JSON.parse(body)) };
}

export const RUN = {
  type: "function",
  function: {
    name: "run",
    parameters: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
  },
};
export const REQUEST = { model: "m", messages: [{ role: "user", content: "go" }], tools: [RUN] };
export const STREAMED = { ...REQUEST, stream: true, stream_options: { include_usage: true } };
export const [GOOD, SLOPPY, CUT] = ['{"command":"ls"}', '{"command":"ls",}', '{"command":"rm -rf /sr'];

const HEADER = { id: "first", created: 1, model: "m" };
export const callOf = (text, more?) => ({
  id: "call_1",
  type: "function",
  function: { name: "run", arguments: text },
  ...more,
});
export const usageOf = (prompt_tokens, completion_tokens) => ({
  prompt_tokens,
  completion_tokens,
  total_tokens: prompt_tokens + completion_tokens,
});
export const chunkOf = (delta, finish_reason = null, more?) => ({
  ...HEADER,
  object: "chat.completion.chunk",
  choices: [{ index: 0, delta, finish_reason }],
  ...more,
});
export const calling = (text, more?) =>
  chunkOf({ role: "assistant", tool_calls: [{ index: 0, ...callOf(text, more) }] });
export const growing = (text) => chunkOf({ tool_calls: [{ index: 0, function: { arguments: text } }] });
export const FINISH = chunkOf({}, "tool_calls");
export const completionOf = (message, more?) => ({
  ...HEADER,
  object: "chat.completion",
  choices: [
    { index: 0, message: { role: "assistant", content: null, ...message }, finish_reason: "tool_calls" },
  ],
  ...more,
});

export const eventText = (chunk) =>
  typeof chunk === "string" ? chunk : `data: ${JSON.stringify(chunk)}\n\n`;
export const DONE = "data: [DONE]\n\n";
export const streamOf = (...chunks) => ({
  headers: { "content-type": "text/event-stream" },
  pieces: chunks.map(eventText),
});
export const jsonOf = (value, status = 200) => ({
  status,
  headers: { "content-type": "application/json" },
  pieces: [typeof value === "string" ? value : JSON.stringify(value)],
});
/** One call, in the form that the request asks for. */
export const saying =
  (text, usage = usageOf(10, 5)) =>
  (request) =>
    request.stream
      ? streamOf(calling(text), FINISH, chunkOf({}, null, { choices: [], usage }), DONE)
      : jsonOf(completionOf({ tool_calls: [callOf(text)] }, { usage }));

export const post = ({ url }, body, init = {}, send = gateFetch()) =>
  send(`${url}/chat/completions`, {
    method: "POST",
    body: typeof body === "string" ? body : JSON.stringify(body),
    ...init,
  });
export const withoutOwnComments = (text) => text.replaceAll(": toolgate\n\n", "");
export const chunksIn = (text) =>
  Array.from(text.matchAll(/^data: (\{.*)/gm), ([, data]) => JSON.parse(data));

// Both ends of a proxy, without a client's conveniences: no redirect is followed, and no body is unpacked.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A server for the length of a test. `answer(response, request, index)` is called when the whole request has come. */
export async function serverThat(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const seen = { method, url, headers, body: await buffer(incoming), closed: once(response, "close") };
    await answer(response, seen, requests.push(seen) - 1);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Starts a request. `path` is its target, exactly as it is sent. */
export function open(url, { path = "/v1/chat/completions", method = "POST", ...options } = {}) {
  return request(url, { path, method, agent: false, ...options }).on("error", () => {});
}

export async function send(url, { body, ...options } = {}) {
  const [response] = await once(open(url, options).end(body), "response");
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}

const parameters = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };

export const chatRequest = (more = {}) =>
  JSON.stringify({
    model: "small",
    messages: [{ role: "user", content: "Go." }],
    tools: [{ type: "function", function: { name: "remove", parameters } }],
    ...more,
  });

export const callOf = (text, name = "remove") => ({
  id: "c1",
  type: "function",
  function: { name, arguments: text },
});

export const completion = (text, name?) =>
  JSON.stringify({
    choices: [
      {
        index: 0,
        message: { role: "assistant", tool_calls: [callOf(text, name)] },
        finish_reason: "tool_calls",
      },
    ],
  });

export const event = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ id: "1", choices: [{ index: 0, delta, finish_reason }] })}\n\n`;

export const callEvents = (text) =>
  `${event({ tool_calls: [{ index: 0, ...callOf(text) }] })}${event({}, "tool_calls")}data: [DONE]\n\n`;

export const JSON_TYPE = { "content-type": "application/json" };
export const STREAM_TYPE = { "content-type": "text/event-stream" };
export const [GOOD, SLOPPY, CUT] = ['{"path":"/srv/cache/x"}', '{"path":"/srv/cache/x",}', '{"path":"/srv'];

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

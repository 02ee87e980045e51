import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { onTestFinished } from "vitest";

/**
 * A server on loopback for the length of a test. `answer(body, index, path)` gives `{ type, chunks, ending? }`, where
 * `ending` is "reset" or "hang". What it throws becomes a 400, as a provider's own checks would.
 * `closed` has a promise for the end of each response, which for one that hangs is the client's doing.
 */
export async function loopback(answer) {
  const requests = [];
  const closed = [];
  const server = createServer(async (request, response) => {
    const body = request.method === "GET" ? {} : await json(request);
    requests.push(body);
    closed.push(once(response, "close"));
    try {
      const { type, chunks, ending, status = 200 } = await answer(body, requests.length - 1, request.url);
      response.writeHead(status, { "content-type": type });
      for (const chunk of chunks) {
        if (response.destroyed) break;
        await new Promise((resolve) => response.write(chunk, resolve));
        await setImmediate();
      }
      if (ending === "reset") response.destroy();
      else if (ending !== "hang") response.end();
    } catch (error) {
      response.writeHead(400, { "content-type": "application/json" });
      response.end(JSON.stringify({ message: error.message, error: { message: error.message } }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests, closed };
}

export const jsonBody = (value) => ({ type: "application/json", chunks: [JSON.stringify(value)] });

export const serverSentEvents = (events, nameOf = () => undefined) => ({
  type: "text/event-stream",
  chunks: events.map((event) => {
    const data = typeof event === "string" ? event : JSON.stringify(event);
    return `${nameOf(event) ? `event: ${nameOf(event)}\n` : ""}data: ${data}\n\n`;
  }),
});

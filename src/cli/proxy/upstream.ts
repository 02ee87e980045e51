// The way to the model server. Node's fetch will not do: it gives up after five minutes, adds headers and bars some ports.
import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import type { GateFetchOptions } from "../../fetch.js";
import { chatAnswerOf, responseOf } from "./bodies.js";
import { acceptOnlyKnownEncodings } from "./compression.js";
import { endToEnd } from "./headers.js";

/** Whether the gate may have to read a request and its answer. The bodies of all others pass as they are. */
export function isChatRequest(method: string | undefined, path: string): boolean {
  return method === "POST" && /\/chat\/completions\/?(?:[?#]|$)/.test(path);
}

/** A `fetch` that reaches one server and no other. It has no time limit, and follows no redirect. */
export function fetchFrom(server: URL): NonNullable<GateFetchOptions["fetch"]> {
  const isSecure = server.protocol === "https:";
  // llama.cpp closes a connection after a stream without saying so, and a retry on it would fail. Only TLS is worth keeping.
  const agent = isSecure ? new https.Agent({ keepAlive: true }) : new http.Agent();

  return async (url, { method, headers: given, body, signal } = {}) => {
    // The path is never parsed as a URL, so that one such as `//elsewhere` cannot change the host.
    const path = `${url}`.slice(server.origin.length);
    const isChat = isChatRequest(method, path);
    const headers = new Headers(given);
    if (isChat) acceptOnlyKnownEncodings(headers);
    const bytes = body instanceof Uint8Array ? body : new Uint8Array(await new Response(body).arrayBuffer());
    if (bytes.length > 0 || headers.has("content-length")) headers.set("content-length", `${bytes.length}`);

    const options = {
      agent,
      method,
      path,
      headers: Object.fromEntries(headers),
      signal: signal ?? undefined,
    };
    const request = (isSecure ? https : http).request(server, options);
    // Once the response has begun, its body reports any error.
    request.on("error", () => {}).end(bytes);
    request.on("upgrade", (_, socket) => {
      socket.destroy();
      request.emit("error", new Error("it switched to another protocol"));
    });
    const [message] = (await once(request, "response")) as [IncomingMessage];
    try {
      const init = {
        status: message.statusCode,
        statusText: message.statusMessage,
        headers: endToEnd(message),
      };
      return isChat ? chatAnswerOf(message, init) : responseOf(message, init);
    } catch (error) {
      message.destroy();
      throw error;
    }
  };
}

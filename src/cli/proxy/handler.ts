// Answers one request of a client's.
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { NodeRequest, sendNodeResponse } from "srvx/node";
import { gateFetch } from "../../fetch.js";
import { bodyOf, faultOfBody, MOST_BYTES } from "./bodies.js";
import { reasonOf } from "./failures.js";
import { endToEnd } from "./headers.js";
import type { Journal } from "./journal.js";
import { isLoopback } from "./loopback.js";
import type { ProxyOptions } from "./options.js";
import { fetchFrom, isChatRequest } from "./upstream.js";

/** @param isPrivate The proxy listens on loopback, so only programs on this machine are meant to reach it. */
export function handlerFor(
  { server, isObserving, gateOptions }: ProxyOptions,
  isPrivate: boolean,
  journal: Journal,
): RequestListener {
  const send = fetchFrom(server);
  /** The signals of the requests that the gate has sent on. */
  const forwarded = new WeakSet<AbortSignal>();
  const gated = gateFetch({
    ...gateOptions,
    mode: isObserving ? "observe" : "enforce",
    fetch: (url, init) => {
      if (init?.signal) forwarded.add(init.signal);
      return send(url, init);
    },
    onRound: (round, { model }) => journal.round(round, model),
    onInvalidTool: (name) => journal.brokenSchema(name),
  });

  /** An error in OpenAI's form, which every client shows. */
  function failure(status: number, message: string): Response {
    journal.failure(status, message);
    const type = status < 500 ? "invalid_request_error" : "server_error";
    return Response.json({ error: { message: `toolgate: ${message}`, type, code: "toolgate" } }, { status });
  }

  async function answer(req: IncomingMessage, res: ServerResponse): Promise<Response | undefined> {
    const request = new NodeRequest({ req, res, maxRequestBodySize: MOST_BYTES });
    const { method, signal } = request;
    // A web page can point its own name at 127.0.0.1. The server checks for that, but sees only the proxy's Host.
    if (isPrivate && !namesLoopback(req.headers.host))
      return failure(
        403,
        "the Host header must be localhost or 127.0.0.1. To serve other names, use --host 0.0.0.0.",
      );
    const path = pathOf(req.url ?? "/");
    if (!path) return failure(400, "the request's target is not a path.");
    const isChat = isChatRequest(method, path);
    const headers = endToEnd(req);

    let body: BodyInit | undefined;
    try {
      body = await bodyOf(request, headers, isChat);
    } catch (error) {
      return signal.aborted ? undefined : failure(...faultOfBody(error));
    }
    try {
      const response = await gated(server.origin + path, { method, headers, body, signal });
      // The gate turned it down. A server's own errors are not printed, since they may quote a key or arguments.
      if (!forwarded.has(signal)) journal.failure(response.status, await messageOf(response));
      return keptOnProxy(response, path, isChat && !isObserving);
    } catch (error) {
      return signal.aborted
        ? undefined
        : failure(502, `the request to ${server.origin} failed: ${reasonOf(error)}`);
    }
  }

  /** A client follows a redirect by itself, and that must not take it round the gate. */
  function keptOnProxy(response: Response, path: string, isGated: boolean): Response {
    const { status, headers } = response;
    const location = headers.get("location") ?? "";
    if (status < 300 || status > 399 || !location || !URL.canParse(location, server.origin)) return response;
    const { origin, pathname, search } = new URL(location, server.origin + path);
    const isOwn = origin === server.origin && !pathname.startsWith("//");
    // After any other status, the client fetches the answer without sending its tools.
    if (isGated && !(isOwn && (status === 307 || status === 308))) {
      response.body?.cancel().catch(() => {});
      return failure(
        502,
        `${server.origin} redirects to ${origin}, where calls would go unchecked. Start the proxy with the URL that it redirects to.`,
      );
    }
    if (isOwn) headers.set("location", pathname + search);
    return response;
  }

  return async (req, res) => {
    try {
      const response = await answer(req, res);
      if (!response) return;
      // A client that is still sending may not read our answer until it has finished.
      req.resume();
      const sent = sendNodeResponse(res, response);
      // A model may think for minutes between the headers and the first event.
      if (!res.writableEnded) res.flushHeaders();
      await sent;
      if (res.errored) journal.brokenAnswer(server.origin, reasonOf(res.errored));
    } catch {
      res.destroy();
    }
  };
}

/** The words of one of the gate's errors, which has Ollama's form on Ollama's own API. */
async function messageOf(response: Response): Promise<string> {
  const { error } = (await response.clone().json()) as { error: string | { message: string } };
  return (typeof error === "string" ? error : error.message).replace("toolgate: ", "");
}

function namesLoopback(host: string | undefined): boolean {
  const url = `http://${host ?? "localhost"}`;
  return URL.canParse(url) && isLoopback(new URL(url).hostname);
}

/** The path and query of a request's target. A whole URL is allowed there, and its host is ignored. */
function pathOf(target: string): string | undefined {
  if (target.startsWith("/")) return target;
  const url = URL.canParse(target) ? new URL(target) : undefined;
  return url?.pathname.startsWith("/") ? url.pathname + url.search : undefined;
}

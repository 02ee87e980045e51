// Looking into a response, in such a way that the client can still read it as it came.
import * as kit from "../../kit.js";

/** The headers that describe one particular body. */
export const OF_THE_BODY = [
  ...["content-length", "content-encoding", "transfer-encoding"],
  ...["content-md5", "content-digest", "digest", "etag"],
];
export const EVENT_STREAM = "text/event-stream";

/** A server's answer to one attempt. */
export interface Answer {
  response: Response;
  /** The whole body. A stream of events has none, and is still unread. */
  text?: string;
  /** What the whole body parses to, if it is an object. */
  json?: kit.Fields | undefined;
}

export async function answerOf(received: Response, wantsStream: boolean): Promise<Answer> {
  if (!received.body) return { response: received, text: "" };
  let { body } = received;
  if (wantsStream && received.ok) {
    if (received.headers.get("content-type")?.includes(EVENT_STREAM)) return { response: received };
    // Servers label events as JSON, and also answer with JSON where events were asked for.
    const [start, rest] = body.tee();
    body = rest;
    if (!(await startsAsJson(start))) return { response: sameBut(received, body) };
  }
  try {
    const bytes = await new Response(body).arrayBuffer();
    const text = new TextDecoder().decode(bytes);
    return { response: sameBut(received, bytes), text, json: kit.strictObject(text) };
  } catch (error) {
    // To a client, a body that fails is not the same as a request that fails: it would send that again.
    return {
      response: sameBut(received, new ReadableStream({ start: (own) => own.error(error) })),
      text: "",
    };
  }
}

async function startsAsJson(body: ReadableStream<Uint8Array>): Promise<boolean> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const [first] = decoder.decode(read.value, { stream: true }).trimStart();
      if (first) return first === "{" || first === "[";
    }
  } catch {
    // The other reader of this body meets the same error.
  } finally {
    reader.cancel().catch(() => {});
  }
  return false;
}

/** The response with another body, and without the headers that this makes untrue. */
export function sameBut(response: Response, body: BodyInit, stale: readonly string[] = []): Response {
  const { status, statusText, url, redirected, type } = response;
  const headers = new Headers(response.headers);
  for (const name of stale) headers.delete(name);
  // No constructor takes these three.
  return Object.defineProperties(new Response(body, { status, statusText, headers }), {
    url: { value: url },
    redirected: { value: redirected },
    type: { value: type },
  });
}

/** A response with a body of the gate's making. If the server's was an error, this one is not. */
export function ownResponse(response: Response, body: BodyInit, type: string): Response {
  const own = sameBut(
    response.ok ? response : new Response(null, { headers: response.headers }),
    body,
    OF_THE_BODY,
  );
  if (!response.headers.get("content-type")?.startsWith(type)) own.headers.set("content-type", type);
  return own;
}

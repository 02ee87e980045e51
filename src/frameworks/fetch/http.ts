import * as kit from "../../kit.js";

/** The type of the global `fetch`. */
export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** A client's request, whichever way it was written. */
export interface InterceptedRequest {
  path: string;
  /** None unless it is a JSON object. */
  body: kit.Fields | undefined;
  isCompressed: boolean;
  signal: AbortSignal | undefined;
  /** Sends it as it came. */
  pass(signal?: AbortSignal): Promise<Response>;
  /** Sends it with another body. */
  sendWith(body: object, signal: AbortSignal | undefined): Promise<Response>;
}

/** The headers that describe one particular body. */
const OF_THE_BODY = [
  "content-length",
  "content-encoding",
  "transfer-encoding",
  "content-md5",
  "content-digest",
  "etag",
  "idempotency-key",
];

export async function interceptedRequest(
  send: Fetch,
  input: string | URL | Request,
  given?: RequestInit,
): Promise<InterceptedRequest> {
  const request = typeof input === "string" || input instanceof URL ? undefined : input;
  const headers = new Headers(given?.headers ?? request?.headers);
  let init = given;
  let text = "";
  // An upload is no JSON, and may be too large to hold.
  const isUpload = given?.body instanceof FormData || headers.get("content-type")?.startsWith("multipart/");
  if (typeof given?.body === "string") text = given.body;
  else if (given?.body && !isUpload) {
    // A stream can be read only once, so what is passed on is a copy.
    const body = await new Response(given.body).blob();
    [init, text] = [{ ...given, body }, await body.text()];
  } else if (request && !isUpload) text = await request.clone().text();

  return {
    path: `${request?.url ?? input}`.split(/[?#]/, 1)[0] as string,
    body: kit.strictObject(text),
    isCompressed: headers.has("content-encoding"),
    signal: given?.signal ?? request?.signal,
    pass: (signal) => send(input, signal ? { ...init, signal } : init),
    sendWith: (body, signal) =>
      send(input, { ...init, headers: forAnotherBody(headers), body: JSON.stringify(body), signal }),
  };
}

function forAnotherBody(headers: Headers): Headers {
  const copy = new Headers(headers);
  for (const name of OF_THE_BODY) copy.delete(name);
  return copy;
}

/** A response with a body of the gate's making. If the server's was an error, this one is not. */
export function withBody(
  { ok, status, statusText, headers }: Response,
  body: BodyInit,
  type: string,
): Response {
  const own = forAnotherBody(headers);
  if (!own.get("content-type")?.startsWith(type)) own.set("content-type", type);
  return new Response(body, { ...(ok && { status, statusText }), headers: own });
}

/** An error in OpenAI's form, which every client shows. */
export function errorBody(message: string): kit.Fields {
  return { error: { message: `toolgate: ${message}`, type: "invalid_request_error", code: "toolgate" } };
}

export function errorResponse(status: number, message: string): Response {
  return Response.json(errorBody(message), { status });
}

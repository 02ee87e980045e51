// A client's request, whichever way it was written, and how to send it on.
import * as kit from "../../kit.js";
import { editedJson } from "./json-edit.js";
import { OF_THE_BODY } from "./response.js";
import { isModelPath } from "./scope.js";

/** The type of the global `fetch`. */
export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

export class InterceptedRequest {
  /** The URL without its query. */
  readonly path: string;
  readonly headers: Headers;
  readonly signal: AbortSignal | undefined;
  /** The body, or `""` if there is none or it is not worth reading. */
  text = "";
  /** None unless the body is a JSON object. */
  body: kit.Fields | undefined;
  private readonly request: Request | undefined;
  private wasSent = false;

  constructor(
    private readonly fetch: Fetch,
    private input: string | URL | Request,
    private init: RequestInit | undefined,
  ) {
    this.request = typeof input === "string" || input instanceof URL ? undefined : input;
    this.path = `${this.request?.url ?? input}`.split(/[?#]/, 1)[0] as string;
    this.headers = new Headers(init?.headers ?? this.request?.headers);
    this.signal = init?.signal ?? this.request?.signal;
  }

  /** Reads the body, unless it is an upload, which may be too large to hold. */
  async read(): Promise<void> {
    const given = this.init?.body ?? this.request?.body;
    const isJson = this.headers.get("content-type")?.startsWith("application/json");
    if (typeof given === "string") this.text = given;
    else if (given && (isJson || isModelPath(this.path))) {
      const bytes = await new Response(given).arrayBuffer();
      this.text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
      // A stream can be read only once.
      if (given instanceof ReadableStream || Symbol.asyncIterator in given)
        [this.input, this.init] = this.with({ body: bytes });
    }
    // This also trims a byte order mark.
    this.body = kit.strictObject(this.text.trim());
  }

  /** Whether a signature covers the body, so that the server would reject any other. */
  get isSigned(): boolean {
    const { headers } = this;
    const covered = headers.get("signature-input");
    if (covered) return covered.includes("digest");
    if (headers.get("x-amz-content-sha256") === "UNSIGNED-PAYLOAD") return false;
    const [scheme = ""] = (headers.get("authorization") ?? "").split(" ", 1);
    let names = scheme;
    headers.forEach((_, name) => {
      names += ` ${name}`;
    });
    return /signature|hmac|aws4/i.test(names);
  }

  /** Sends it with this body, which keeps the bytes of the client's own wherever it has not changed. */
  send(body = this.body, signal = this.signal): Promise<Response> {
    const isRepeat = this.wasSent;
    this.wasSent = true;
    const { fetch } = this;
    const [input, init] = body === this.body ? [this.input, this.init] : this.withBody(body, isRepeat);
    return fetch(input, signal === this.signal ? init : { ...init, signal });
  }

  private withBody(body: unknown, isRepeat: boolean): Parameters<Fetch> {
    const text = editedJson(this.text, this.body, body);
    const stale = isRepeat ? [...OF_THE_BODY, "idempotency-key"] : OF_THE_BODY;
    const headers = this.init?.headers ?? this.request?.headers;
    return this.with({
      body: typeof this.init?.body === "string" ? text : new TextEncoder().encode(text),
      ...(headers && { headers: without(headers, stale) }),
    });
  }

  /** Each change goes where the client had put that part, since the next `fetch` may look only there. */
  private with(changes: RequestInit): Parameters<Fetch> {
    const { request, init } = this;
    if (!request || init?.body) return [this.input, { ...init, ...changes }];
    return [
      new Request(request, changes),
      init?.headers ? { ...init, headers: changes.headers ?? init.headers } : init,
    ];
  }
}

/** The headers keep their form, since a `Headers` is empty to code that spreads it. */
function without(headers: HeadersInit, names: readonly string[]): HeadersInit {
  const isKept = ([name]: [string, string]): boolean => !names.includes(name.toLowerCase());
  if (Array.isArray(headers)) return headers.filter(isKept);
  if (!(Symbol.iterator in headers)) return Object.fromEntries(Object.entries(headers).filter(isKept));
  const copy = new Headers(headers);
  for (const name of names) copy.delete(name);
  return copy;
}

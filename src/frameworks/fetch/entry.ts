import * as kit from "../../kit.js";
import { chat } from "../../openai.js";
import { markGated } from "../shared/gated-fetch.js";
import { END_MARKER, eventParser } from "./chunks.js";
import { Exchange } from "./exchange.js";
import { errorResponse, type Fetch, interceptedRequest, withBody } from "./http.js";
import { streamedAnswer } from "./stream.js";
import { toolsOf } from "./tools.js";
import { wholeAnswer } from "./whole.js";

/** Options of `gateFetch`. */
export interface GateFetchOptions extends kit.FrameworkOptions {
  /** The function that sends each request. Default: the global `fetch`, as it is when `gateFetch` is called. */
  fetch?: Fetch | undefined;
}

const CHAT_PATH = /\/chat\/completions\/?$/;
/** These take tools, and give only a count. */
const COUNTING_PATH = /(?:count_tokens|input_tokens|countTokens)$/;

/**
 * Gives a `fetch` that checks the tool calls in Chat Completions responses, for any client or framework that takes one.
 * The client gets only calls that may run. After a failed round, the model is asked again inside the same fetch.
 *
 * @example
 * const client = new OpenAI({ fetch: gateFetch() });
 */
export function gateFetch({ fetch: send = globalThis.fetch, ...options }: GateFetchOptions = {}): Fetch {
  if (typeof send !== "function") throw new TypeError('toolgate: the option "fetch" must be a function.');
  if (options.siblings === "run")
    throw new TypeError(
      'toolgate: gateFetch cannot take siblings: "run", since the client never sees a failed round.',
    );
  const entry = new kit.Entry(options);
  const schemas = new kit.SchemaCache();

  const gated: Fetch = async (input, init) => {
    const request = await interceptedRequest(send, input, init);
    const { path, body } = request;
    const isUnreadable = !body && CHAT_PATH.test(path) && request.isCompressed;
    if (!isUnreadable && (!body || !hasTools(body) || COUNTING_PATH.test(path))) return request.pass();

    const obstacle = obstacleIn(path, body);
    if (obstacle || !body) return entry.isObserving ? request.pass() : errorResponse(400, `${obstacle}`);
    const exchange = new Exchange(request, body, toolsOf(body, schemas), entry);
    if (entry.isObserving) return observed(await request.pass(), exchange);
    return body.stream ? streamedAnswer(exchange) : wholeAnswer(exchange);
  };
  return entry.isObserving ? gated : markGated(gated);
}

/** Every API has `tools`, but for Bedrock's and for the older form of Chat Completions. */
function hasTools({ tools, functions, toolConfig }: kit.Fields): boolean {
  return [tools, functions, kit.fieldsOf(toolConfig).tools].some(
    (list) => Array.isArray(list) && list.length > 0,
  );
}

/** Why the calls that answer a request could not be checked, if they could not. */
function obstacleIn(path: string, body: kit.Fields | undefined): string | undefined {
  if (!body)
    return "gateFetch cannot read a compressed request. Compress it in the fetch that you give to gateFetch.";
  if (!CHAT_PATH.test(path))
    return "gateFetch checks only Chat Completions, and this request has tools for another API. Switch the client to Chat Completions, or use that API's adapter or your framework's entry.";
  return Number(body.n) > 1
    ? 'gateFetch checks one answer at a time. Leave out "n", and send several requests.'
    : undefined;
}

/** The response as it is. The gate sees it pass, and reports before the client has its end. */
async function observed(response: Response, exchange: Exchange): Promise<Response> {
  const { entry, readOptions } = exchange;
  if (!response.ok || !response.body || !exchange.body.stream) {
    const completion = kit.strictObject(await response.clone().text());
    if (response.ok || kit.parseErrorReason(completion))
      await entry.observe(async () => exchange.decide(chat.read(completion as never, readOptions)));
    return response;
  }
  const parse = eventParser();
  const chunks: kit.Fields[] = [];
  let reported: Promise<void> | undefined;
  const report = (): Promise<void> => {
    reported ??= entry.observe(async () => exchange.decide(await chat.readStream(chunks, readOptions)));
    return reported;
  };
  const watching = new TransformStream<Uint8Array, Uint8Array>({
    async transform(bytes, controller) {
      for (const { data, chunk } of parse(bytes)) {
        if (chunk) chunks.push(chunk);
        // A client may close the body as soon as it has read the marker.
        if (data === END_MARKER) await report();
      }
      controller.enqueue(bytes);
    },
    flush: report,
  });
  return withBody(response, response.body.pipeThrough(watching), "text/event-stream");
}

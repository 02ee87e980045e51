import * as kit from "../../kit.js";
import { markGated } from "../shared/gated-fetch.js";
import { errorResponse } from "./errors.js";
import { Exchange } from "./exchange.js";
import { observedResponse } from "./observe.js";
import { type Fetch, InterceptedRequest } from "./request.js";
import { mayGetCalls, obstacleIn } from "./scope.js";
import { toolsOf } from "./tools.js";
import { gatedResponse } from "./whole.js";

/** Options of `gateFetch`. */
export interface GateFetchOptions extends kit.FrameworkOptions {
  /** The function that sends each request. Default: the global `fetch`, as it is when `gateFetch` is called. */
  fetch?: Fetch | undefined;
}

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
  const withoutRetries = new kit.Entry({ ...options, maxFailedRounds: 1 });
  const schemas = new kit.SchemaCache();
  const complaints = new kit.Complaints();

  const gated: Fetch = async (input, init) => {
    const request = new InterceptedRequest(send, input, init);
    await request.read();
    if (!mayGetCalls(request)) return request.send();
    const { body, path } = request;
    const obstacle = obstacleIn(request);
    if (obstacle || !body)
      return entry.isObserving ? request.send() : errorResponse(400, `${obstacle}`, path);

    const tools = toolsOf(body, schemas);
    if (entry.isObserving)
      return observedResponse(new Exchange(request, body, tools, entry, undefined), entry);
    return gatedResponse(
      request.isSigned
        ? new Exchange(request, body, tools, withoutRetries, undefined)
        : new Exchange(request, body, tools, entry, complaints),
    );
  };
  return entry.isObserving ? gated : markGated(gated);
}

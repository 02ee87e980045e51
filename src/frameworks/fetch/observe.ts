import * as kit from "../../kit.js";
import { chat } from "../../openai.js";
import { END_MARKER, eventParser } from "./chunks.js";
import type { Exchange } from "./exchange.js";
import { withBody } from "./http.js";

/** The response as it is. The gate sees it pass, and reports before the client has its end. */
export async function observed(response: Response, exchange: Exchange): Promise<Response> {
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

// The bodies that the gate reads. None may be so large that reading it would end the process.
import { pipeline, Readable, Transform } from "node:stream";
import { BodyTooLargeError, limitBodyStream } from "srvx/body-limit";
import { NodeResponse } from "srvx/node";
import { LARGEST_SIZE, LARGEST_SIZE_OF_SCHEMAS, sizeOf } from "../heap.js";
import { UnknownEncoding, unpacked } from "./compression.js";

export const MOST_BYTES = 64 * 2 ** 20;

class TooManyValues extends Error {
  override message = "the body holds more JSON values than the proxy has memory for";
}

/** A request's whole body. `faultOfBody` explains what it throws. */
export async function bodyOf(
  request: Request,
  headers: Headers,
  isChat: boolean,
): Promise<BodyInit | undefined> {
  let bytes = await request.arrayBuffer();
  if (bytes.byteLength === 0) return undefined;
  if (isChat && headers.has("content-encoding")) {
    const plain = responseOf(unpacked(Readable.from(Buffer.from(bytes)), headers)).body as ReadableStream;
    bytes = await new Response(limitBodyStream(plain, MOST_BYTES)).arrayBuffer();
  }
  const text = new TextDecoder().decode(bytes);
  // Any of its values may be a schema. Its plain characters are bounded already.
  if (/^\s*[{[]/.test(text) && sizeOf(text) - text.length > LARGEST_SIZE_OF_SCHEMAS)
    throw new TooManyValues();
  return new Uint8Array(bytes);
}

export function faultOfBody(error: unknown): [status: number, message: string] {
  if (error instanceof BodyTooLargeError) return [413, "the request's body is larger than 64 MiB."];
  if (error instanceof TooManyValues) return [413, `${error.message}.`];
  if (error instanceof UnknownEncoding) return [415, `${error.message}. Send it plain.`];
  return [400, "the request's body is not compressed in the way that its Content-Encoding says."];
}

/** An answer's plain body, which fails once it is more than the heap could hold. */
export function chatAnswerOf(message: Readable, init: ResponseInit & { headers: Headers }): Response {
  // Of a stream the gate keeps only the text. Any other answer is parsed whole.
  const isStream = init.headers.get("content-type")?.includes("text/event-stream");
  const plain = unpacked(message, init.headers);
  let size = 0;
  const bound = new Transform({
    transform(bytes: Buffer, _, done) {
      size += isStream ? bytes.length : sizeOf(bytes.toString("latin1"));
      done(size > LARGEST_SIZE ? new TooManyValues() : null, bytes);
    },
  });
  return responseOf(
    pipeline(plain, bound, () => {}),
    init,
  );
}

/** srvx takes a Node stream, though its types do not say so, and destroys it when the body is cancelled. */
export function responseOf(stream: Readable, init?: ResponseInit): Response {
  return new Response(new NodeResponse(stream as never, init).body, init);
}

// The gate reads plain text, so the proxy unpacks the bodies that it must read.
import { PassThrough, pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { itemsOf } from "./headers.js";

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
  ["identity", () => new PassThrough()],
]);

/** Says that the body cannot be unpacked. */
export class UnknownEncoding extends Error {
  override message = "the body is compressed with something other than gzip, deflate or br";
}

/** The plain body. It removes the headers that describe the packed one. */
export function unpacked(body: Readable, headers: Headers): Readable {
  const encoding = headers.get("content-encoding");
  if (!encoding) return body;
  const decoder = DECODERS.get(encoding.toLowerCase());
  if (!decoder) throw new UnknownEncoding();
  for (const name of ["content-encoding", "content-length", "content-md5", "content-digest"])
    headers.delete(name);
  // An error in either stream reaches whoever reads the result, so the callback has nothing to do.
  return pipeline(body, decoder(), () => {});
}

/** Keeps a request from inviting an encoding that the proxy could not unpack, such as zstd. */
export function acceptOnlyKnownEncodings(headers: Headers): void {
  const accepted = itemsOf(headers.get("accept-encoding"));
  const known = accepted.filter((item) => DECODERS.has(item.replace(/;.*/, "").trim()));
  if (known.length < accepted.length) headers.set("accept-encoding", known.join(", ") || "identity");
}

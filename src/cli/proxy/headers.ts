import type { IncomingMessage } from "node:http";

/** These are about one connection, and not about the message. The proxy's own server answers `expect`. */
const HOP_BY_HOP = [
  "connection",
  "expect",
  "host",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
];

/** The items of a header that holds a list. */
export function itemsOf(header: string | null | undefined): string[] {
  return (header ?? "").split(",").flatMap((item) => item.trim().toLowerCase() || []);
}

/** The headers of a request or a response that a proxy passes on. */
export function endToEnd({ headersDistinct }: IncomingMessage): Headers {
  const dropped = new Set([...HOP_BY_HOP, ...itemsOf(headersDistinct.connection?.join())]);
  return new Headers(
    Object.entries(headersDistinct).flatMap(([name, values = []]) =>
      dropped.has(name) ? [] : values.map((value): [string, string] => [name, value]),
    ),
  );
}

import { afterAll, describe, expect } from "vitest";
import { startProxy } from "../cli/run.js";
import { answerOf, goodExchanges, seenByFetch, seenBySdk } from "../fetch/twin.js";
import { startWire } from "../fetch/wire.js";
import { property } from "./property.js";

let answer: object;
const server = await startWire(() => answer);
const proxies = { checks: await startProxy(server.url), observes: await startProxy(server.url, "--observe") };
afterAll(async () => {
  await Promise.all(Object.values(proxies).map(({ stop }) => stop()));
  server.close();
});

/** The origin and what concerns one connection may differ. A proxy must add the date if the server gave none. */
function endToEnd({ url, headers, ...seen }) {
  const { connection, "keep-alive": _, date, ...kept } = headers ?? {};
  return { ...seen, headers: kept, url: url?.replace(/^http:\/\/[^/]+/, "") };
}

describe.each([
  ["reads the bytes", seenByFetch, "checks"],
  ["uses the OpenAI SDK", seenBySdk, "checks"],
  ["reads the bytes", seenByFetch, "observes"],
])("an application that %s", (_, seenBy, mode) => {
  property(
    `cannot tell a proxy that ${mode} from the server on good traffic, and nor can the server`,
    [goodExchanges],
    async (exchange) => {
      answer = answerOf(exchange);
      const seenAt = async ({ url }) => {
        server.requests.length = 0;
        return {
          application: endToEnd(await seenBy(exchange, url, fetch)),
          server: server.requests.map(endToEnd),
        };
      };
      const [bare, twin] = [await seenAt(server), await seenAt(proxies[mode])];
      expect(twin.application).toEqual(bare.application);
      // An early abort may come before the server has the request.
      if (exchange.trouble.kind !== "abort") expect(twin.server).toEqual(bare.server);
      return exchange.trouble.kind === "none" && exchange.turn.calls.length > 0;
    },
    { runs: 150, telling: 0.4 },
  );
});

import { gateFetch } from "toolgate/fetch";
import { afterAll, describe, expect } from "vitest";
import { answerOf, goodExchanges, seenByFetch, seenBySdk } from "../fetch/twin.js";
import { startWire } from "../fetch/wire.js";
import { property } from "./property.js";

let answer: object;
const server = await startWire(() => answer);
afterAll(server.close);

describe.each([
  ["reads the bytes", seenByFetch, "enforce"],
  ["uses the OpenAI SDK", seenBySdk, "enforce"],
  ["only observes", seenByFetch, "observe"],
])("an application that %s", (_, seenBy, mode) => {
  const actions = [];
  const gated = gateFetch({ mode, onRound: ({ action }) => actions.push(action) });

  property(
    "cannot tell gateFetch from fetch on good traffic, and nor can the server",
    [goodExchanges],
    async (exchange) => {
      answer = answerOf(exchange);
      const seenWith = async (send) => {
        server.requests.length = 0;
        return { application: await seenBy(exchange, server.url, send), server: [...server.requests] };
      };
      const [bare, twin] = [await seenWith(fetch), await seenWith(gated)];
      expect(twin.application).toEqual(bare.application);
      // An early abort may come before the server has the request.
      if (exchange.trouble.kind !== "abort") expect(twin.server).toEqual(bare.server);
      return actions.splice(0).includes("run");
    },
    { runs: 150, telling: 0.4 },
  );
});

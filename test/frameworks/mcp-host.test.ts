import * as client2 from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createGate, runRound } from "toolgate";
import { mcpHost, mcpResult } from "toolgate/mcp";
import { describe, expect, test } from "vitest";
import { readTurn } from "../providers/exchange.js";
import { wires } from "../providers/wires/index.js";
import { loopback } from "../support/loopback.js";

const info = { name: "test", version: "1" };
const PNG = "iVBORw0KGgo=";
const LONG = "FAIL a.test.ts\n".repeat(400);
const text = (said) => ({ type: "text", text: said });
const RESULTS = {
  look: { content: [text("A red square."), { type: "image", mimeType: "image/png", data: PNG }] },
  count: { content: [text('{ "rows": 3 }')], structuredContent: { rows: 3 } },
  fail: { content: [text(LONG)], isError: true },
};

/** A real server whose tools come on two pages, and a client of one version of the SDK. */
async function connected(Client, own, onWait = () => {}) {
  const server = new Server(info, { capabilities: { tools: {} } });
  const toolOf = (name) => ({ name, inputSchema: { type: "object" } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) =>
    params?.cursor
      ? { tools: Object.keys(RESULTS).map(toolOf) }
      : { tools: ["who", "wait"].map(toolOf), nextCursor: "2" },
  );
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
    params.name === "wait"
      ? new Promise(() => onWait(signal))
      : (RESULTS[params.name] ?? { content: [text(own)] }),
  );
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client(info);
  await Promise.all([server.connect(far), client.connect(near)]);
  return client;
}

const { tools, handlers } = await mcpHost({
  old: await connected(Client1, "version 1"),
  new: await connected(client2.Client, "version 2"),
});
const gate = createGate(tools);
const roundOf = (using, ...names) =>
  using.checkRoundSync({ calls: names.map((name) => ({ name })) }, { failedRounds: 0 });

test("two servers' tools with one name are told apart", async () => {
  const results = await runRound(roundOf(gate, "old__who", "new__who"), handlers);
  expect(results.map(({ output }) => output)).toEqual(["version 1", "version 2"]);
  expect(gate.tools).toHaveLength(10);
  await expect(mcpHost({ a__b: await connected(Client1) })).rejects.toThrow(/short names.*"a__b"/);
  await expect(mcpHost({ web: connected(Client1) })).rejects.toThrow('"web" is no client');
});

test.each([Client1, client2.Client])("an abort reaches the server, %#", async (Client) => {
  const controller = new AbortController();
  let onWait = () => {};
  const cancelled = new Promise((resolve) => {
    onWait = (signal) => {
      signal.addEventListener("abort", () => resolve(true));
      controller.abort();
    };
  });
  const host = await mcpHost({ one: await connected(Client, "", onWait) });
  const [{ ok }] = await runRound(roundOf(createGate(host.tools), "one__wait"), host.handlers, controller);
  expect([ok, await cancelled]).toEqual([false, true]);
});

const URL = `data:image/png;base64,${PNG}`;
/** For each API: an image in its request, and its sign of a failure. */
const FORMS = {
  chat: [{ type: "image_url", image_url: { url: URL } }, "failed: FAIL"],
  responses: [{ type: "input_image", image_url: URL, detail: "auto" }, "failed: FAIL"],
  messages: [
    { type: "image", source: { type: "base64", media_type: "image/png", data: PNG } },
    '"is_error":true',
  ],
  gemini: [{ parts: [{ inlineData: { mimeType: "image/png", data: PNG } }] }, '"response":{"error":'],
  interactions: [{ type: "image", mime_type: "image/png", data: PNG }, '"is_error":true'],
  converse: [{ image: { format: "png", source: { bytes: PNG } } }, "failed"],
  ollama: [{ images: [PNG] }, "failed: FAIL"],
};

describe.each(wires)("through $name", (wire) => {
  test.each(["old", "new"])(
    "the %s client's results arrive in the API's own form, stored or not",
    async (prefix) => {
      const calls = Object.keys(RESULTS).map((name) => ({
        id: `call_${name}`,
        name: `${prefix}__${name}`,
        text: "{}",
      }));
      const server = await loopback(() => wire.whole({ calls, reason: wire.reasons.calls, tokens: 7 }));
      const turn = await readTurn(wire, "whole", server.url);
      const round = await gate.checkRound(turn, { failedRounds: 0 });
      const results = await runRound(round, handlers);
      const replies = wire.adapter.reply(turn, round, results);
      expect(wire.adapter.reply(turn, round, JSON.parse(JSON.stringify(results)))).toEqual(replies);
      await readTurn(wire, "whole", server.url, [wire.user("Go."), ...replies]);

      const objects = [];
      const sent = JSON.stringify(server.requests[1], (_, value) => objects.push(value) && value);
      const [image, failure] = FORMS[wire.name];
      expect(objects).toContainEqual(expect.objectContaining(image));
      expect(objects).toContainEqual(wire.name === "gemini" ? { rows: 3 } : '{"rows":3}');
      for (const words of ["A red square.", failure, JSON.stringify(LONG).slice(1, -1)])
        expect(sent).toContain(words);
      expect(sent).not.toContain("toolgate/part");
    },
  );
});

test.each([
  [{ content: [] }, undefined],
  [{ content: [text("3 rows")], structuredContent: { rows: 3 } }, '3 rows\n{"rows":3}'],
  [{ content: [{ type: "resource", resource: { uri: "file:///a", text: "hi" } }] }, "file:///a:\nhi"],
  [{ content: [{ type: "resource_link", uri: "file:///a" }] }, '{"type":"resource_link","uri":"file:///a"}'],
  [
    { content: [{ type: "audio", mimeType: "audio/wav", data: PNG }] },
    "[audio/wav, which cannot be shown here]",
  ],
  [
    { content: [{ type: "image", mimeType: "image/png", data: "?" }] },
    "[image/png, which cannot be shown here]",
  ],
])("mcpResult(%j)", (result, output) => {
  expect(mcpResult(result)).toBe(output);
});

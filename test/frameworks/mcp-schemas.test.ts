// Who has the last word on a call's values, and the gate beside the bare server.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { McpServer as McpServer2 } from "@modelcontextprotocol/server";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { gateServer } from "toolgate/mcp";
import * as v from "valibot";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod3";
import { object, string } from "../support/checks.js";
import { lenientSchemas, zodTools } from "./drivers/tools.js";

const info = { name: "test", version: "1" };
const echo = (args) => ({ content: [{ type: "text", text: JSON.stringify(args) }] });

async function callerOf(server) {
  const client = new Client(info);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  await client.connect(near);
  onTestFinished(() => client.close());
  return (args, name = "tool") =>
    client.callTool({ name, arguments: args }).catch(({ code, message }) => ({ code, message }));
}

function serving(McpServer, inputSchema) {
  const server = new McpServer(info);
  server.registerTool("tool", { inputSchema }, echo);
  return server;
}

function lowLevel(tool) {
  const server = new Server(info, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "tool", ...tool }] }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => echo(params.arguments));
  return server;
}

describe.each([
  [1, McpServer1],
  [2, McpServer2],
])("an McpServer of version %i", (_, McpServer) => {
  test.each(lenientSchemas)("takes $title, as it does bare", async ({ schema, input }) => {
    const [gated, bare] = [
      await callerOf(gateServer(serving(McpServer, schema))),
      await callerOf(serving(McpServer, schema)),
    ];
    expect(await gated(input)).toEqual(echo(schema.parse(input)));
    expect(await gated(input)).toEqual(await bare(input));
  });

  test("without its private list of tools, set-up throws and names the tested versions", () => {
    const server = serving(McpServer, zodTools.read);
    delete server._registeredTools;
    expect(() => gateServer(server)).toThrow(/_registeredTools.*sdk 1\.\d+ and .*server 2\.\d+/);
  });

  test("answers as it does bare while the gate observes", async () => {
    const actions = [];
    const onRound = ({ action }) => actions.push(action);
    const observed = await callerOf(
      gateServer(serving(McpServer, zodTools.read), { mode: "observe", onRound }),
    );
    const bare = await callerOf(serving(McpServer, zodTools.read));
    for (const call of [[{ paths: ["a"] }], [{ paths: "a" }], [{ paths: [], dry: true }], [{}, "other"]])
      expect(await observed(...call)).toEqual(await bare(...call));
    expect(actions).toEqual(["run", "run", "retry", "retry"]);
  });
});

const jobIn = (z) =>
  z.object({ command: z.string(), steps: z.optional(z.array(z.object({ name: z.string() }))) });
const eitherIn = (z) => z.union([jobIn(z), z.object({ other: z.string() })]);

describe.each([
  { name: "zod 3", McpServer: McpServer1, schema: jobIn(z3), isRepaired: true },
  { name: "zod/mini", McpServer: McpServer1, schema: jobIn(mini), isRepaired: true },
  { name: "zod/mini in version 2", McpServer: McpServer2, schema: jobIn(mini), isRepaired: true },
  { name: "valibot", McpServer: McpServer2, schema: toStandardJsonSchema(jobIn(v)), isRepaired: true },
  // Version 1 lists each of these as an object without keys.
  { name: "a union of zod 4", McpServer: McpServer1, schema: eitherIn(z), isRepaired: true },
  {
    name: "a transform of zod 4",
    McpServer: McpServer1,
    schema: jobIn(z).transform((job) => job),
    isRepaired: true,
  },
  { name: "a union of zod/mini", McpServer: McpServer1, schema: eitherIn(mini), isRepaired: false },
  {
    name: "a refinement of zod 3",
    McpServer: McpServer1,
    schema: jobIn(z3).refine(Boolean),
    isRepaired: false,
  },
])("a tool with $name", ({ McpServer, schema, isRepaired }) => {
  const job = { command: "make clean", steps: [{ name: "a" }] };

  test("runs a good call, and never runs one without a key that was sent", async () => {
    const call = await callerOf(gateServer(serving(McpServer, schema)));
    expect(await call(job)).toEqual(echo(job));
    for (const args of [
      { ...job, dry: true },
      { ...job, steps: [{ name: "a", dry: true }] },
    ])
      expect(await call(args)).toMatchObject({
        isError: true,
        content: [{ text: expect.stringMatching(/dry": is not a known key/) }],
      });
  });

  test(`${isRepaired ? "repairs" : "refuses"} a list that was sent as text`, async () => {
    const call = await callerOf(gateServer(serving(McpServer, schema)));
    const result = await call({ ...job, steps: JSON.stringify(job.steps) });
    expect(result).toMatchObject(isRepaired ? echo(job) : { isError: true });
  });
});

test('unknownKeys: "schema" works with zod 3', async () => {
  const withOptions = (options?) => callerOf(gateServer(serving(McpServer1, { a: z3.string() }), options));
  expect(await (await withOptions({ unknownKeys: "schema" }))({ a: "x", b: 1 })).toEqual(echo({ a: "x" }));
  expect(await (await withOptions())({ a: "x", b: 1 })).toMatchObject({ isError: true });
});

test("under a low-level Server the gate has the last word", async () => {
  const call = await callerOf(
    gateServer(lowLevel({ inputSchema: object({ a: { ...string, pattern: "^[a-f]+$" } }) })),
  );
  expect([await call({ a: "abc" }), (await call({ a: "ABC" })).isError]).toEqual([echo({ a: "abc" }), true]);
});

test("a tool with no inputSchema runs", async () => {
  expect(await (await callerOf(gateServer(lowLevel({}))))({})).toEqual(echo({}));
});

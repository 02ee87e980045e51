// Each feature that the MCP SDK lists, with good calls and beside the bare server.
import * as client2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import * as server1 from "@modelcontextprotocol/sdk/server/mcp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import * as server2 from "@modelcontextprotocol/server";
import { createGate, runRound } from "toolgate";
import { gateServer, mcpHost } from "toolgate/mcp";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";

const info = { name: "test", version: "1" };
const inputSchema = z.object({ city: z.string(), days: z.number().default(1) });
const CALL = { name: "tool", arguments: { city: "Oslo" } };
const said = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

/** What the two versions give a handler, in one form. */
const contextOf = (extra) =>
  extra.mcpReq ?? {
    id: extra.requestId,
    _meta: extra._meta,
    signal: extra.signal,
    notify: extra.sendNotification,
  };

/** Each sets up a server, and gives what the client does with it. */
const FEATURES = {
  "structured output, links, images and fields that nobody knows"(server) {
    const settings = {
      inputSchema,
      outputSchema: inputSchema,
      annotations: { readOnlyHint: true },
      _meta: { own: 1 },
    };
    server.registerTool("tool", settings, (args, extra) => ({
      content: [
        { type: "resource_link", uri: "note://1", name: "note" },
        { type: "image", data: "AAAA", mimeType: "image/png" },
      ],
      structuredContent: args,
      _meta: { id: contextOf(extra).id, sent: contextOf(extra)._meta },
    }));
    return async (client) => [
      await client.listTools(),
      await client.callTool({ ...CALL, _meta: { trace: "t" }, unknown: 1 }),
    ];
  },
  "a tool without parameters, and one that throws"(server) {
    server.registerTool("ping", {}, () => said("pong"));
    server.registerTool("tool", { inputSchema }, () => Promise.reject(new Error("No.")));
    return async (client) => [await client.callTool({ name: "ping" }), await client.callTool(CALL)];
  },
  "a tool that is renamed, changed and removed"(server) {
    const tool = server.registerTool("tool", { inputSchema }, said);
    return async (client) => {
      const first = await client.callTool(CALL);
      tool.update({ name: "other" });
      const second = await client.callTool({ ...CALL, name: "other" });
      server.registerTool("late", { inputSchema: z.object({ n: z.number() }) }, said);
      return [first, second, await client.callTool({ name: "late", arguments: { n: 1 } })];
    };
  },
  "resources, prompts and completions"(server, { ResourceTemplate }) {
    const template = new ResourceTemplate("note://{id}", { list: undefined, complete: { id: () => ["1"] } });
    server.registerResource("note", template, {}, (uri) => ({ contents: [{ uri: uri.href, text: "a" }] }));
    server.registerPrompt("greet", {}, () => ({
      messages: [{ role: "user", content: { type: "text", text: "Hi." } }],
    }));
    return async (client) => [
      await client.readResource({ uri: "note://1" }),
      await client.getPrompt({ name: "greet" }),
      await client.complete({
        ref: { type: "ref/resource", uri: "note://{id}" },
        argument: { name: "id", value: "" },
      }),
      await client.ping(),
    ];
  },
  "progress and logging"(server) {
    server.registerTool("tool", { inputSchema }, async (args, extra) => {
      const { _meta, notify } = contextOf(extra);
      await notify({
        method: "notifications/progress",
        params: { progressToken: _meta.progressToken, progress: 1 },
      });
      await server.sendLoggingMessage({ level: "info", data: args });
      return said(args);
    });
    return (client) => client.callTool(CALL, undefined, { onprogress() {} });
  },
  "sampling, elicitation and roots"(server) {
    server.registerTool("tool", { inputSchema }, async () =>
      said([
        await server.server.createMessage({
          messages: [{ role: "user", content: { type: "text", text: "Hi." } }],
          maxTokens: 9,
        }),
        await server.server.elicitInput({
          message: "Sure?",
          requestedSchema: { type: "object", properties: {} },
        }),
        await server.server.listRoots(),
      ]),
    );
    return (client) => client.callTool(CALL);
  },
  "a call that is cancelled while it runs"(server) {
    const signals = [];
    server.registerTool(
      "tool",
      { inputSchema },
      (_, extra) => new Promise(() => signals.push(contextOf(extra).signal)),
    );
    return async (client) => {
      const cancel = new AbortController();
      const call = client
        .callTool(CALL, undefined, { signal: cancel.signal })
        .catch(({ message }) => message);
      await vi.waitUntil(() => signals.length > 0);
      cancel.abort("Enough.");
      await vi.waitUntil(() => signals[0].aborted);
      return call;
    };
  },
  "calls in parallel"(server) {
    server.registerTool("tool", { inputSchema }, said);
    return (client) =>
      Promise.all(
        [1, 2, 3].map((days) => client.callTool({ name: "tool", arguments: { city: "Oslo", days } })),
      );
  },
};

/** The client's outcome, and every message that reached it. */
async function play(server, use) {
  const client = new Client(info, { capabilities: { sampling: {}, elicitation: {}, roots: {} } });
  const answer = { model: "scripted", role: "assistant", content: { type: "text", text: "Hello." } };
  client.setRequestHandler(types.CreateMessageRequestSchema, () => answer);
  client.setRequestHandler(types.ElicitRequestSchema, () => ({ action: "decline" }));
  client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [] }));
  const [near, far] = InMemoryTransport.createLinkedPair();
  const messages = [];
  near.onmessage = (message) => messages.push(message);
  await server.connect(far);
  await client.connect(near);
  onTestFinished(() => client.close());
  return { outcome: await use(client), messages };
}

describe.each([
  [1, server1],
  [2, server2],
])("an McpServer of version %i", (_, sdk) => {
  test.each(Object.keys(FEATURES))("%s", async (name) => {
    const [bare, gated] = await Promise.all(
      [(server) => server, gateServer].map((wrap) => {
        const server = wrap(new sdk.McpServer(info, { capabilities: { logging: {} } }));
        return play(server, FEATURES[name](server, sdk));
      }),
    );
    expect(JSON.stringify(bare.outcome)).not.toMatch(/MCP error -32602|Cannot read|not a function/);
    expect(gated).toEqual(bare);
  });

  test("stays the same object, with the same keys", () => {
    const server = new sdk.McpServer(info);
    const keys = [Object.keys(server), Object.keys(server.server)];
    expect(gateServer(server)).toBe(server);
    expect([Object.keys(server), Object.keys(server.server)]).toEqual(keys);
  });

  test("that starts its transport before it listens to it fails to connect", async () => {
    const server = new sdk.McpServer(info);
    const connect = server.server.connect.bind(server.server);
    server.server.connect = (transport) => transport.start().then(() => connect(transport));
    const [, far] = InMemoryTransport.createLinkedPair();
    await expect(gateServer(server).connect(far)).rejects.toThrow(/onmessage.*tested with/);
  });
});

test("a tool that runs as a task gives its result, as it does bare", async () => {
  const taskStore = new InMemoryTaskStore();
  onTestFinished(() => taskStore.cleanup());
  const server = gateServer(
    new server1.McpServer(info, {
      capabilities: { tasks: { requests: { tools: { call: {} } } } },
      taskStore,
    }),
  );
  server.experimental.tasks.registerToolTask(
    "tool",
    { inputSchema, execution: { taskSupport: "required" } },
    {
      async createTask(args, { taskStore }) {
        const task = await taskStore.createTask({ pollInterval: 1 });
        await taskStore.storeTaskResult(task.taskId, "completed", said(args));
        return { task };
      },
    },
  );
  const { outcome } = await play(server, async (client) => {
    const { task } = await client.request(
      { method: "tools/call", params: { ...CALL, task: {} } },
      types.CreateTaskResultSchema,
    );
    return client.experimental.tasks.getTaskResult(task.taskId, types.CallToolResultSchema);
  });
  expect(outcome).toMatchObject(said({ city: "Oslo", days: 1 }));
});

test.each([Client, client2.Client])(
  "a host's timeout holds for client %#, also if its callTool is wrapped",
  async (Client) => {
    const server = new server1.McpServer(info);
    server.registerTool("tool", { inputSchema }, () => new Promise(() => {}));
    const [near, far] = InMemoryTransport.createLinkedPair();
    const client = new Client(info);
    await Promise.all([server.connect(far), client.connect(near)]);
    onTestFinished(() => client.close());
    const callTool = client.callTool.bind(client);
    client.callTool = (...args) => callTool(...args);
    const { tools, handlers } = await mcpHost({ s: client }, { timeout: 20 });
    const round = await createGate(tools).checkRound(
      { calls: [{ ...CALL, name: "s__tool" }] },
      { failedRounds: 0 },
    );
    expect((await runRound(round, handlers))[0].output).toContain("timed out");
  },
  5000,
);

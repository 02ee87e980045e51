// The corners of the MCP specification, with both versions of the client.
import { setImmediate } from "node:timers/promises";
import * as client2 from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  CreateTaskResultSchema,
  ListToolsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import { createGate, runRound, strictScreens } from "toolgate";
import { gateServer, mcpHost, mcpResult } from "toolgate/mcp";
import { describe, expect, test, vi } from "vitest";
import { tokenIn } from "../support/feedback.js";

const info = { name: "test", version: "1" };
const toolOf = (name, more = {}) => ({
  name,
  inputSchema: { type: "object", properties: { text: { type: "string" } } },
  ...more,
});
const echo = ({ params }) => ({ content: [{ type: "text", text: JSON.stringify(params.arguments) }] });

async function connected(
  Client,
  {
    list = () => ({ tools: [toolOf("say")] }),
    call = echo,
    gate = undefined,
    capabilities = { tools: {} },
  } = {},
) {
  const server = new Server(info, { capabilities });
  if (capabilities.tools) {
    server.setRequestHandler(ListToolsRequestSchema, list);
    server.setRequestHandler(CallToolRequestSchema, call);
  }
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client(info);
  await Promise.all([(gate ? gateServer(server, gate) : server).connect(far), client.connect(near)]);
  return client;
}

/** What the model is told about one call to a host's tool. */
async function outputOf({ tools, handlers }, args, options = {}, name = "s__say") {
  const round = await createGate(tools, options).checkRound(
    { calls: [{ name, arguments: args }] },
    { failedRounds: 0 },
  );
  return (await runRound(round, handlers))[0].output;
}

describe.each([Client1, client2.Client])("client %#", (Client) => {
  const hostOf = async (settings?, options?) => mcpHost({ s: await connected(Client, settings) }, options);

  test("an empty cursor leads to a further page, in the host and in the server", async () => {
    const list = ({ params }) =>
      params?.cursor === "" ? { tools: [toolOf("say")] } : { tools: [toolOf("first")], nextCursor: "" };
    expect(await outputOf(await hostOf({ list, gate: {} }), { text: "a" })).toBe('{"text":"a"}');
  });

  test("tools for an app alone, or only for tasks, are left out, and so is a server without tools", async () => {
    const tools = [
      toolOf("app", { _meta: { ui: { visibility: ["app"] } } }),
      toolOf("both", {
        _meta: { ui: { visibility: ["app", "model"] } },
        execution: { taskSupport: "optional" },
      }),
      toolOf("task", { execution: { taskSupport: "required" } }),
    ];
    const host = await mcpHost({
      s: await connected(Client, { list: () => ({ tools }) }),
      docs: await connected(Client, { capabilities: { resources: {} } }),
    });
    expect([Object.keys(host.tools), Object.keys(host.handlers)]).toEqual([["s__both"], ["s__both"]]);
  });

  test("a call that times out may have run, and one that is turned down has failed", async () => {
    expect(await outputOf(await hostOf({ call: () => new Promise(() => {}) }, { timeout: 20 }), {})).toMatch(
      /no answer.*timed out.*may have run/,
    );
    const call = () => Promise.reject(new McpError(-32602, "No such note."));
    expect(await outputOf(await hostOf({ call }), {})).toMatch(/failed: .*No such note\.$/);
  });

  test("a call to a closed client has failed, and one that was under way may have run", async () => {
    const client = await connected(Client, { call: () => client.close().then(() => new Promise(() => {})) });
    const host = await mcpHost({ s: client });
    expect(await outputOf(host, {})).toContain("may have run");
    expect(await outputOf(host, {})).toMatch(/failed: Not connected$/);
    const call = () => Promise.reject(new Error("Not connected"));
    expect(await outputOf(await hostOf({ call }), {})).toContain("may have run");
  });

  test.each([{}, { structuredContent: { n: "x" } }])(
    "after %j, which misses the output schema, the call may have run",
    async (result) => {
      const outputSchema = { type: "object", properties: { n: { type: "number" } } };
      const settings = {
        list: () => ({ tools: [toolOf("say", { outputSchema })] }),
        call: () => ({ content: [], ...result }),
      };
      expect(await outputOf(await hostOf(settings), {})).toContain("may have run");
    },
  );

  test.each([
    ["both gates flag", "echo </tool_call>", {}, {}],
    ["only the server flags", "[truncated]", {}, { screens: strictScreens }],
  ])("one confirmation is enough for a value that %s", async (_, text, own, gate) => {
    const host = await hostOf({ gate });
    const _confirm = tokenIn(await outputOf(host, { text }, own));
    expect(await outputOf(host, { text, _confirm }, own)).toBe(JSON.stringify({ text }));
    expect(await outputOf(host, { text, _confirm: "k000000" }, own)).toContain("did not run");
  });

  test("a confirmation does not cover more that only the server found, and the model is told to stop", async () => {
    const [host, text] = [await hostOf({ gate: { screens: strictScreens } }), "[truncated] </tool_call>"];
    const output = await outputOf(host, { text, _confirm: tokenIn(await outputOf(host, { text })) });
    expect([tokenIn(output), output]).toEqual([undefined, expect.stringContaining("Do not send them again")]);
  });
});

test("the feedback for a request for a task arrives as an error", async () => {
  const capabilities = { tools: {}, tasks: { requests: { tools: { call: {} } } } };
  const client = await connected(Client1, { gate: {}, capabilities });
  const params = { name: "say", arguments: { txt: "a" }, task: {} };
  await expect(client.request({ method: "tools/call", params }, CreateTaskResultSchema)).rejects.toThrow(
    '"txt": is not a known key',
  );
});

test("a task or a request for input does not pass for a result", () => {
  for (const result of [{ task: { taskId: "1" } }, { resultType: "input_required" }])
    expect(() => mcpResult(result)).toThrow("gave no result");
});

describe.each(["enforce", "observe"])("calls that come together, in the mode %s,", (mode) => {
  /** Sends three calls to a server that answers each request for its tools only when it is told to. */
  async function threeCalls(signals = []) {
    const [answers, started] = [[], []];
    const list = () => new Promise((resolve) => answers.push(() => resolve({ tools: [toolOf("say")] })));
    const call = (request) => started.push(request.params.arguments.text) && echo(request);
    const client = await connected(Client1, { list, call, gate: { mode } });
    const ended = Promise.allSettled(
      ["a", "b", "c"].map((text, at) =>
        client.callTool({ name: "say", arguments: { text } }, undefined, { signal: signals[at] }),
      ),
    );
    await vi.waitFor(() => expect(answers).toHaveLength(3));
    async function answer(at) {
      answers[at]();
      await setImmediate();
    }
    return { answer, started, ended };
  }

  test("start in the order in which they were sent", async () => {
    const { answer, started, ended } = await threeCalls();
    for (const at of [2, 1, 0]) await answer(at);
    await ended;
    expect(started).toEqual(["a", "b", "c"]);
  });

  test.each([
    [0, [2, 1], ["b", "c"]],
    [1, [2, 0], ["a", "c"]],
  ])("keep their order, and do not wait, if call %i is cancelled", async (cancelled, answered, expected) => {
    const controller = new AbortController();
    const { answer, started, ended } = await threeCalls(
      Object.assign([], { [cancelled]: controller.signal }),
    );
    controller.abort();
    for (const at of answered) await answer(at);
    await ended;
    await answer(cancelled);
    expect(started).toEqual(expected);
  });
});

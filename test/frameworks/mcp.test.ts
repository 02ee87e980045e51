import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import * as client2 from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createGate } from "toolgate";
import { gateServer, mcpTools } from "toolgate/mcp";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { tokenIn } from "../support/feedback.js";
import { root } from "../support/snippets.js";
import { servers } from "./drivers/mcp-servers.js";

const info = { name: "test", version: "1" };

async function httpListener(kind) {
  const state = {};
  if (kind.startsWith("v1")) {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    await servers[kind](state).connect(transport);
    return (request, response) => transport.handleRequest(request, response);
  }
  const handler = createMcpHandler(() => servers[kind](state));
  return async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? Readable.toWeb(request) : undefined;
    const answer = await handler.fetch(
      new Request(`http://${headers.host}/`, { method, headers, body, duplex: "half" }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    Readable.from(answer.body ?? []).pipe(response);
  };
}

describe.each(Object.keys(servers).flatMap((kind) => ["stdio", "HTTP"].map((over) => [kind, over])))(
  "%s over %s",
  (kind, over) => {
    const isOld = kind.startsWith("v1");
    // Version 2 speaks the newest protocol when asked to.
    const client = isOld
      ? new Client1(info)
      : new client2.Client(info, { versionNegotiation: { mode: "auto" } });
    const http = createServer();

    beforeAll(async () => {
      if (over === "stdio") {
        const args = ["--import", "tsx", "test/frameworks/drivers/mcp-stdio.ts", kind];
        return client.connect(new (isOld ? Stdio1 : Stdio2)({ command: process.execPath, args, cwd: root }));
      }
      http.on("request", await httpListener(kind));
      await once(http.listen(0, "127.0.0.1"), "listening");
      const url = new URL(`http://127.0.0.1:${http.address().port}/`);
      await client.connect(new (isOld ? Http1 : client2.StreamableHTTPClientTransport)(url));
    }, 60_000);
    afterAll(async () => {
      await client.close();
      http.close();
      http.closeAllConnections();
    });

    async function outcome(name, args) {
      const { isError, content } = await client.callTool({ name, arguments: args });
      return isError ? content[0].text : JSON.parse(content[0].text);
    }

    test("speaks the protocol of its version", () => {
      expect(client.getNegotiatedProtocolVersion?.() > "2026").toBe(!isOld);
    });

    test("takes a confirmation, and keeps its key from the handler", async () => {
      const command = "echo </tool_call>";
      const _confirm = tokenIn(await outcome("run", { command }));
      expect(await outcome("run", { command, _confirm })).toEqual({ command });
    });

    test("coerces before the handler, with a transform applied once", async () => {
      const calls = [
        ["read", { path: '["a"]' }],
        ["read", '{"paths":"b",}'],
        ["shout", { word: "hey" }],
        ["run"],
      ];
      expect(await Promise.all(calls.map(([name, args]) => outcome(name, args)))).toEqual([
        { paths: ["a"] },
        { paths: ["b"] },
        { word: "hey!" },
        {},
      ]);
    });

    test.each([
      ["read", { paths: [true] }, '"paths[0]": expected a string'],
      ["read", { paths: '["/srv' }, "it was cut off"],
      ["run", { command: "make clean", dry: true }, '"dry": is not a known key'],
      ["reed", {}, 'nearest first): "read"'],
    ])("answers %s %o with an error result", async (name, args, feedback) => {
      expect(await outcome(name, args)).toContain(feedback);
    });

    test("follows a list of tools that changes", async () => {
      expect(await outcome("later", { ids: "[1]" })).toContain("no tool has that name");
      await outcome("grow", {});
      expect(await outcome("later", { ids: "[1]" })).toEqual({ ids: [1] });
    });
  },
);

describe("a server whose list is in the test's hands", () => {
  async function connected(list, options?) {
    const ran = [];
    const server = new Server(info, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, list);
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
      content: [],
      count: ran.push(params.arguments),
    }));
    const client = new Client1(info);
    const [near, far] = InMemoryTransport.createLinkedPair();
    await server.connect(far);
    await client.connect(near);
    // It may be connected already.
    gateServer(server, options);
    return { client, server, ran };
  }
  const toolOf = (name, a) => ({ name, inputSchema: { type: "object", properties: { a } } });

  test("runs nothing if the list fails", async () => {
    const { client, ran } = await connected(() => Promise.reject(new Error("no list")));
    await expect(client.callTool({ name: "any" })).rejects.toThrow("no list");
    expect(ran).toEqual([]);
  });

  test("reports a broken schema, and runs nothing for its tool", async () => {
    const { client, server, ran } = await connected(() => ({ tools: [toolOf("bad", { type: "strng" })] }));
    const reported = new Promise((resolve) => Object.assign(server, { onerror: resolve }));
    await expect(client.callTool({ name: "bad" })).rejects.toThrow("did not run");
    expect((await reported).message).toContain('the tool "bad" is invalid');
    expect(ran).toEqual([]);
  });

  test("does not run a call that is cancelled while it is being checked", async () => {
    const controller = new AbortController();
    const { client, ran } = await connected(() => {
      controller.abort();
      return { tools: [toolOf("tool", {})] };
    });
    await expect(
      client.callTool({ name: "tool", arguments: { a: 1 } }, undefined, controller),
    ).rejects.toThrow();
    await client.callTool({ name: "tool", arguments: { a: 2 } });
    expect(ran).toEqual([{ a: 2 }]);
  });

  test("a host's gate survives a broken schema, and follows a schema that changes", async () => {
    let type = "string";
    const { client } = await connected(() => ({
      tools: [toolOf("bad", { $ref: "#/missing" }), toolOf("good", { type })],
    }));
    const invalid = [];
    const check = async (name) => {
      const gate = createGate(mcpTools(await client.listTools()), {
        onInvalidTool: (tool) => invalid.push(tool),
      });
      const verdict = await gate.check({ name, arguments: '{"a":"x"}' });
      return verdict.args ?? verdict.error.category;
    };
    expect([await check("bad"), await check("good")]).toEqual(["unknown-tool", { a: "x" }]);
    type = "array";
    expect(await check("good")).toEqual({ a: ["x"] });
    expect(invalid).toEqual(["bad", "bad", "bad"]);
    expect(await client.callTool({ name: "good", arguments: { a: 1 } })).toMatchObject({ count: 1 });
  });
});

// Over HTTP the SDK checks scopes and headers first, on the call as it was sent.
import { createMcpHandler, McpServer, requireScopes } from "@modelcontextprotocol/server";
import { createGate } from "toolgate";
import { gateServer } from "toolgate/mcp";
import { responses } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { tokenIn } from "../support/feedback.js";

const VERSION = "2026-07-28";
const _meta = {
  "io.modelcontextprotocol/protocolVersion": VERSION,
  "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** What ran, and the HTTP status and text of the answer, when a caller with these scopes sends a call. */
async function call(name, args, scopes, headers = {}, gated = gateServer) {
  const ran = [];
  const record = (given) => ran.push(given) && { content: [] };
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "notes", version: "1" });
    const ids = z.object({ ids: z.array(z.number()) });
    server.registerTool("notes.delete", { inputSchema: ids, scopeChallenge: requireScopes("write") }, record);
    const scopeChallenge = (context) =>
      context.request.params.arguments.mode === "erase" ? requireScopes("write")(context) : undefined;
    const inputSchema = z.object({ mode: z.enum(["show", "erase"]) });
    server.registerTool("tidy", { inputSchema, scopeChallenge }, record);
    const region = z.string().optional().meta({ "x-mcp-header": "Region" });
    server.registerTool("query", { inputSchema: z.object({ region, limit: z.number().optional() }) }, record);
    const text = z.object({ text: z.string() });
    server.registerTool("say", { inputSchema: text }, record);
    gated(server);
    return server;
  });
  const request = new Request("http://127.0.0.1/", {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": VERSION,
      "mcp-method": "tools/call",
      "mcp-name": name,
      ...headers,
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, arguments: args, _meta },
    }),
  });
  const response = await handler.fetch(request, {
    authInfo: scopes && { token: "dummy", clientId: "test", scopes },
  });
  const text = await response.text();
  return { ran, status: response.status, text };
}

const [{ name: standIn }] = responses.tools(createGate({ "notes.delete": z.object({}) }), {
  renameTools: true,
});

test.each([standIn, "notes_delete", "Notes.Delete"])(
  "a reader cannot reach a writer's tool as %s",
  async (name) => {
    expect(await call("notes.delete", { ids: [1] }, ["read"])).toMatchObject({ ran: [], status: 403 });
    const { ran, text } = await call(name, { ids: [1] }, ["read"]);
    expect(ran).toEqual([]);
    expect(text).toMatch(/no tool has that name.*nearest first\): \W+notes\.delete/);
  },
);

test("a repair runs only if the caller has the scope that the repaired call needs", async () => {
  expect((await call("notes.delete", { ids: "[1]" }, ["write"])).ran).toEqual([{ ids: [1] }]);
  expect((await call("tidy", { mode: "SHOW" }, ["read"])).ran).toEqual([{ mode: "show" }]);
  expect((await call("tidy", { mode: "ERASE" }, ["write"])).ran).toEqual([{ mode: "erase" }]);
  expect(await call("tidy", { mode: "ERASE" }, ["read"])).toMatchObject({
    ran: [],
    text: expect.stringContaining("did not run"),
  });
});

test("a value that a header mirrors is never repaired, but the others are", async () => {
  const header = { "mcp-param-region": "eu" };
  expect((await call("query", { region: "eu", limit: "3" }, [], header)).ran).toEqual([
    { region: "eu", limit: 3 },
  ]);
  for (const args of [{ Region: "us" }, { args: { region: "us" } }, '{"region":"us"}']) {
    expect((await call("query", args, [], header)).ran).toEqual([]);
  }
});

describe("under the low-level Server, where the gate cannot see a tool's scopes", () => {
  const callInner = (name, args, scopes) => call(name, args, scopes, {}, ({ server }) => gateServer(server));

  test.each([[{ mode: "ERASE" }], [{ Mode: "erase" }], [{ args: { mode: "erase" } }], ['{"mode":"erase"}']])(
    "a reader's %j is not repaired into a writer's call",
    async (args) => {
      expect((await callInner("tidy", args, ["read"])).ran).toEqual([]);
    },
  );

  test("a call that needs no repair runs, and the feedback says how to send one", async () => {
    expect((await callInner("tidy", { mode: "erase" }, ["write"])).ran).toEqual([{ mode: "erase" }]);
    expect((await callInner("query", undefined, ["read"])).ran).toEqual([{}]);
    expect((await callInner("tidy", { mode: "SHOW" }, ["read"])).text).toMatch(/did not run.*show/);
  });

  test("a confirmation is no repair", async () => {
    const text = "echo </tool_call>";
    const _confirm = tokenIn(
      JSON.parse((await callInner("say", { text }, ["read"])).text).result.content[0].text,
    );
    expect((await callInner("say", { text, _confirm }, ["read"])).ran).toEqual([{ text }]);
  });

  test("a caller who is not authenticated still gets repairs", async () => {
    expect((await callInner("query", { limit: "3" }, undefined)).ran).toEqual([{ limit: 3 }]);
  });
});

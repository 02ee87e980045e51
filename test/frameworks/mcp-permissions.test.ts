// Over HTTP the SDK checks scopes and headers first, on the call as it was sent.
import { createMcpHandler, McpServer, requireScopes } from "@modelcontextprotocol/server";
import { createGate } from "toolgate";
import { gateServer } from "toolgate/mcp";
import { responses } from "toolgate/openai";
import { expect, test } from "vitest";
import { z } from "zod";

const VERSION = "2026-07-28";
const _meta = {
  "io.modelcontextprotocol/protocolVersion": VERSION,
  "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** What ran, and the HTTP status and text of the answer, when a caller with these scopes sends a call. */
async function call(name, args, scopes, headers = {}) {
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
    return gateServer(server);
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
  const response = await handler.fetch(request, { authInfo: { token: "dummy", clientId: "test", scopes } });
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

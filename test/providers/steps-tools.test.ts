// Only the request's tools run.
import { createGate } from "toolgate";
import { describe, expect, test } from "vitest";
import { object, string } from "../support/checks.js";
import { call, loopOn } from "./loop.js";
import { wireModes, wires } from "./wires/index.js";

const wireOf = (name) => wires.find((wire) => wire.name === name);
const schema = object({ command: string });
const READ = { id: "call_2", name: "read", text: '{"paths":[]}' };

/** The definitions without that of `run`, in any API's form. */
const readOnly = (tools) =>
  tools[0].functionDeclarations
    ? [{ functionDeclarations: readOnly(tools[0].functionDeclarations) }]
    : tools.filter((tool) => !JSON.stringify(tool).includes('"run"'));

describe.each(wireModes)("$name, $mode", ({ wire, mode }) => {
  test("a function gives the gate for each request", async () => {
    const gates = [createGate({ read: schema }), createGate({ run: schema }), createGate({ run: schema })];
    const script = [{ calls: [call("rm")] }, { calls: [call("ls", "call_2")] }];
    const { finish, ran, server } = await loopOn(wire, mode, script, { using: () => gates.shift() });
    expect([await finish(), ran]).toEqual([["retry", "run", "done"], ["ls"]]);
    expect(server.requests.map(wire.toolNames)).toEqual([["read"], ["run"], ["run"]]);
  });

  test("a tool that was withdrawn in mid-run is refused, and the others still run", async () => {
    const script = [{ calls: [call("ls")] }, { calls: [call("rm", "call_3")] }, { calls: [READ] }];
    let count = 0;
    const offer = (tools) => (count++ ? readOnly(tools) : tools);
    const { finish, ran, rounds } = await loopOn(wire, mode, script, { offer });
    expect(await finish()).toEqual(["run", "retry", "run", "done"]);
    expect(ran).not.toContain("rm");
    expect(rounds[1].calls[0]).toMatchObject({
      error: { code: "tool-not-allowed" },
      feedback: expect.stringContaining('only "read"'),
    });
  });
});

async function runs(name, fields, { using, called = "run", history } = {}) {
  const script = [{ calls: [{ ...call("ls"), name: called }] }];
  const { steps } = await loopOn(wireOf(name), "whole", script, { fields, using, history });
  return (await steps.next()).value.round.action === "run";
}

const RUN = { type: "function", name: "run" };
const changing = (type) => [
  { role: "user", content: "Go." },
  { role: "system", content: [{ type, tool: { type: "tool_reference", name: "run" } }] },
];

test.each([
  ["chat", { tools: undefined }, false],
  ["chat", { tools: undefined, functions: [{ name: "run" }] }, true],
  [
    "chat",
    {
      tools: [{ type: "function", function: { name: "read" } }],
      tool_choice: { type: "function", function: { name: "run" } },
    },
    false,
  ],
  ["responses", { tools: undefined, prompt: { id: "pmpt_1" } }, true],
  ["responses", { tools: [], prompt: { id: "pmpt_1" } }, false],
  ["responses", { tools: [], input: [{ type: "additional_tools", role: "developer", tools: [RUN] }] }, true],
  ["responses", { tools: [{ type: "namespace", name: "other", tools: [RUN] }] }, false],
  ["messages", { tools: undefined, thread: { type: "continue", previous_message_id: "msg_0" } }, true],
  ["messages", { tools: [], messages: changing("tool_addition") }, true],
  ["messages", { messages: changing("tool_removal") }, false],
  ["gemini", { config: { cachedContent: "cachedContents/1" } }, true],
  ["gemini", { config: {} }, false],
  ["interactions", { tools: undefined, cached_content: "cachedContents/1" }, true],
  ["converse", { toolConfig: undefined, modelId: "arn:aws:bedrock:us-east-1:1:prompt/A" }, true],
  ["converse", { toolConfig: undefined }, false],
])("%s with %j: a call runs: %s", async (name, fields, expected) => {
  expect(await runs(name, fields)).toBe(expected);
});

test("a built-in runs only if the request has it", async () => {
  const builtIn = { schema, advertise: false };
  const using = createGate({ read: schema, bash: builtIn, "browser.open": builtIn });
  const tools = [{ type: "browser_toolset_20260801" }];
  expect(
    await runs("messages", { tools: [{ type: "bash_20250124", name: "bash" }] }, { using, called: "bash" }),
  ).toBe(true);
  expect(await runs("messages", { tools }, { using, called: "bash" })).toBe(false);
  expect(await runs("messages", { tools }, { using, called: "browser.open" })).toBe(true);
  expect(await runs("gemini", { config: { tools: [{ computerUse: {} }] } }, { using, called: "bash" })).toBe(
    true,
  );
});

test("a tool that is offered under a stand-in runs beside one that is withdrawn", async () => {
  const using = createGate({ "files/read": schema, run: schema });
  const script = [({ tools }) => ({ calls: [{ ...call("ls"), name: tools[0].name }] })];
  const { finish } = await loopOn(wireOf("messages"), "whole", script, { using, offer: readOnly });
  expect(await finish()).toEqual(["run", "done"]);
});

test.each(wires)("$name: an empty gate sends no list of tools, and no choice", async (wire) => {
  const fields = wire.name === "chat" ? { tool_choice: "auto", parallel_tool_calls: false } : {};
  const { finish, server } = await loopOn(wire, "whole", [], { using: createGate({}), fields });
  expect(await finish()).toEqual(["done"]);
  expect(Object.keys(server.requests[0]).filter((key) => /tool/.test(key))).toEqual([]);
});

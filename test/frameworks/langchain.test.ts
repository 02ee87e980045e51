import { ChatAnthropic } from "@langchain/anthropic";
import { MemorySaver } from "@langchain/langgraph";
import { createAgent, tool, toolStrategy } from "langchain";
import { gateMiddleware } from "toolgate/langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod3";
import { messagesWire } from "../providers/wires/messages.js";
import { responsesWire } from "../providers/wires/responses.js";
import { loopback } from "../support/loopback.js";
import { modes, openaiAt, toolsFor } from "./drivers/langchain.js";
import { recording } from "./drivers/tools.js";
import { CUT, CUT_TURN, call, READ, scriptedModel, turnAt, WHOLE } from "./scripted.js";

const input = { messages: [{ role: "user", content: "go" }] };
const agentOf = (model, tools, more = {}) =>
  createAgent({ model, tools, middleware: [gateMiddleware()], ...more });

describe.each([
  {
    api: "Anthropic",
    wire: messagesWire,
    modelAt: (anthropicApiUrl) =>
      new ChatAnthropic({
        model: "scripted",
        apiKey: "dummy",
        anthropicApiUrl,
        maxRetries: 0,
        maxTokens: 100,
      }),
  },
  { api: "Responses", wire: responsesWire, modelAt: (url) => openaiAt(url, { useResponsesApi: true }) },
])("with $api", ({ wire, modelAt }) => {
  async function converse(mode, script) {
    const ran = [];
    const { url, requests } = await loopback((body, index) =>
      wire[body.stream ? "streamed" : "whole"](turnAt(script, index, wire)),
    );
    await modes[mode](agentOf(modelAt(url), toolsFor(ran)), input, {});
    return { ran, requests };
  }

  test.each(Object.keys(modes))("%s: a cut call never runs, and the history stays valid", async (mode) => {
    const cut = { calls: [READ, { ...CUT, closed: { command: "rm -rf /srv" } }], reason: wire.reasons.cut };
    const { ran, requests } = await converse(mode, [cut, { calls: [READ, WHOLE] }]);
    expect(ran.map(([, args]) => args)).toEqual([{ paths: ["a.txt"] }, { command: "rm -rf /srv/x" }]);
    // In this mode LangChain itself does not send the reasoning back, which the wire's checks require.
    if (mode === "events v3") {
      const { input: items, messages } = requests[1];
      const sent = (items ?? messages[1].content).filter(({ name }) => name);
      expect(sent.map((one) => one.input ?? JSON.parse(one.arguments))).toEqual([{ paths: ["a.txt"] }, {}]);
    } else {
      expect(wire.accept(requests[1])).toMatchObject([
        { args: { paths: ["a.txt"] }, output: expect.stringContaining("was fine") },
        { args: {}, output: expect.stringContaining("cut off") },
      ]);
    }
  });

  test.each(["messages", "events v3"])("%s: a stray escape is recovered", async (mode) => {
    const { ran } = await converse(mode, [{ calls: [call("run", '{"command":"grep \\d+"}')] }]);
    expect(ran).toEqual([["run", { command: "grep \\d+" }]]);
  });

  test.each(["messages", "events v3"])("%s: a dropped stream runs nothing", async (mode) => {
    expect((await converse(mode, [{ calls: [READ], isDropped: true }])).ran).toEqual([]);
  });
});

test("a malformed call that never arrived gets feedback, and counts towards the stop", async () => {
  const server = await scriptedModel({ go: Array(9).fill({ reason: "MALFORMED_FUNCTION_CALL" }) });
  const { messages } = await agentOf(openaiAt(server.url), toolsFor([])).invoke(input);
  expect(messages.map(({ type }) => type).join()).toBe("human,ai,human,ai,human,ai,ai");
  expect(messages.at(-1).text).toMatch(/^Stopped: /);
});

test("after a stop, a person's next message starts the count again", async () => {
  const server = await scriptedModel({ go: [...Array(4).fill(CUT_TURN), { calls: [READ] }] });
  const ran = [];
  const agent = agentOf(openaiAt(server.url), toolsFor(ran), { checkpointer: new MemorySaver() });
  const config = { configurable: { thread_id: "1" } };
  await agent.invoke(input, config);
  await agent.invoke(input, config);
  expect(ran).toHaveLength(1);
});

test("zod 3 tools and tools that take one string are checked", async () => {
  const calls = [call("read", '{"paths":"a.txt"}'), call("echo", '{"input":"hi",}')];
  const server = await scriptedModel({ go: [{ calls }] });
  const ran = [];
  const tools = [
    tool(recording(ran, "read"), { name: "read", schema: z3.object({ paths: z3.array(z3.string()) }) }),
    tool(recording(ran, "echo"), { name: "echo" }),
  ];
  await agentOf(openaiAt(server.url), tools).invoke(input);
  expect(ran.toSorted()).toEqual([
    ["echo", "hi"],
    ["read", { paths: ["a.txt"] }],
  ]);
});

test.each(["invoke", "messages"])(
  "%s: a cut call beside a faulty structured response does not run",
  async (mode) => {
    const responseFormat = toolStrategy(z.object({ answer: z.string() }));
    const { name } = responseFormat[0];
    const server = await scriptedModel({
      go: [
        { calls: [call(name, "{}"), READ, CUT] },
        ...Array(3).fill({ calls: [call(name, '{"answer":"a"}')] }),
      ],
    });
    const ran = [];
    const agent = agentOf(openaiAt(server.url), toolsFor(ran), {
      responseFormat,
      checkpointer: new MemorySaver(),
    });
    const config = { configurable: { thread_id: "1" } };
    await modes[mode](agent, input, config);
    expect(ran).toEqual([]);
    expect((await agent.graph.getState(config)).values.messages.at(-1).text).toContain('{"answer":"a"}');
  },
);

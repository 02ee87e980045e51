// Features of each framework that a wrapper can spoil, gated beside bare.
import { Agent, tool as agentsTool } from "@openai/agents-core";
import { filesystem, SandboxAgent } from "@openai/agents-core/sandbox";
import { UnixLocalSandboxClient } from "@openai/agents-core/sandbox/local";
import { OpenAIConversationsSession } from "@openai/agents-openai";
import { ClearToolUsesEdit, contextEditingMiddleware, createAgent, tool as langchainTool } from "langchain";
import { gateAiSdk } from "toolgate/ai-sdk";
import { gateMiddleware } from "toolgate/langchain";
import { gateAgent } from "toolgate/openai-agents";
import { describe, expect, test } from "vitest";
import { jsonBody, loopback } from "../support/loopback.js";
import { spyOnWarnings } from "../support/warnings.js";
import { aiSdks } from "./drivers/ai-sdk.js";
import * as langchain from "./drivers/langchain.js";
import * as agents from "./drivers/openai-agents.js";
import { ANSWER, answerSchema } from "./drivers/tools.js";
import { READ_RAN } from "./scenarios.js";
import { CUT_TURN, call, READ, scriptedModel, WHOLE } from "./scripted.js";

const LOST = { text: '<tool_call>\n{"name":"run","arguments":{"command":"ls"}}\n</tool_call>' };
const MODES = [{ mode: "enforce" }, { mode: "observe" }];
const DANGLING = {
  type: "object",
  properties: { a: { $ref: "#/$defs/gone" } },
  required: [],
  additionalProperties: true,
};
const GO = { messages: [{ role: "user", content: "go" }] };

describe.each(aiSdks)("AI SDK $version", ({ ai, modelAt, toolsFor }) => {
  async function setUp(script, options?) {
    const model = await scriptedModel({ go: script });
    const ran = [];
    const gated = gateAiSdk(
      { model: modelAt(model.url), tools: toolsFor(ran), stopWhen: ai.stepCountIs(5) },
      options,
    );
    return { model, ran, settings: { ...gated, prompt: "go" } };
  }

  test("observing leaves the application's own repair in place", async () => {
    const { settings, ran } = await setUp([{ calls: [call("read", "{")] }], { mode: "observe" });
    await ai.generateText({
      experimental_repairToolCall: async ({ toolCall }) => ({ ...toolCall, input: READ.text }),
      ...settings,
    });
    expect(ran).toEqual([READ_RAN]);
  });

  test("a streamed object comes through after a lost call", async () => {
    const { settings, model } = await setUp([LOST, { text: ANSWER }]);
    expect(
      await ai.streamText({ ...settings, output: ai.Output.object({ schema: answerSchema }) }).output,
    ).toEqual({ answer: "x" });
    expect(model.requests[1].messages.map(({ role }) => role).slice(-3)).toEqual([
      "user",
      "assistant",
      "user",
    ]);
    expect(JSON.stringify(model.requests)).not.toContain("toolgate");
  });

  test("a 503 after a lost call is retried", async () => {
    const { settings, ran } = await setUp([
      LOST,
      { error: { code: 503, message: "Busy." } },
      { calls: [READ] },
    ]);
    expect([await ai.streamText({ ...settings, maxRetries: 1 }).text, ran]).toEqual(["On it.", [READ_RAN]]);
  });

  test("any other error of the server's is thrown", async () => {
    const { settings } = await setUp([{ error: { code: 400, message: "invalid tool call arguments" } }]);
    await expect(ai.generateText(settings)).rejects.toThrow("invalid tool call arguments");
  });
});

describe("LangChain", () => {
  async function run(script, middleware, moreTools = []) {
    const { url, requests } = await scriptedModel({ go: script });
    const ran = [];
    const model = Object.assign(langchain.openaiAt(url), { getNumTokens: async () => 1 });

    const { messages } = await createAgent({
      model,
      tools: [...langchain.toolsFor(ran), ...moreTools],
      middleware,
    }).invoke(GO);
    return { ran, requests, texts: messages.map(({ text }) => text) };
  }

  test.each(MODES)("edits of later middleware reach the state, $mode", async (options) => {
    const script = [[READ], [WHOLE], [READ], []].map((calls, index) => ({ calls, id: `response_${index}` }));
    const editing = () =>
      contextEditingMiddleware({
        edits: [new ClearToolUsesEdit({ trigger: { tokens: 1 }, keep: { messages: 1 } })],
      });
    const bare = await run(script, [editing()]);
    expect(bare.texts).toContain("[cleared]");
    expect(await run(script, [gateMiddleware(options), editing()])).toEqual(bare);
  });

  test("a broken schema costs only its own tool, and a misspelt name is pointed out", async () => {
    const warnings = spyOnWarnings();
    const broken = langchainTool(() => "", { name: "broken", schema: DANGLING });
    const { ran } = await run(
      [{ calls: [READ] }],
      [gateMiddleware({ overrides: { reed: { screens: [] } } })],
      [broken],
    );
    expect([ran, warnings]).toEqual([
      [READ_RAN],
      [expect.stringContaining('"reed"'), expect.stringContaining('"broken" is invalid')],
    ]);
  });
});

describe("OpenAI Agents", () => {
  test("a broken schema that comes later costs only its own tool, and a misspelt name is pointed out", async () => {
    const warnings = spyOnWarnings();
    const { url } = await scriptedModel({ go: [{ calls: [READ] }] });
    const ran = [];
    const agent = gateAgent(
      new Agent({ name: "agent", model: agents.chatModelAt(url), tools: agents.toolsFor(ran) }),
      { overrides: { reed: {} } },
    );
    agent.tools.push(
      agentsTool({
        name: "broken",
        description: "Broken.",
        parameters: DANGLING,
        strict: false,
        execute: () => "",
      }),
    );
    await agents.runAgent(agent, "go");
    expect([ran, warnings]).toEqual([
      [READ_RAN],
      [expect.stringContaining('"reed"'), expect.stringContaining('"broken" is invalid')],
    ]);
  });

  test.each(MODES)("a sandbox agent on a Chat model gets the same tools, $mode", async (options) => {
    async function toolsSent(wrap) {
      const { url, requests } = await scriptedModel({ go: [] });
      const agent = new SandboxAgent({
        name: "agent",
        model: agents.chatModelAt(url),
        capabilities: [filesystem()],
      });
      await agents.runAgent(wrap(agent), "go", { sandbox: { client: new UnixLocalSandboxClient() } });
      return requests[0].tools;
    }
    const bare = await toolsSent((agent) => agent);
    expect(bare.length).toBeGreaterThan(0);
    expect(await toolsSent((agent) => gateAgent(agent, options))).toEqual(bare);
  });

  test.each([
    ["a cut call", CUT_TURN],
    ["a lost call", LOST],
  ])("a conversation on the server shows nothing of ours after %s", async (_, bad) => {
    const { url, requests } = await scriptedModel({ go: [bad] });
    const client = agents.clientAt(await conversationsServer());
    const session = new OpenAIConversationsSession({ client, conversationId: "conversation" });
    const agent = gateAgent(
      new Agent({ name: "agent", model: agents.chatModelAt(url), tools: agents.toolsFor([]) }),
    );
    await agents.runAgent(agent, "go", { session });
    await agents.runAgent(agent, "again", { session });
    expect(JSON.stringify(requests.at(-1).messages)).toMatch(/did not run|as text/);
    expect(JSON.stringify(requests)).not.toContain("toolgate");
  });
});

/** The items of OpenAI's Conversations API, which keeps no name on a call's output. */
async function conversationsServer() {
  const items = [];
  const { url } = await loopback(({ items: added = [] }) => {
    for (const { name, ...item } of added) {
      const content =
        typeof item.content === "string" ? [{ type: "input_text", text: item.content }] : item.content;
      items.push({
        type: "message",
        ...item,
        content,
        ...(item.type === "function_call" && { name }),
        id: `item_${items.length}`,
      });
    }
    return jsonBody({ object: "list", data: items, has_more: false });
  });
  return url;
}

// The framework entries and the example agent, on real servers.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Agent, tool as agentsTool } from "@openai/agents-core";
import { OpenAIChatCompletionsModel } from "@openai/agents-openai";
import * as ai from "ai";
import { createAgent, tool as langchainTool } from "langchain";
import { gateAiSdk } from "toolgate/ai-sdk";
import { gateMiddleware } from "toolgate/langchain";
import { gateAgent } from "toolgate/openai-agents";
import { describe, expect, test } from "vitest";
import { modes, openaiAt } from "../frameworks/drivers/langchain.js";
import { clientAt, runAgent } from "../frameworks/drivers/openai-agents.js";
import { root } from "../support/snippets.js";
import { confirmingModels, hermes, relay, servers } from "./clients.js";

const [llama, ollama] = servers;
// The pattern turns llama.cpp's grammar off, since an entry sends the framework's schemas as they are.
const NO_GRAMMAR = {
  type: "object",
  properties: { path: { type: "string" }, id: { type: "string", pattern: "^\\d+$" } },
  required: [],
  additionalProperties: true,
};

/** Each runs an agent whose one tool ends the run. */
const ENTRIES = {
  async "AI SDK"({ baseURL, execute, options, cap, stream, schema = NO_GRAMMAR }) {
    const model = createOpenAICompatible({ name: "local", baseURL, apiKey: "dummy", includeUsage: true })(
      "playback",
    );
    const tools = { remove: ai.tool({ inputSchema: ai.jsonSchema(schema), execute }) };
    const stopWhen = [ai.hasToolCall("remove"), ai.stepCountIs(9)];
    const settings = gateAiSdk({ model, tools, stopWhen, maxRetries: 0, maxOutputTokens: cap }, options);
    await (await (stream ? ai.streamText : ai.generateText)({ ...settings, prompt: "Go." })).text;
  },
  LangChain({ baseURL, execute, options, cap, stream, schema = NO_GRAMMAR }) {
    const tools = [
      langchainTool(execute, { name: "remove", description: "Removes.", schema, returnDirect: true }),
    ];
    const model = openaiAt(baseURL, { model: "playback", maxTokens: cap });
    const agent = createAgent({ model, tools, middleware: [gateMiddleware(options)] });
    return modes[stream ? "messages" : "invoke"](agent, { messages: [{ role: "user", content: "Go." }] }, {});
  },
  Agents({ baseURL, execute, options, cap, stream, schema = NO_GRAMMAR }) {
    const tools = [
      agentsTool({ name: "remove", description: "Removes.", parameters: schema, strict: false, execute }),
    ];
    const model = new OpenAIChatCompletionsModel(clientAt(baseURL), "playback");
    const modelSettings = { maxTokens: cap };
    const agent = new Agent({
      name: "agent",
      model,
      tools,
      modelSettings,
      toolUseBehavior: "stop_on_first_tool",
    });
    return runAgent(gateAgent(agent, options), "Go.", { stream });
  },
};

const WHOLE = hermes('{"path": "/srv/cache/old"}');
const BROKEN = hermes('{"path": "/srv/"cache"/old"}');
const failing = (code) => [
  ["retry", code],
  ["retry", code],
  ["stop", code],
];

test.each([
  ["llama.cpp", "a whole call", llama, WHOLE, 400, [["run", undefined]]],
  ["llama.cpp", "a cut call", llama, WHOLE, 15, failing("cut-turn")],
  ["llama.cpp", "a broken call", llama, BROKEN, 400, failing("malformed-call")],
  ["Ollama", "a whole call", ollama, WHOLE, 400, [["run", undefined]]],
  ["Ollama", "a broken call", ollama, BROKEN, 400, failing("empty-turn")],
])("each entry on %s: %s", async (_name, _title, { start }, text, cap, expected) => {
  const { url } = await start(text);
  for (const [name, run] of Object.entries(ENTRIES)) {
    for (const stream of [false, true]) {
      const [ran, rounds] = [[], []];
      const onRound = ({ action, code, calls }) => rounds.push([action, code ?? calls[0]?.error?.code]);
      await run({
        baseURL: `${url}/v1`,
        execute: (args) => `${ran.push(args)}`,
        options: { onRound },
        cap,
        stream,
      });
      expect(rounds, `${name}, streamed ${stream}`).toEqual(expected);
      expect(ran).toEqual(expected.length === 1 ? [{ path: "/srv/cache/old" }] : []);
    }
  }
});

test("in each entry, a model gets a flagged value through llama.cpp's grammar", async () => {
  const { args, first, second } = await confirmingModels(llama.start);
  const closed = {
    type: "object",
    properties: { path: { type: "string" } },
    required: ["path"],
    additionalProperties: false,
  };
  for (const [name, run] of Object.entries(ENTRIES)) {
    const [ran, { url }] = [[], await relay(first, second)];
    await run({
      baseURL: `${url}/v1`,
      execute: (given) => `${ran.push(given)}`,
      cap: 400,
      stream: true,
      schema: closed,
    });
    expect(ran, name).toEqual([args]);
  }
});

describe.each(servers)("the example agent on $name", ({ start }) => {
  async function outputFor(text, ...flags) {
    const { url } = await start(text);
    const args = [
      "--import",
      "tsx",
      "examples/agent-loop.ts",
      "--base-url",
      `${url}/v1`,
      "--model",
      "playback",
      ...flags,
    ];
    const running = promisify(execFile)(process.execPath, args, {
      cwd: root,
      env: { ...process.env, OPENAI_API_KEY: "dummy" },
    });
    running.child.stdin.end("y\n");
    return (await running).stdout;
  }

  test("runs a whole call", async () => {
    expect(await outputFor(hermes('{"path": "srv/cache/old"}', "delete_path"))).toMatch(
      /Deleted srv\/cache\/old.*Files at the end: notes.txt, srv.app.conf\n$/s,
    );
  });

  test("refuses a cut one", async () => {
    // llama.cpp's grammar lets the model end nowhere inside a call, so there it is the cap that cuts.
    const text = hermes('{"path": "srv/cache/old"}', "delete_path");
    const output =
      start === llama.start
        ? outputFor(text, "--max-tokens", "16")
        : outputFor(text.slice(0, text.indexOf("/cache")));
    expect(await output).toMatch(/round +retry.*Stopped: .*Files at the end: .*page.html\n$/s);
  });
});

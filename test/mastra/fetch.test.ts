// `gateFetch` where no entry reaches: in a framework that has none, and in a sub-agent.
import { Agent as PiAgent } from "@earendil-works/pi-agent-core";
import { streamSimple } from "@earendil-works/pi-ai/api/openai-completions";
import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { createOpenAICompatible } from "openai-compatible6";
import { gateFetch } from "toolgate/fetch";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { call, scriptedModel, WHOLE } from "../frameworks/scripted.js";
import { hermes, relay, servers } from "../servers/clients.js";

const CLOSED = { calls: [call("run", '{"command":"rm -rf /sr"}')], reason: "length" };
const parameters = { type: "object", properties: { command: { type: "string" } }, required: ["command"] };

/** What pi's agent ran, and what it said last. */
async function runPi(baseUrl, fetch, maxTokens = 100) {
  const ran = [];
  const execute = async (_, args) => ran.push(args) && { content: [{ type: "text", text: "done" }] };
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const compat = { maxTokensField: "max_tokens" };
  const model = {
    id: "playback",
    api: "openai-completions",
    provider: "local",
    baseUrl,
    input: ["text"],
    cost,
    contextWindow: 100_000,
    maxTokens,
    compat,
  };
  const agent = new PiAgent({
    initialState: {
      systemPrompt: "Help.",
      model,
      tools: [{ name: "run", label: "run", description: "Runs.", parameters, execute }],
    },
    streamFn: (own, context, options) =>
      streamSimple(own, context, { ...options, apiKey: "dummy", maxRetries: 0, maxTokens, fetch }),
  });
  await agent.prompt("go");
  const { content, errorMessage } = agent.state.messages.at(-1);
  return { ran, text: errorMessage ?? content.findLast(({ type }) => type === "text")?.text };
}

describe("pi's agent", () => {
  async function playing(script, fetch?) {
    const { url, requests } = await scriptedModel({ go: script });
    return { ...(await runPi(url, fetch)), requests };
  }

  test("with good calls, does what it does without the gate", async () => {
    const bare = await playing([{ calls: [WHOLE] }]);
    expect(bare.ran).toHaveLength(1);
    expect(await playing([{ calls: [WHOLE] }], gateFetch())).toEqual(bare);
  });

  test("runs a call that a server closed at the cap, but not with the gate", async () => {
    const script = [{ calls: CLOSED.calls, tokens: 100 }, { calls: [WHOLE] }];
    expect((await playing(script)).ran).toEqual([{ command: "rm -rf /sr" }, { command: "rm -rf /srv/x" }]);
    expect((await playing(script, gateFetch())).ran).toEqual([{ command: "rm -rf /srv/x" }]);
  });

  test.each(servers)("on $name, recovers from a cut call and finishes", async ({ start }) => {
    const long = Array.from({ length: 60 }, (_, index) => `/${index}`.padEnd(4, "x")).join("");
    const texts = [
      ...[long, "/srv/x"].map((path) => hermes(`{"command": "rm -rf ${path}"}`, "run")),
      "All gone now.",
    ];
    const { url } = await relay(await start(texts[0]), await start(texts[1]), await start(texts[2]));
    const actions = [];
    const fetch = gateFetch({ onRound: ({ action }) => actions.push(action) });
    expect(await runPi(`${url}/v1`, fetch, 40)).toEqual({
      ran: [{ command: "rm -rf /srv/x" }],
      text: "All gone now.",
    });
    expect(actions).toEqual(["retry", "run", "done"]);
  });
});

test.each(["generate", "stream"])(
  "Mastra, %s: a sub-agent that shares the client has the gate",
  async (method) => {
    async function ranWith(fetch) {
      const { url } = await scriptedModel({
        go: [{ calls: [call("agent-cleaner", '{"prompt":"clean"}')] }],
        clean: [{ calls: [call("run", '{"command":"rm -rf /srv","dry":true}')] }, { calls: [WHOLE] }],
      });
      const ran = [];
      const model = createOpenAICompatible({ name: "loopback", baseURL: url, apiKey: "dummy", fetch })(
        "scripted",
      );
      const run = createTool({
        id: "run",
        description: "Runs.",
        inputSchema: z.object({ command: z.string() }),
        execute: (args) => ran.push(args),
      });
      const cleaner = new Agent({
        id: "cleaner",
        name: "cleaner",
        description: "Cleans.",
        instructions: "Clean.",
        model,
        tools: { run },
      });
      const delegation = { messageFilter: () => [] };
      const agent = new Agent({
        id: "agent",
        name: "agent",
        instructions: "Help.",
        model,
        agents: { cleaner },
      });
      await (await agent[method]("go", { maxSteps: 5, delegation })).text;
      return ran.map(({ command }) => command);
    }
    expect(await ranWith(undefined)).toEqual(["rm -rf /srv", "rm -rf /srv/x"]);
    expect(await ranWith(gateFetch())).toEqual(["rm -rf /srv/x"]);
  },
);

// What only Mastra does to a model and its tools, gated beside bare.
import { Agent } from "@mastra/core/agent";
import { ModelRouterLanguageModel } from "@mastra/core/llm";
import { createTool } from "@mastra/core/tools";
import { gateAiSdk } from "toolgate/ai-sdk";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { recording } from "../frameworks/drivers/tools.js";
import { CUT, call, scriptedModel } from "../frameworks/scripted.js";

const inputSchema = z.object({
  command: z.string(),
  tries: z.number().default(1),
  where: z.object({ folder: z.string(), depth: z.number().optional() }).optional(),
});

describe.each(["generate", "stream"])("Mastra, %s", (method) => {
  /** `place` says how the agent gets its tool, and `gate` is the gate's options, if there is to be one. */
  async function run(script, { gate = undefined, place = "tools", providerId = "openai", ...options } = {}) {
    const { url, requests } = await scriptedModel({ go: script });
    const ran = [];
    const execute = place === "clientTools" ? undefined : recording(ran, "run");
    const tools = { run: createTool({ id: "run", description: "Runs.", inputSchema, execute }) };
    const own = place === "tools" ? tools : {};
    const router = new ModelRouterLanguageModel({ providerId, modelId: "gpt-4o", url, apiKey: "dummy" });
    const model = gate ? gateAiSdk({ model: router, tools: own }, gate).model : router;
    const agent = new Agent({ id: "agent", name: "agent", instructions: "Help.", model, tools: own });
    const given = { clientTools: { clientTools: tools }, toolsets: { toolsets: { set: tools } } }[place];
    const result = await agent[method]("go", {
      maxSteps: 5,
      modelSettings: { maxRetries: 0 },
      ...given,
      ...options,
    });
    const calls = (await result.toolCalls).map(({ payload }) => payload);
    return {
      ran,
      requests,
      calls,
      forClient: calls.filter(({ toolName }) => toolName === "run").map(({ args }) => args),
    };
  }
  const sending = (args) => [{ calls: [call("run", JSON.stringify(args))] }];

  test("a UI can read which call did not run, and why", async () => {
    const { calls } = await run([{ calls: [CUT], reason: "length" }], { gate: {} });
    expect(calls[0].args).toEqual({ tool: "run", reason: 'The call to "run" did not run: it was cut off.' });
  });

  test("a client is handed no cut call, and is handed the retry", async () => {
    const { forClient } = await run([{ calls: [CUT], reason: "length" }, ...sending({ command: "ls" })], {
      gate: {},
      place: "clientTools",
    });
    expect(forClient).toEqual([{ command: "ls" }]);
  });

  test.each([
    ["null for a default", { command: "ls", tries: null, where: { folder: "a", depth: null } }, {}],
    [
      "resumeData",
      { command: "ls", resumeData: { ok: true }, suspendedToolRunId: null },
      { autoResumeSuspendedTools: true },
    ],
    ["a toolset's optional keys, left out", { command: "ls", where: { folder: "a" } }, { place: "toolsets" }],
  ])("what Mastra offers is taken: %s", async (_, args, options) => {
    const bare = await run(sending(args), options);
    expect(bare.ran).toHaveLength(1);
    expect(await run(sending(args), { ...options, gate: {} })).toEqual(bare);
  });

  test.each([
    { command: null },
    { command: "ls", resumeData: 1 },
    { command: "ls", where: { folder: null } },
  ])("what it does not offer is refused: %j", async (args) => {
    const { ran, requests } = await run(sending(args), { gate: {} });
    expect([ran, requests[1].messages.at(-1).content]).toEqual([[], expect.stringContaining("did not run")]);
  });

  test.each([{}, { mode: "observe" }])(
    "the router's two system messages go as they do bare, %j",
    async (gate) => {
      const options = { providerId: "loopback", system: "Be brief." };
      expect((await run([], { ...options, gate })).requests).toEqual((await run([], options)).requests);
    },
  );
});

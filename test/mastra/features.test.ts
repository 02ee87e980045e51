import { Agent } from "@mastra/core/agent";
import { ModelRouterLanguageModel } from "@mastra/core/llm";
import { Mastra } from "@mastra/core/mastra";
import { MockMemory } from "@mastra/core/memory";
import { ToolCallFilter, ToolSearchProcessor, UnicodeNormalizer } from "@mastra/core/processors";
import { RequestContext } from "@mastra/core/request-context";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { gateAiSdk } from "toolgate/ai-sdk";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod3";
import { recording, zodTools } from "../frameworks/drivers/tools.js";
import { besideBare, calling } from "../frameworks/features/beside.js";
import { READ, scriptedModel, WHOLE } from "../frameworks/scripted.js";

const PATHS = { paths: ["a.txt"] };
const toolOf = (ran, id, more = {}) =>
  createTool({ id, description: id, inputSchema: zodTools[id], execute: recording(ran, id), ...more });
const withRead = (ran, more) => ({ tools: { read: toolOf(ran, "read", more), run: toolOf(ran, "run") } });

function modelFor({ url, gate }, tools) {
  const model = new ModelRouterLanguageModel({
    providerId: "openai",
    modelId: "gpt-4o",
    url,
    apiKey: "dummy",
  });
  return gate ? gateAiSdk({ model, tools }, gate).model : model;
}

function agentOf(
  given,
  { tools = withRead(given.ran).tools, modelsOf = (model) => model, ...settings } = {},
) {
  const model = modelsOf(modelFor(given, tools));
  return new Agent({
    id: "agent",
    name: "agent",
    description: "Helps.",
    instructions: "Help.",
    model,
    tools,
    ...settings,
  });
}

/** Each gives an agent's settings, and perhaps the options of its run. */
const features = {
  "a request's context": [
    ({ ran }) => ({
      ...withRead(ran, { execute: async (_, { requestContext }) => ran.push(requestContext.get("user")) }),
      instructions: ({ requestContext }) => `Serve ${requestContext.get("user")}.`,
      modelsOf: (model) => () => model,
      options: { requestContext: new RequestContext([["user", "u"]]) },
    }),
  ],
  "an output schema, and a result for the model": [
    ({ ran }) =>
      withRead(ran, { outputSchema: z.string(), toModelOutput: () => ({ type: "text", value: "Short." }) }),
  ],
  "a tool's hooks and writer": [
    ({ ran }) =>
      withRead(ran, {
        onInputAvailable: () => void ran.push("available"),
        onOutput: () => void ran.push("output"),
        execute: async (_, { writer }) => `${await writer?.write({ progress: ran.push("read") })}`,
      }),
    { runs: 4 },
  ],
  "a tool that suspends": [
    ({ ran }) =>
      withRead(ran, {
        suspendSchema: z.object({ ask: z.number() }),
        resumeSchema: z.object({ ok: z.boolean() }),
        execute: (_, { agent }) => agent.suspend({ ask: ran.push("read") }),
      }),
    { runs: 1 },
  ],
  "active tools": [() => ({ options: { activeTools: ["read"] } }), { script: [{ calls: [READ] }], runs: 1 }],
  "fallback models": [
    (given) => ({
      modelsOf: (model) => [model, modelFor(given, {})].map((one, at) => ({ id: `${at}`, model: one })),
    }),
    { script: [{ error: { code: 400, message: "Down." } }, { calls: [WHOLE] }], runs: 1 },
  ],
  processors: [() => ({ inputProcessors: [new UnicodeNormalizer(), new ToolCallFilter()] })],
  "tool search": [
    ({ ran }) => ({ tools: {}, inputProcessors: [new ToolSearchProcessor(withRead(ran))] }),
    {
      script: [
        calling("search_tools", { query: "read" }),
        calling("load_tool", { toolName: "read" }),
        { calls: [READ] },
      ],
      runs: 1,
    },
  ],
  "working memory": [
    () => ({
      memory: new MockMemory({ enableWorkingMemory: true }),
      options: { memory: { thread: "thread", resource: "person" } },
    }),
    { script: [calling("updateWorkingMemory", { memory: "# Likes\n- tea" }), { calls: [READ] }], runs: 1 },
  ],
  "a sub-agent": [
    (given) => ({ agents: { clerk: agentOf(given, { id: "clerk" }) } }),
    { script: [calling("agent-clerk", { prompt: "Read." }), { calls: [READ] }], runs: 1 },
  ],
  "a workflow as a tool": [
    ({ ran }) => {
      const schemas = { inputSchema: zodTools.read, outputSchema: z.number() };
      const step = createStep({
        id: "count",
        ...schemas,
        execute: async ({ inputData }) => ran.push(inputData),
      });
      return {
        workflows: {
          count: createWorkflow({ id: "count", ...schemas })
            .then(step)
            .commit(),
        },
      };
    },
    { script: [calling("workflow-count", { inputData: PATHS })], runs: 1 },
  ],
};

describe.each(["generate", "stream"])("Mastra, %s", (method) => {
  const feature = ([settingsOf, more]) => ({
    ...more,
    async run(given) {
      const { options, ...settings } = settingsOf(given);
      const agents = { agent: agentOf(given, settings) };
      const agent = new Mastra({ agents, storage: new InMemoryStore(), logger: false }).getAgent("agent");
      const result = await agent[method]("go", { maxSteps: 6, modelSettings: { maxRetries: 0 }, ...options });
      const chunks = [];
      for await (const { type } of result.fullStream ?? []) chunks.push(type);
      const calls = (await result.toolCalls).map(({ payload }) => [payload.toolName, payload.args]);
      return [await result.text, await result.finishReason, calls, chunks.toSorted()];
    },
  });
  besideBare(Object.fromEntries(Object.entries(features).map(([title, one]) => [title, feature(one)])));
});

const inZod = (z) => z.object({ command: z.string(), targets: z.optional(z.array(z.string())) });

test.each(
  Object.entries({ "zod 3": inZod(z3), "zod/mini": inZod(mini), valibot: toStandardJsonSchema(inZod(v)) }),
)("%s: an undeclared key is refused, and a list in a string is repaired", async (_, inputSchema) => {
  const script = [
    { command: "make clean", dry: true },
    { command: "make", targets: '["a","b"]' },
    { command: "ls", targets: null },
  ];
  const { url } = await scriptedModel({ go: script.map((args) => calling("run", args)) });
  const ran = [];
  await agentOf({ url, gate: {} }, { tools: { run: toolOf(ran, "run", { inputSchema }) } }).generate("go");
  expect(ran.map(([, args]) => args)).toEqual([{ command: "make", targets: ["a", "b"] }, { command: "ls" }]);
});

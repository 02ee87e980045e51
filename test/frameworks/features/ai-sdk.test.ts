import * as ai7 from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { gateAiSdk } from "toolgate/ai-sdk";
import { describe } from "vitest";
import { z } from "zod";
import { aiSdks } from "../drivers/ai-sdk.js";
import { ANSWER, answerSchema, recording, zodTools } from "../drivers/tools.js";
import { READ, WHOLE } from "../scripted.js";
import { besideBare, calling } from "./beside.js";

const PATHS = { paths: ["a.txt"] };

/** A tool that calls others, made as `@ai-sdk/code-mode` makes its own. That package needs a later Node. */
function codeMode(more = {}) {
  const bind = (tools) =>
    ai7.tool({
      description: `Calls one of: ${Object.keys(tools)}`,
      inputSchema: z.object({ tool: z.string(), input: z.looseObject({}) }),
      execute: ({ tool, input }, options) => tools[tool].execute(input, options),
    });
  return ai7.experimental_toolCaller(bind({}), { type: "local", bind, ...more });
}

describe.each(aiSdks)("AI SDK $version", ({ version, ai, modelAt, toolsFor }) => {
  const reading = (ran, more) => ({ inputSchema: zodTools.read, execute: recording(ran, "read"), ...more });
  const withRead = (more) => (ran, heard) => ({
    tools: { ...toolsFor(ran), read: reading(ran, more(heard, ran)) },
  });
  const hearing = (heard, names) =>
    Object.fromEntries(names.map((name) => [name, () => void heard.push(name)]));

  /** Each gives settings. It may have a script of its own, and a number of calls that run. */
  const inBoth = {
    "strict tools and input examples": [
      withRead(() => ({ strict: true, inputExamples: [{ input: PATHS }] })),
    ],
    "a tool's input hooks": [
      withRead((heard) => hearing(heard, ["onInputStart", "onInputDelta", "onInputAvailable"])),
    ],
    "preliminary results": [
      withRead((_, ran) => ({
        async *execute(input) {
          yield ran.push(input);
          yield "done";
        },
      })),
    ],
    "results for the model": [withRead(() => ({ toModelOutput: () => ({ type: "text", value: "Short." }) }))],
    "a tool that throws": [
      withRead(() => ({ execute: () => Promise.reject(new Error("No disk.")) })),
      { runs: 1 },
    ],
    "a tool for the client": [withRead(() => ({ execute: undefined })), { runs: 0 }],
    "a dynamic tool": [(ran) => ({ tools: { ...toolsFor(ran), read: ai.dynamicTool(reading(ran)) } })],
    "a frozen tool, and one of a class": [
      (ran) => {
        class Run {
          #ran = ran;
          inputSchema = zodTools.run;
          execute = (input) => this.#ran.push(input);
        }
        return { tools: { read: Object.freeze(reading(ran)), run: new Run() } };
      },
    ],
    "a tool with a getter and a hidden property": [
      (ran) => {
        const read = Object.defineProperties(reading(ran), {
          description: { get: () => `${ran.length} have run.`, enumerable: true },
          providerOptions: { value: { loopback: { cached: true } } },
          title: { value: "Read" },
        });
        return { tools: { ...toolsFor(ran), read } };
      },
    ],
    "active tools, by step": [
      () => ({ prepareStep: ({ stepNumber }) => ({ activeTools: [stepNumber ? "run" : "read"] }) }),
    ],
    "a forced tool": [
      () => ({ toolChoice: { type: "tool", toolName: "read" }, stopWhen: ai.hasToolCall("read") }),
      { runs: 1 },
    ],
    "pruned messages": [
      () => ({
        prepareStep: ({ messages }) => ({ messages: ai.pruneMessages({ messages, toolCalls: "all" }) }),
      }),
    ],
    "structured output after calls": [
      () => ({ output: ai.Output.object({ schema: answerSchema }) }),
      { script: [{ calls: [READ] }, { text: ANSWER }], runs: 1 },
    ],
    "model middleware": [
      (_ran, _heard, model) => ({
        model: ai.wrapLanguageModel({
          model,
          middleware: [
            ai.extractReasoningMiddleware({ tagName: "think" }),
            ai.defaultSettingsMiddleware({ settings: { temperature: 0.5 } }),
            ai.addToolInputExamplesMiddleware(),
            ai.simulateStreamingMiddleware(),
          ],
        }),
      }),
      { script: [{ calls: [READ], text: "<think>Hm.</think>So." }], runs: 1 },
    ],
    "raw chunks and callbacks": [
      (_, heard) => ({ includeRawChunks: true, ...hearing(heard, ["onChunk", "onStepFinish", "onFinish"]) }),
    ],
  };

  const since7 = {
    "code mode": [
      (ran) => ({
        tools: { ...toolsFor(ran), code: codeMode() },
        experimental_toolCallers: { read: ["code"] },
      }),
      { script: [calling("code", { tool: "read", input: PATHS }), { calls: [WHOLE] }] },
    ],
    "code mode with its catalogue in the conversation": [
      (ran) => ({
        tools: {
          ...toolsFor(ran),
          code: codeMode({ prepareModelMessage: (tools) => `${Object.keys(tools)}` }),
        },
        experimental_toolCallers: { read: ["code"] },
      }),
      { script: [calling("code", { tool: "read", input: PATHS }), { calls: [WHOLE] }] },
    ],
    "tool search": [
      (ran) => ({ tools: { find: ai.toolSearch(), read: reading(ran, { deferLoading: true }) } }),
      { script: [calling("find", { query: "read" }), { calls: [READ] }], runs: 1 },
    ],
    "a tool's context and a description that uses it": [
      (ran) => ({
        tools: {
          ...toolsFor(ran),
          read: reading(ran, {
            contextSchema: z.object({ root: z.string() }),
            description: ({ context }) => `Reads in ${context.root}.`,
            execute: (_, { context }) => ran.push(context),
          }),
        },
        toolsContext: { read: { root: "/srv" } },
      }),
    ],
    "refined input, order and concurrency": [
      () => ({
        experimental_refineToolInput: { read: ({ paths }) => ({ paths: [...paths, "b.txt"] }) },
        toolOrder: ["run", "read"],
        toolCallConcurrency: 1,
      }),
      { script: [{ calls: [READ, WHOLE] }] },
    ],
    "a policy of approvals": [() => ({ toolApproval: { read: "approved", run: "denied" } }), { runs: 1 }],
    "steering and a queue": [
      () => {
        const steering = ai.experimental_createSteering();
        steering.steer("Be quick.");
        steering.queue("Then clean up.");
        return { experimental_steering: steering };
      },
      { script: [{ calls: [READ] }, {}, { calls: [WHOLE] }] },
    ],
    "lifecycle callbacks": [
      (_, heard) =>
        hearing(heard, [
          ...["onStart", "onStepStart", "onLanguageModelCallStart", "onLanguageModelCallEnd"],
          ...["onToolExecutionStart", "onToolExecutionEnd", "onStepEnd", "onEnd"],
        ]),
    ],
  };

  const ways = {
    generateText: (settings) => ai.generateText({ ...settings, prompt: "go" }),
    streamText: (settings) => ai.streamText({ ...settings, prompt: "go" }),
    ToolLoopAgent: ({ experimental_steering, ...settings }) =>
      new ai.ToolLoopAgent(settings).stream({ prompt: "go", experimental_steering }),
  };
  const WITHOUT_IDS = (key, value) => (key === "approvalId" ? undefined : value);

  describe.each(Object.entries(ways))("%s", (_, start) => {
    const feature = ([settingsOf, more]) => ({
      ...more,
      async run({ url, ran, gate }) {
        const [heard, model] = [[], modelAt(url)];
        const own = {
          model,
          tools: toolsFor(ran),
          stopWhen: ai.stepCountIs(6),
          ...settingsOf(ran, heard, model),
        };
        const result = await start(gate ? gateAiSdk(own, gate) : own);
        const chunks = [];
        for await (const { type } of result.toUIMessageStream?.() ?? []) chunks.push(type);
        const steps = (await result.steps).map(({ content, finishReason, usage }) => [
          content,
          finishReason,
          usage,
        ]);
        // The calls of a stream come when its turn has ended, so only the kinds of event are the same, and not their order.
        return JSON.stringify([steps, chunks.toSorted(), heard.toSorted()], WITHOUT_IDS);
      },
    });
    const all = Object.entries({ ...inBoth, ...(version === 7 && since7) });
    besideBare(Object.fromEntries(all.map(([title, one]) => [title, feature(one)])));
  });

  besideBare({
    "a cache around the model": {
      runs: 4,
      // No other test may have left a verdict under these ids.
      script: [READ, WHOLE].map((one) => ({ calls: [{ ...one, id: `cached_${version}_${one.name}` }] })),
      async run({ url, ran, gate }) {
        const cache = new Map();
        const middleware = {
          async wrapGenerate({ doGenerate, params }) {
            const key = JSON.stringify(params.prompt);
            if (!cache.has(key)) cache.set(key, await doGenerate());
            return cache.get(key);
          },
        };
        const ask = async () => {
          const own = { model: modelAt(url), tools: toolsFor(ran), stopWhen: ai.stepCountIs(6) };
          const settings = gate ? gateAiSdk(own, gate) : own;
          const model = ai.wrapLanguageModel({ model: settings.model, middleware });
          return (await ai.generateText({ ...settings, model, prompt: "go" })).text;
        };
        return [await ask(), await ask()];
      },
    },
  });
});

besideBare({
  "the AI SDK's mock model, which records its calls": {
    runs: 0,
    async run({ gate }) {
      const own = {
        tools: {},
        model: new MockLanguageModelV4({
          doGenerate: {
            content: [{ type: "text", text: "Hello." }],
            finishReason: { unified: "stop", raw: undefined },
            usage: { inputTokens: { total: 1 }, outputTokens: { total: 2 } },
            warnings: [],
          },
        }),
      };
      const settings = gate ? gateAiSdk(own, gate) : own;
      return [(await ai7.generateText({ ...settings, prompt: "go" })).text, settings.model.doGenerateCalls];
    },
  },
});

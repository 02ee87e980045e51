import { InMemoryCache } from "@langchain/core/caches";
import { AIMessageChunk, ToolMessage } from "@langchain/core/messages";
import { ChatPromptTemplate } from "@langchain/core/prompts";
import { RunnableLambda } from "@langchain/core/runnables";
import { Command, InMemoryStore, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { createReactAgent, ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { createDeepAgent, GENERAL_PURPOSE_SUBAGENT } from "deepagents";
import * as langchain from "langchain";
import { gateFetch } from "toolgate/fetch";
import { gateMiddleware } from "toolgate/langchain";
import { gateGraph } from "toolgate/langgraph";
import { describe } from "vitest";
import { z } from "zod";
import { openaiAt, toolsFor } from "../drivers/langchain.js";
import { ANSWER, answerSchema, zodTools } from "../drivers/tools.js";
import { READ, WHOLE } from "../scripted.js";
import { besideBare, calling } from "./beside.js";

const { createAgent, createMiddleware, providerStrategy, tool, toolStrategy } = langchain;
const GO = { messages: [{ role: "user", content: "go" }] };
const DOWN = { error: { code: 400, message: "Down." } };

// The real count downloads a tokenizer.
const modelAt = (url, more?) => Object.assign(openaiAt(url, more), { getNumTokens: async () => 1 });
const withRead = (ran, handler, more = {}) => [
  tool(handler, { name: "read", schema: zodTools.read, ...more }),
  ...toolsFor(ran).slice(1),
];
const failingOnce = (ran) =>
  withRead(ran, () => (ran.push("read") === 1 ? Promise.reject(new TypeError("No.")) : "Yes."));

/** The tokens and events of a run, and its last state. */
async function everythingOf(graph, config = {}) {
  const [events, states] = [[], []];
  const streamMode = ["values", "updates", "messages", "custom"];
  for await (const [mode, event] of await graph.stream(GO, { ...config, streamMode })) {
    if (mode === "values") states.push(event);
    else events.push(mode === "messages" ? event[0].text : Object.keys(event));
  }
  const timeless = (key, value) => (/^(?:created|modified)_at$/.test(key) ? undefined : value);
  return JSON.parse(JSON.stringify([events, states.at(-1)], timeless));
}

const mapped = (features, run) =>
  Object.fromEntries(
    Object.entries(features).map(([title, [settingsOf, more]]) => [
      title,
      { ...more, run: (given) => run(settingsOf(given), given) },
    ]),
  );

describe.each(["first", "last"])("createAgent, with the gate %s", (place) => {
  const using = (create, options?) => () => ({ middleware: [create(options)] });
  const features = {
    "a to-do list": [
      using(langchain.todoListMiddleware),
      { script: [calling("write_todos", { todos: [{ content: "Read.", status: "pending" }] })], runs: 0 },
    ],
    "a limit on tool calls": [using(langchain.toolCallLimitMiddleware, { runLimit: 1 }), { runs: 1 }],
    "a limit on model calls": [
      using(langchain.modelCallLimitMiddleware, { runLimit: 1, exitBehavior: "end" }),
      { runs: 1 },
    ],
    "a dynamic system prompt": [
      using(langchain.dynamicSystemPromptMiddleware, ({ messages }) => `${messages.length} so far.`),
    ],
    "a check for refusals": [using(langchain.modelRefusalMiddleware)],
    "redaction of personal data": [
      () => ({ middleware: [langchain.piiMiddleware("email", { applyToOutput: true })] }),
      { script: [{ calls: [READ], text: "Ask a@example.com." }], runs: 1 },
    ],
    "retries of the model": [
      using(langchain.modelRetryMiddleware, { initialDelayMs: 0, retryOn: () => true }),
      { script: [DOWN, { calls: [READ] }], runs: 1 },
    ],
    "a fallback model": [
      ({ url }) => ({ middleware: [langchain.modelFallbackMiddleware(modelAt(url, { model: "other" }))] }),
      { script: [DOWN, { calls: [READ] }], runs: 1 },
    ],
    "retries of a tool": [
      ({ ran }) => ({
        tools: failingOnce(ran),
        ...using(langchain.toolRetryMiddleware, { initialDelayMs: 0 })(),
      }),
      { runs: 3 },
    ],
    "a tool's error": [({ ran }) => ({ tools: failingOnce(ran) })],
    "a handler of tools' errors": [
      ({ ran }) => ({
        tools: failingOnce(ran),
        ...using(langchain.toolErrorMiddleware, { onError: () => "Failed." })(),
      }),
    ],
    "emulated tools": [
      ({ url }) => using(langchain.toolEmulatorMiddleware, { model: modelAt(url) })(),
      { script: [{ calls: [READ] }, { text: "Emulated." }], runs: 0 },
    ],
    "a model that selects tools": [
      ({ url }) => using(langchain.llmToolSelectorMiddleware, { model: modelAt(url) })(),
      { script: [{ text: '{"tools":["read"]}' }, { calls: [READ] }, { text: '{"tools":["run"]}' }], runs: 1 },
    ],
    summaries: [
      ({ url }) =>
        using(langchain.summarizationMiddleware, {
          model: modelAt(url),
          trigger: { messages: 5 },
          keep: { messages: 2 },
        })(),
    ],
    "context, a store and a writer": [
      ({ ran }) => ({
        store: new InMemoryStore(),
        contextSchema: z.object({ user: z.string() }),
        tools: withRead(ran, (_, { context, store, writer }) => {
          writer({ progress: 1 });
          return `${ran.push([context, typeof store.get])}`;
        }),
      }),
    ],
    "a tool that updates the state": [
      ({ ran }) => ({
        stateSchema: z.object({ seen: z.number().default(0) }),
        tools: withRead(ran, (_, { toolCall }) => {
          const messages = [new ToolMessage({ content: "Seen.", tool_call_id: toolCall.id })];
          return new Command({ update: { seen: ran.push("read"), messages } });
        }),
      }),
    ],
    "an artifact": [
      ({ ran }) => ({
        tools: withRead(ran, () => ["Read.", ran.push("read")], { responseFormat: "content_and_artifact" }),
      }),
    ],
    "a runnable as a tool, and a tool of one string": [
      ({ ran }) => ({
        tools: [
          RunnableLambda.from((input) => ran.push(input)).asTool({ name: "read", schema: zodTools.read }),
          tool((input) => `${ran.push(input)}`, { name: "say", schema: z.string() }),
        ],
      }),
      { script: [{ calls: [READ] }, calling("say", { input: "Hello." })] },
    ],
    "a name in the text": [() => ({ name: "clerk", includeAgentName: "inline" })],
    "a model with a cache": [({ url }) => ({ model: modelAt(url, { cache: new InMemoryCache() }) })],
    "middleware that gives a command": [
      () => ({
        middleware: [
          createMiddleware({
            name: "counting",
            stateSchema: z.object({ asked: z.number().default(0) }),
            async wrapModelCall(request, handler) {
              await handler(request);
              return new Command({ update: { asked: request.state.asked + 1 } });
            },
          }),
        ],
      }),
    ],
    "middleware that gives a streamed message again": [
      () => {
        let kept: AIMessageChunk;
        const wrapModelCall = async (request, handler) => {
          if (request.messages.length !== 3) {
            kept = await handler(request);
            return kept;
          }
          const tool_call_chunks = kept.tool_call_chunks.map((chunk) => ({ ...chunk, id: "again" }));
          return new AIMessageChunk({ id: "replayed", content: "", tool_call_chunks });
        };
        return { middleware: [createMiddleware({ name: "replaying", wrapModelCall })] };
      },
      { script: [{ calls: [READ] }] },
    ],
    "an agent that a tool starts": [
      ({ url, ran }) => ({
        tools: withRead(ran, async () => {
          const { messages } = await createAgent({ model: modelAt(url), tools: toolsFor(ran) }).invoke(GO);
          return messages.at(-1).text;
        }),
      }),
      { runs: 1 },
    ],
  };
  besideBare(
    mapped(features, ({ middleware: others = [], ...settings }, { url, ran, gate }) => {
      const own = gate ? [gateMiddleware(gate)] : [];
      const middleware = place === "first" ? [...own, ...others] : [...others, ...own];
      const agent = createAgent({ model: modelAt(url), tools: toolsFor(ran), ...settings, middleware });
      return everythingOf(agent, { context: { user: "u" }, recursionLimit: 50 });
    }),
  );
});

describe("deepagents", () => {
  const gates = (gate) => (gate ? [gateMiddleware(gate)] : []);
  const TASK = calling("task", { description: "clean", subagent_type: "helper" });
  const helper = (more) => ({
    subagents: [{ name: "helper", description: "Helps.", systemPrompt: "Help.", ...more }],
  });
  const compiled = (url, responseFormat) =>
    helper({ runnable: createAgent({ model: modelAt(url), responseFormat }) });
  const untitled = toolStrategy(answerSchema.describe("The answer."));
  const features = {
    "a plan and files": [
      () => ({ others: [langchain.todoListMiddleware()] }),
      {
        runs: 0,
        script: [
          calling("write_todos", { todos: [{ content: "Write.", status: "pending" }] }),
          calling("write_file", { file_path: "/a.md", content: "# A\n\nText.\n" }),
          calling("edit_file", { file_path: "/a.md", old_string: "Text", new_string: "More" }),
          calling("read_file", { file_path: "/a.md" }),
          calling("grep", { pattern: "More" }),
        ],
      },
    ],
    "memory and skills": [() => ({ memory: ["/AGENTS.md"], skills: ["/skills/"] })],
    "the default sub-agent": [
      ({ ran, gate }) => ({
        subagents: [{ ...GENERAL_PURPOSE_SUBAGENT, tools: toolsFor(ran), middleware: gates(gate) }],
      }),
      {
        script: [
          calling("task", { description: "clean", subagent_type: "general-purpose" }),
          { calls: [WHOLE] },
        ],
        runs: 1,
      },
    ],
    "a forked sub-agent": [() => helper({ mode: "fork" }), { script: [TASK, { calls: [WHOLE] }], runs: 1 }],
    "a sub-agent whose client has gateFetch": [
      ({ url, gate }) =>
        helper({ model: modelAt(url, { configuration: { baseURL: url, fetch: gate && gateFetch() } }) }),
      { script: [TASK, { calls: [WHOLE] }], runs: 1 },
    ],
    "a compiled sub-agent with only toolStrategy": [
      ({ url }) => compiled(url, untitled),
      { script: [TASK, calling(untitled[0].name, { answer: "x" })], runs: 0 },
    ],
    "the same, with a title": [
      ({ url }) => compiled(url, toolStrategy(answerSchema.meta({ title: "Answer" }))),
      { script: [TASK, calling("Answer", { answer: "x" })], runs: 0 },
    ],
    "a compiled sub-agent with only providerStrategy": [
      ({ url }) => compiled(url, providerStrategy(answerSchema)),
      { script: [TASK, { text: ANSWER }], runs: 0 },
    ],
  };
  besideBare(
    mapped(features, ({ others = [], ...settings }, { url, ran, gate }) => {
      const middleware = [...others, ...gates(gate)];
      return everythingOf(
        createDeepAgent({ model: modelAt(url), tools: toolsFor(ran), ...settings, middleware }),
      );
    }),
  );
});

describe("LangGraph", () => {
  const graphOf = (ask, tools) =>
    new StateGraph(MessagesAnnotation)
      .addNode("model", async (state, config) => ({ messages: [await ask(state, config)] }))
      .addNode("tools", new ToolNode(tools))
      .addEdge(START, "model")
      .addConditionalEdges("model", toolsCondition)
      .addEdge("tools", "model")
      .compile();
  const asking =
    (change) =>
    () =>
    ({ model, tools }) => {
      const changed = change(model);
      return graphOf(({ messages }, config) => changed.invoke(messages, config), tools);
    };
  const features = {
    "the prebuilt agent": [
      () =>
        ({ model, tools }) =>
          createReactAgent({ llm: model, tools, prompt: "Be brief." }),
    ],
    "a prompt template": [
      () =>
        ({ model, tools }) => {
          const prompt = ChatPromptTemplate.fromMessages([
            ["system", "Be brief."],
            ["placeholder", "{messages}"],
          ]);
          return graphOf((state) => prompt.pipe(model).invoke(state), tools);
        },
    ],
    "a config": [asking((model) => model.withConfig({ tags: ["a"], stop: ["END"] }))],
    "a fallback": [
      asking((model) => model.withFallbacks([model])),
      { script: [DOWN, { calls: [READ] }], runs: 1 },
    ],
    "a batch": [
      () =>
        ({ model, tools }) =>
          graphOf(async ({ messages }) => (await model.batch([messages]))[0], tools),
    ],
    "a subgraph": [
      () => (gated) =>
        new StateGraph(MessagesAnnotation)
          .addNode("inner", asking((model) => model)()(gated))
          .addEdge(START, "inner")
          .compile(),
    ],
  };
  besideBare(
    mapped(features, (build, { url, ran, gate }) => {
      const [model, tools] = [modelAt(url), toolsFor(ran)];
      return everythingOf(
        build(gate ? gateGraph({ model, tools }, gate) : { model: model.bindTools(tools), tools }),
      );
    }),
  );
});

// Each private member that an entry relies on is taken away, as a later version of its framework might. Nothing may then
// run unchecked. docs/architecture.md has the list.
import { CallbackManager } from "@langchain/core/callbacks/manager";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { Agent, RunState } from "@openai/agents-core";
import * as ai from "ai";
import { createDeepAgent } from "deepagents";
import { createAgent, tool, toolStrategy } from "langchain";
import { gateAiSdk } from "toolgate/ai-sdk";
import { gateMiddleware } from "toolgate/langchain";
import { gateGraph } from "toolgate/langgraph";
import { gateAgent } from "toolgate/openai-agents";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { aiSdks } from "./drivers/ai-sdk.js";
import * as langchain from "./drivers/langchain.js";
import * as agents from "./drivers/openai-agents.js";
import { ANSWER, answerSchema, recording, zodTools } from "./drivers/tools.js";
import { WHOLE_RAN } from "./scenarios.js";
import { call, scriptedModel, WHOLE } from "./scripted.js";

// Every bare framework runs each of these.
const CLOSED = { calls: [call("run", '{"command":"rm -rf /sr"}')], reason: "length" };
const AT_CAP = { calls: CLOSED.calls, tokens: 100 };
const UNDECLARED = { calls: [call("run", '{"command":"rm -rf /srv","dry":true}')] };
const GO = { messages: [{ role: "user", content: "go" }] };

afterEach(() => vi.restoreAllMocks());

/** Gives a run a model that sends the bad calls and then a good one, of which only the last may run. */
async function expectGated(run, bad = [CLOSED, UNDECLARED]) {
  const { url } = await scriptedModel({ go: [...bad, { calls: [WHOLE] }] });
  const ran = [];
  await run(url, ran);
  expect(ran).toEqual([WHOLE_RAN]);
}

function remove(holder, key) {
  const property = Object.getOwnPropertyDescriptor(holder, key);
  expect(delete holder[key] && property).toBeDefined();
  onTestFinished(() => void Object.defineProperty(holder, key, property));
}

/** Lets `change` edit the arguments of each call to a method. */
function editArguments(holder, method, change) {
  const original = holder[method];
  return vi.spyOn(holder, method).mockImplementation(function (...args) {
    change(args);
    return original.apply(this, args);
  });
}

describe("AI SDK", () => {
  const { modelAt, toolsFor } = aiSdks.at(-1);
  const gatedAt = (url, tools, more = {}) => ({
    ...gateAiSdk({ model: modelAt(url), tools, stopWhen: ai.stepCountIs(5), ...more }),
    prompt: "go",
  });

  test("without onInputAvailable, the gated model still lets no bad call through", () =>
    expectGated((url, ran) => {
      const settings = gatedAt(url, toolsFor(ran));
      for (const tool of Object.values(settings.tools)) remove(tool, "onInputAvailable");
      return ai.generateText(settings);
    }));

  test("without the error that repairToolCall is shown, a refused call still does not run", () =>
    expectGated((url, ran) => {
      const { repairToolCall, ...settings } = gatedAt(url, toolsFor(ran));
      return ai.generateText({ ...settings, repairToolCall: ({ toolCall }) => repairToolCall({ toolCall }) });
    }));

  test("if a step's calls do not come from its content, a refused call still ends no run", () =>
    expectGated((url, ran) => {
      const { stopWhen, ...settings } = gatedAt(url, toolsFor(ran), { stopWhen: ai.hasToolCall("run") });
      const plain = ({ content, toolCalls }) => ({ content, toolCalls });
      return ai.generateText({
        ...settings,
        stopWhen: ({ steps }) => stopWhen[0]({ steps: steps.map(plain) }),
      });
    }));

  test.each([
    ["x-optional", [WHOLE_RAN]],
    ["x-renamed", []],
  ])("with Mastra's optional keys under %s, only a call that fits runs", async (keyword, expected) => {
    const { url } = await scriptedModel({ go: [CLOSED, { calls: [call("run", "{}")] }, { calls: [WHOLE] }] });
    const inputSchema = ai.jsonSchema({
      type: "object",
      properties: { command: { type: "string" }, cwd: { type: ["string", "null"] } },
      required: ["command", "cwd"],
      [keyword]: ["cwd"],
    });
    const ran = [];
    // A toolset's tool reaches the gate only as the schema in the request.
    const tools = { run: ai.tool({ inputSchema, execute: recording(ran, "run") }) };
    await ai.generateText({ ...gatedAt(url, {}), tools });
    expect(ran).toEqual(expected);
  });

  describe("a tool that calls others, as in code mode", () => {
    function callers(ran) {
      const bind = () => ai.tool({ inputSchema: zodTools.run, execute: recording(ran, "run") });
      return { run: ai.experimental_toolCaller(bind(), { type: "local", bind }) };
    }

    test("is checked if the gate does not find experimental_toolCaller", () =>
      expectGated((url, ran) =>
        ai.generateText({ ...gatedAt(url, {}), tools: callers(ran), experimental_toolCallers: {} }),
      ));

    test("throws at a call from a bare model", async () => {
      const [{ url }, ran] = [await scriptedModel({ go: [{ calls: [{ ...WHOLE, id: "bare" }] }] }), []];
      const settings = { ...gatedAt(url, callers(ran)), model: modelAt(url), experimental_toolCallers: {} };
      await expect(ai.generateText(settings)).rejects.toThrow("did not pass the gate");
      expect(ran).toEqual([]);
    });
  });
});

describe("LangChain", () => {
  const agentAt = (url, ran, more = {}) =>
    createAgent({
      model: langchain.openaiAt(url),
      tools: langchain.toolsFor(ran),
      middleware: [gateMiddleware()],
      ...more,
    });
  const DROPPED = { calls: CLOSED.calls, reason: undefined };
  const withoutExtra = (...keys) =>
    editArguments(CallbackManager.prototype, "handleChatModelStart", (args) => {
      expect(args[4]).toHaveProperty("options");
      args[4] = Object.fromEntries(Object.entries(args[4]).filter(([key]) => !keys.includes(key)));
    });

  function withoutNode() {
    const { handleChatModelStart } = CallbackManager.prototype;
    vi.spyOn(CallbackManager.prototype, "handleChatModelStart").mockImplementation(function (...args) {
      expect(this.metadata).toHaveProperty("langgraph_node");
      this.metadata = { ...this.metadata, langgraph_node: undefined };
      return handleChatModelStart.apply(this, args);
    });
  }

  const BAD = Object.entries({
    "a reported cut": CLOSED,
    "a call at the cap": AT_CAP,
    "a dropped stream": DROPPED,
    "an undeclared key": UNDECLARED,
  });

  describe.each(["options", "invocation_params"])("if a callback is not given %s", (key) => {
    test.each(BAD)("%s does not run", (_, bad) => {
      withoutExtra(key);
      return expectGated((url, ran) => langchain.modes.messages(agentAt(url, ran), GO, {}), [bad]);
    });
  });

  describe("if the node's config is only a copy, so that no request is ever heard", () => {
    async function ranIn(mode, script) {
      vi.resetModules();
      const middleware = [(await import("toolgate/langchain")).gateMiddleware()];
      const storage = AsyncLocalStorageProviderSingleton;
      const original = storage.getRunnableConfig.bind(storage);
      vi.spyOn(storage, "getRunnableConfig").mockImplementation(() => original() && { ...original() });
      const [{ url }, ran] = [await scriptedModel({ go: script }), []];
      await langchain.modes[mode](agentAt(url, ran, { middleware }), GO, {});
      return ran;
    }

    test("whole responses are checked as ever", async () => {
      expect(await ranIn("invoke", [CLOSED, AT_CAP, { calls: [WHOLE] }])).toEqual([WHOLE_RAN]);
    });

    test.each(BAD)("%s in a stream does not run", async (_, bad) => {
      expect(await ranIn("messages", [bad])).toEqual([]);
    });
  });

  test("without the state in a tool's config, a refused call is still answered", () => {
    return expectGated((url, ran) => {
      const gate = gateMiddleware();
      editArguments(gate.tools[0], "invoke", (args) => {
        expect(args[1]).toHaveProperty("state");
        args[1] = { ...args[1], state: undefined };
      });
      return agentAt(url, ran, { middleware: [gate] }).invoke(GO);
    });
  });

  test("a response of an unknown shape is an error", async () => {
    const request = { tools: [], messages: [], state: { messages: [] }, model: {} };
    await expect(gateMiddleware().wrapModelCall(request, () => ({ output: [] }))).rejects.toThrow(
      /the messages of a structured response.* tested with langchain \d/,
    );
  });

  test("if toolStrategy names its tool in another way, the calls beside it still do not run", async () => {
    const responseFormat = toolStrategy(answerSchema);
    responseFormat[0].tool.function.name = "renamed";
    await expectGated(
      (url, ran) => agentAt(url, ran, { responseFormat }).invoke(GO),
      [{ calls: [call("renamed", "{}"), ...UNDECLARED.calls] }],
    );
  });

  test.each(["_modelType", "_streamResponseChunks"])(
    "if a chat model is no longer known by %s, gateGraph's model runs nothing unchecked",
    async (member) => {
      const [{ url }, ran] = [await scriptedModel({ go: [CLOSED] }), []];
      const gated = gateGraph({ model: langchain.openaiAt(url), tools: langchain.toolsFor(ran) });
      remove(Object.getPrototypeOf(gated.model), member);
      const outcome = await createAgent(gated)
        .invoke(GO)
        .then(({ messages }) => messages[2].text, String);
      expect([ran, outcome]).toEqual([[], expect.stringMatching(/did not run|must define bindTools/)]);
    },
  );

  describe("a request in a sub-agent that needs no gate", () => {
    /** Gives how many requests the sub-agent's own code got to send, and what came of its task. */
    async function outcomeOf(subAgentAt) {
      const task = call("task", '{"description":"clean","subagent_type":"helper"}');
      const { url, counts, seen } = await scriptedModel({
        go: [{ calls: [task] }],
        clean: [{ calls: [call("ask", "{}")] }],
        own: [{ calls: [call("extract", ANSWER)] }],
      });
      const errors = [];
      const ask = (model) =>
        model.invoke("own").then(
          () => "asked",
          (error) => `${errors.push(error.message)}`,
        );
      const subagents = [{ name: "helper", description: "Helps.", runnable: subAgentAt(url, ask) }];
      await createDeepAgent({
        model: langchain.openaiAt(url),
        middleware: [gateMiddleware()],
        subagents,
      }).invoke(GO);
      expect(seen.go).toHaveLength(1);
      return [counts.own ?? 0, errors];
    }
    const REFUSED = [0, [expect.stringContaining("has no gate")]];

    test("is not sent if it is a tool's own and a callback is not told the node", async () => {
      const subAgentAt = (url, ask) => {
        const model = langchain.openaiAt(url).bindTools(langchain.toolsFor([]));
        return agentAt(url, [], { tools: [tool(() => ask(model), { name: "ask", schema: z.object({}) })] });
      };
      expect(await outcomeOf(subAgentAt)).toEqual([1, []]);
      withoutNode();
      expect(await outcomeOf(subAgentAt)).toEqual(REFUSED);
    });

    test("is not sent if it is for structured output and lacks ls_structured_output_format", async () => {
      const subAgentAt = (url, ask) => {
        const model = langchain
          .openaiAt(url)
          .withStructuredOutput(answerSchema, { method: "functionCalling" });
        return new StateGraph(MessagesAnnotation)
          .addNode("extract", async () => ({ messages: [{ role: "assistant", content: await ask(model) }] }))
          .addEdge(START, "extract")
          .compile();
      };
      expect(await outcomeOf(subAgentAt)).toEqual([1, []]);
      editArguments(CallbackManager.prototype, "handleChatModelStart", (args) => {
        const { ls_structured_output_format: _, ...options } = args[4].options;
        args[4] = { ...args[4], options };
      });
      expect(await outcomeOf(subAgentAt)).toEqual(REFUSED);
    });
  });

  describe("a sub-agent of deepagents that has no gate throws", () => {
    async function expectThrow(change, message = 'the sub-agent "general-purpose" has no gate') {
      const ran = [];
      const script = [];
      const { url, counts } = await scriptedModel({ go: script, clean: [CLOSED] });
      const agent = createDeepAgent({
        model: langchain.openaiAt(url),
        tools: langchain.toolsFor(ran),
        middleware: [gateMiddleware()],
      });
      const task = agent.options.middleware
        .flatMap(({ tools = [] }) => tools)
        .find(({ name }) => name === "task");
      change(task);
      script.push({ calls: [call(task.name, '{"description":"clean","subagent_type":"general-purpose"}')] });
      await expect(agent.invoke(GO)).rejects.toThrow(message);
      expect([ran, counts.clean]).toEqual([[], undefined]);
    }

    test("if task has another name", () => expectThrow((task) => Object.assign(task, { name: "delegate" })));

    test("if task has another kind of schema", () =>
      expectThrow((task) => Object.assign(task, { schema: z.toJSONSchema(task.schema) })));

    test("if task describes its keys in other words", () =>
      expectThrow((task) =>
        Object.assign(task, { schema: z.object({ description: z.string(), subagent_type: z.string() }) }),
      ));

    test.each(["options", "invocation_params"])("if a callback is not given %s", (key) =>
      expectThrow(() => withoutExtra(key)),
    );

    test("if a callback is given neither", () =>
      expectThrow(() => withoutExtra("options", "invocation_params"), /tested with @langchain\/core \d/));

    test("if a callback is not told the node", () => expectThrow(withoutNode));

    test("if a callback is told nothing of the model", () =>
      expectThrow(() => {
        editArguments(CallbackManager.prototype, "handleChatModelStart", (args) => {
          args[0] = { id: [] };
        });
      }));
  });
});

describe("OpenAI Agents", () => {
  const agentAt = (url, tools) => new Agent({ name: "agent", model: agents.chatModelAt(url), tools });
  const TESTED = /the gate relies on .* tested with @openai\/agents-core \d/;

  test("without the method on of an agent that is a tool, set-up throws", () => {
    const { asTool } = Agent.prototype;
    vi.spyOn(Agent.prototype, "asTool").mockImplementation(function (options) {
      const { on, ...tool } = asTool.call(this, options);
      return { ...tool, subscribe: on };
    });
    const tools = [agentAt("http://127.0.0.1:9", agents.toolsFor([])).asTool({})];
    expect(() => gateAgent(agentAt("http://127.0.0.1:9", tools))).toThrow(TESTED);
  });

  test("if a state's context is not shown the agents, a bare one as a tool throws even without tools", () => {
    const tools = [agentAt("http://127.0.0.1:9", []).asTool({})];
    const setUp = () => gateAgent(agentAt("http://127.0.0.1:9", tools));
    setUp();
    vi.spyOn(RunState.prototype, "toJSON").mockReturnValue({});
    expect(setUp).toThrow("runs an agent that has no gate");
  });

  test("without hasExplicitModelSettings, set-up throws", () => {
    remove(Agent.prototype, "hasExplicitModelSettings");
    expect(() => gateAgent(agentAt("http://127.0.0.1:9", []))).toThrow(TESTED);
  });

  test("if prepareFunctionToolInput does not know a tool, its JSON Schema decides", () =>
    expectGated((url, ran) => {
      // The SDK finds a tool's own schema by its `invoke`.
      const tools = agents
        .toolsFor(ran)
        .map((tool) => ({ ...tool, invoke: (...args) => tool.invoke(...args) }));
      return agents.runAgent(gateAgent(agentAt(url, tools)), "go");
    }));

  test("without a request's _internal, calls are still checked", () =>
    expectGated((url, ran) => {
      const model = agents.chatModelAt(url);
      editArguments(model, "getResponse", ([request]) => remove(request, "_internal"));
      return agents.runAgent(
        gateAgent(new Agent({ name: "agent", model: "gpt-5", tools: agents.toolsFor(ran) }), { model }),
        "go",
      );
    }));
});

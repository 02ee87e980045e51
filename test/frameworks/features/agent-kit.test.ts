// Each feature that agent-kit lists, and the examples of its README, with good calls and beside the bare framework.
import { createAgent, createNetwork, createState, createTool, grok } from "@inngest/agent-kit";
import { gateLifecycle } from "toolgate/agent-kit";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { FORMATS, networkOf, serverFor } from "../drivers/agent-kit.js";
import { call } from "../scripted.js";

const turn = (name, args) => ({ calls: [call(name, JSON.stringify(args))] });
const NOTE = turn("note", { text: "a", tags: ["x"] });
/** A handler and a hook get the schema's output, whose keys are in the schema's order. */
const NOTE_IN_ORDER = turn("note", { tags: ["x"], text: "a" });
const parameters = z.object({ tags: z.array(z.string()), text: z.string() });
const outlineOf = (results) =>
  results.map(({ agentName, output, toolCalls, prompt, history, raw }) => ({
    agentName,
    output,
    toolCalls,
    prompt,
    history,
    raw,
  }));
const ofNetwork = async (run) => outlineOf((await run).state.results);

/** Each gets `agent(settings)`, which makes an agent with or without the gate, and `log`, for all else that it sees. */
const FEATURES = {
  "an agent alone, with a prefilled answer and a person's own system prompt": {
    script: [NOTE],
    run: async ({ agent }) =>
      outlineOf([
        await agent({ assistant: "Well," }).run({
          id: "1",
          role: "user",
          content: "go",
          systemPrompt: "Be kind.",
        }),
      ]),
  },
  "a forced tool": {
    script: [NOTE],
    run: async ({ agent }) => outlineOf([await agent({ tool_choice: "note" }).run("go")]),
  },
  "a model given to the run, and withModel": {
    script: [NOTE, NOTE],
    run: async ({ agent, model }) =>
      outlineOf([
        await agent({ model: undefined }).run("go", { model }),
        await agent({}).withModel(model).run("go"),
      ]),
  },
  "tools without parameters, that are not strict, or that throw": {
    script: [turn("ping", {}), turn("loose", { text: "a", tags: [] }), turn("fail", {})],
    async run({ agent, log }) {
      const tools = [
        createTool({ name: "ping", handler: log }),
        { ...createTool({ name: "loose", parameters, handler: log }), strict: false },
        createTool({
          name: "fail",
          handler: () => Promise.reject(Object.assign(new Error("No."), { stack: "" })),
        }),
      ];
      return ofNetwork(networkOf(agent({ tools })).run("go"));
    },
  },
  "code-based routing by a plan in the state, with a system prompt that reads it": {
    script: [turn("plan", { plan: ["writer"] }), NOTE],
    async run({ agent, model }) {
      const plan = createTool({
        name: "plan",
        parameters: z.object({ plan: z.array(z.string()) }),
        handler: (input, { network }) => network.state.kv.set("plan", [...input.plan]),
      });
      const planner = agent({ name: "planner", tools: [plan], model: undefined });
      const writer = agent({
        name: "writer",
        system: ({ network }) => `Left: ${network.state.kv.get("plan")}.`,
        model: undefined,
      });
      const router = ({ network: { state, agents } }) =>
        state.kv.has("plan") ? agents.get(state.kv.get("plan").pop()) : planner;
      return ofNetwork(
        createNetwork({ name: "network", agents: [planner, writer], defaultModel: model, router }).run("go"),
      );
    },
  },
  "a router that gives several agents, and one that is not enabled": {
    script: [NOTE, NOTE],
    async run({ agent, log }) {
      const agents = [
        agent({ name: "a" }),
        agent({ name: "b" }),
        agent({ name: "off" }, { enabled: () => false }),
      ];
      async function router({ network, callCount, stack, input }) {
        log([callCount, input, stack.length]);
        return callCount === 0 ? network.availableAgents() : undefined;
      }
      return ofNetwork(createNetwork({ name: "network", agents, router }).run("go"));
    },
  },
  "typed state and earlier messages": {
    script: [NOTE],
    async run({ agent }) {
      const messages = [{ type: "text", role: "user", content: "Earlier." }];
      const tools = [
        createTool({
          name: "note",
          parameters,
          handler: ({ text }, { network }) => (network.state.data.text = text),
        }),
      ];
      const { state } = await networkOf(agent({ tools })).run("go", {
        state: createState({ text: "" }, { messages }),
      });
      return [state.data.text, outlineOf(state.results)];
    },
  },
  "a history adapter": {
    script: [NOTE],
    async run({ agent, log }) {
      const history = {
        createThread: () => ({ threadId: "thread" }),
        get: async () => [],
        appendUserMessage: ({ userMessage }) => log(userMessage.content),
        appendResults: ({ newResults }) => log(outlineOf(newResults)),
      };
      const one = agent({});
      const router = ({ callCount }) => (callCount < 2 ? one : undefined);
      return ofNetwork(createNetwork({ name: "network", agents: [one], router, history }).run("go"));
    },
  },
  "streamed events, alone and in a network": {
    script: [NOTE_IN_ORDER, NOTE_IN_ORDER],
    async run({ agent, log }) {
      const publish = async ({ event, data }) => log([event, data.delta, data.finalContent]);
      await agent({}).run("go", { streaming: { publish, simulateChunking: true } });
      return ofNetwork(networkOf(agent({})).run("go", { streaming: { publish } }));
    },
  },
  "an agent that a handler runs": {
    script: [turn("delegate", {}), NOTE],
    async run({ agent }) {
      const inner = agent({ name: "inner" });
      const handler = async (_, { network }) => (await inner.run("go", { network })).output;
      return ofNetwork(networkOf(agent({ tools: [createTool({ name: "delegate", handler })] })).run("go"));
    },
  },
  "hooks that are methods of a class, and that change the prompt, a call and the result": {
    script: [NOTE_IN_ORDER],
    async run({ agent, log }) {
      class Hooks {
        word = "Hurry.";
        enabled() {
          return log("enabled");
        }
        onStart({ prompt, history }) {
          return {
            prompt: [...prompt, { type: "text", role: "user", content: this.word }],
            history,
            stop: false,
          };
        }
        onResponse({ result }) {
          for (const { input } of result.output.flatMap(({ tools = [] }) => tools)) input.text = this.word;
          return result;
        }
        onFinish({ result }) {
          return log([this.word, result.toolCalls.length]) && result;
        }
      }
      return ofNetwork(networkOf(agent({}, new Hooks())).run("go"));
    },
  },
  "a hook that stops the agent, and one that removes a call": {
    script: [NOTE],
    async run({ agent }) {
      const onStart = ({ prompt, history }) => ({ prompt, history, stop: true });
      const onResponse = ({ result }) =>
        Object.assign(result, { output: result.output.filter(({ tools }) => !tools) });
      return outlineOf([await agent({}, { onStart }).run("go"), await agent({}, { onResponse }).run("go")]);
    },
  },
  "an agent's own properties": {
    script: [NOTE],
    async run({ agent }) {
      const one = agent({});
      const tool = one.tools.get("note");
      await networkOf(one).run("go");
      return [Object.keys(one), one.tools.get("note") === tool, Reflect.ownKeys(tool)];
    },
  },
};

async function play({ wire, modelAt }, { script, run }, gated) {
  const { url, requests } = await serverFor(wire, script);
  const [model, logged] = [modelAt(url), []];
  const log = (seen) => logged.push(structuredClone(seen));
  const agent = (settings, hooks?) =>
    createAgent({
      name: "agent",
      system: "Help.",
      model,
      tools: [createTool({ name: "note", parameters, handler: log })],
      lifecycle: gated(hooks),
      ...settings,
    });
  const outcome = await run({ agent, model, log });
  expect(requests.length).toBeGreaterThanOrEqual(script.length);
  return { outcome, logged, requests };
}

const GROK = {
  name: "grok",
  wire: FORMATS[0].wire,
  modelAt: (url) => grok({ model: "scripted", apiKey: "dummy", baseUrl: `${url}/` }),
};

describe.each([...FORMATS, GROK])("$name", (format) => {
  test.each(Object.keys(FEATURES))("%s", async (name) => {
    const bare = await play(format, FEATURES[name], (hooks) => hooks);
    for (const mode of ["enforce", "observe"])
      expect(await play(format, FEATURES[name], (lifecycle) => gateLifecycle({ lifecycle, mode }))).toEqual(
        bare,
      );
  });
});

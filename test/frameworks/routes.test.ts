// The ways in which a framework unwraps, clones, overrides or passes on what holds the gate.
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { Agent, Handoff, handoff, RunState } from "@openai/agents-core";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import {
  OpenAIChatCompletionsModel,
  programmaticToolCallingTool,
  toolSearchTool,
} from "@openai/agents-openai";
import { createDeepAgent, GENERAL_PURPOSE_SUBAGENT } from "deepagents";
import {
  createAgent,
  createMiddleware,
  modelFallbackMiddleware,
  providerStrategy,
  tool,
  toolStrategy,
} from "langchain";
import { gateAiSdk } from "toolgate/ai-sdk";
import { gateFetch } from "toolgate/fetch";
import { gateMiddleware } from "toolgate/langchain";
import { gateGraph } from "toolgate/langgraph";
import { gateAgent } from "toolgate/openai-agents";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { aiSdks } from "./drivers/ai-sdk.js";
import * as langchain from "./drivers/langchain.js";
import * as agents from "./drivers/openai-agents.js";
import { WHOLE_RAN } from "./scenarios.js";
import { call, READ, scriptedModel, WHOLE } from "./scripted.js";

// Every bare framework runs this one, which a server has closed.
const CLOSED = { calls: [call("run", '{"command":"rm -rf /sr"}')], reason: "length" };
const UNDECLARED = { calls: [call("run", '{"command":"rm -rf /srv","dry":true}')] };
const GO = { messages: [{ role: "user", content: "go" }] };

/** Gives a route a model that sends a bad call and then a good one, of which only the second may run. */
async function expectGated(route, bad = CLOSED) {
  const { url } = await scriptedModel({ go: [bad, { calls: [WHOLE] }] });
  const ran = [];
  await route(url, ran);
  expect(ran).toEqual([WHOLE_RAN]);
}

describe.each(aiSdks)("AI SDK $version", ({ version, ai, modelAt, toolsFor }) => {
  const settingsAt = (url, ran) => ({
    model: modelAt(url),
    tools: toolsFor(ran),
    stopWhen: ai.stepCountIs(5),
    maxRetries: 0,
  });
  const revive = async ({ toolCall }) => ({ ...toolCall, input: "{}" });

  test.each(["repairToolCall", "experimental_repairToolCall"])(
    "%s revives nothing, wherever it stands",
    async (name) => {
      const spreads = [
        (own) => ({ [name]: revive, ...gateAiSdk(own) }),
        (own) => gateAiSdk({ ...own, [name]: revive }),
        (own) => ({ ...gateAiSdk(own), [name]: revive }),
      ];
      for (const spread of spreads)
        await expectGated((url, ran) => ai.generateText({ ...spread(settingsAt(url, ran)), prompt: "go" }));
    },
  );

  test("a model from prepareStep or prepareCall gets the gate", async () => {
    await expectGated(
      (url, ran) =>
        ai.generateText({
          ...gateAiSdk({ ...settingsAt(url, ran), prepareStep: () => ({ model: modelAt(url) }) }),
          prompt: "go",
        }),
      UNDECLARED,
    );
    await expectGated((url, ran) => {
      const prepareCall = (given) => ({ ...given, model: modelAt(url) });
      return new ai.ToolLoopAgent(gateAiSdk({ ...settingsAt(url, ran), prepareCall })).generate({
        prompt: "go",
      });
    }, UNDECLARED);
  });

  test("a model that is wrapped again, or gated again, keeps the gate", async () => {
    const wrapped = (model) => ai.wrapLanguageModel({ model, middleware: {} });
    for (const again of [(gated) => ({ ...gated, model: wrapped(gated.model) }), gateAiSdk])
      await expectGated((url, ran) =>
        ai.generateText({ ...again(gateAiSdk(settingsAt(url, ran))), prompt: "go" }),
      );
  });

  describe.each(["generateText", "streamText"])("%s", (method) => {
    /** What ran, and the message of the error that ended the run. */
    async function outcomeOf(settingsFor, script) {
      const { url } = await scriptedModel({ go: script });
      const [ran, errors] = [[], []];
      const onError = ({ error }) => errors.push(error);
      const settings = { ...settingsFor(settingsAt(url, ran)), onError, prompt: "go" };
      await (async () => (await ai[method](settings)).text)().catch((error) => errors.push(error));
      return { ran, error: errors[0]?.message };
    }
    // Local servers reuse ids, so an id that passed before proves nothing.
    const GOOD = { calls: [{ ...WHOLE, id: "reused" }] };
    const BAD = { calls: [{ ...UNDECLARED.calls[0], id: "reused" }] };
    const STOPPED = { ran: [], error: expect.stringContaining("did not pass the gate") };

    test("a bare model after the spread throws before anything runs, and a gated one does not", async () => {
      const regated = (own) => ({ ...gateAiSdk(own), prepareStep: () => ({ model: gateAiSdk(own).model }) });
      expect(await outcomeOf(regated, [GOOD, GOOD])).toEqual({
        ran: [WHOLE_RAN, WHOLE_RAN],
        error: undefined,
      });
      for (const after of [({ model }) => ({ model }), ({ model }) => ({ prepareStep: () => ({ model }) })])
        expect(await outcomeOf((own) => ({ ...gateAiSdk(own), ...after(own) }), [BAD])).toEqual(STOPPED);
    });

    test("a call that no gate of this process has seen, as from a stored cache, says where the cache belongs", async () => {
      const stored = { calls: [{ ...WHOLE, id: "stored" }] };
      expect(await outcomeOf((own) => ({ ...gateAiSdk(own), model: own.model }), [stored])).toEqual({
        ran: [],
        error: expect.stringContaining("give gateAiSdk the model with its cache"),
      });
    });

    test("a later repair that gives a refused call its name back throws too", async () => {
      const repair = async ({ toolCall }) => ({ ...toolCall, toolName: "run", input: CLOSED.calls[0].text });
      const repairing = (own) => ({
        ...gateAiSdk(own),
        repairToolCall: repair,
        experimental_repairToolCall: repair,
      });
      expect(await outcomeOf(repairing, [CLOSED])).toEqual(STOPPED);
    });
  });

  test("every setting is passed on", async () => {
    const { url, requests } = await scriptedModel({ go: [{ calls: [WHOLE] }] });
    const ran = [];
    const settings = { ...settingsAt(url, ran), system: "Be brief.", toolApproval: { run: "user-approval" } };
    await ai.generateText({ ...gateAiSdk(settings), prompt: "go" });
    expect(requests[0].messages[0]).toEqual({ role: "system", content: "Be brief." });
    expect(ran).toEqual(version === 7 ? [] : [WHOLE_RAN]);
  });

  test("a UI is told in plain words which call did not run, and why", async () => {
    const { url } = await scriptedModel({ go: [CLOSED] });
    const result = ai.streamText({ ...gateAiSdk(settingsAt(url, [])), prompt: "go" });
    // Version 6 hides the text of every error unless it is told otherwise.
    const options = version === 6 ? { onError: (error) => error.message ?? error } : {};
    const shown = [];
    for await (const chunk of result.toUIMessageStream(options)) if (chunk.errorText) shown.push(chunk);
    const reason = 'The call to "run" did not run: it was cut off.';
    expect(new Set(shown.map(({ errorText }) => errorText.split("\n")[0]))).toEqual(new Set([reason]));
    expect(shown[0].input).toEqual({ tool: "run", reason });
  });

  test("maxRetries: 0 holds for the request that asks for a lost call again", async () => {
    const lost = { text: '<tool_call>{"name":"run","arguments":{}}</tool_call>' };
    const { url, requests } = await scriptedModel({ go: [lost, { error: { code: 503, message: "Busy." } }] });
    const errors = [];
    const onError = ({ error }) => errors.push(error.message);
    await ai
      .streamText({ ...gateAiSdk(settingsAt(url, [])), prompt: "go", onError })
      .consumeStream({ onError() {} });
    expect([requests.length, errors]).toEqual([2, ["Busy."]]);
  });

  test("a stored note whose arguments are null is sent with an empty object", async () => {
    const { url, requests } = await scriptedModel({ go: [] });
    const toolgate = { failedRounds: 1, feedback: "No.", call: { name: "run", arguments: "null" } };
    const part = { toolCallId: "1", toolName: "toolgate_not_run" };
    const messages = [
      ...GO.messages,
      {
        role: "assistant",
        content: [{ ...part, type: "tool-call", input: {}, providerOptions: { toolgate } }],
      },
      {
        role: "tool",
        content: [{ ...part, type: "tool-result", output: { type: "error-text", value: "No." } }],
      },
    ];
    await ai.generateText({ ...gateAiSdk(settingsAt(url, [])), messages });
    expect(requests[0].messages[1].tool_calls[0].function).toEqual({ name: "run", arguments: "{}" });
  });

  test("a refused call has no real tool's name in the result", async () => {
    const { url } = await scriptedModel({ go: [CLOSED] });
    const { steps } = await ai.generateText({ ...gateAiSdk(settingsAt(url, [])), prompt: "go" });
    expect(steps[0].toolCalls.map(({ toolName }) => toolName)).toEqual(["toolgate_not_run"]);
  });
});

describe("LangChain", () => {
  const graphAt = (url, ran) => gateGraph({ model: langchain.openaiAt(url), tools: langchain.toolsFor(ran) });

  test.each([
    ["createReactAgent", ({ model, tools }) => createReactAgent({ llm: model, tools })],
    ["createReactAgent, by a function", ({ model, tools }) => createReactAgent({ llm: () => model, tools })],
    ["createAgent", (gated) => createAgent(gated)],
    [
      "createAgent, with a config",
      ({ model, tools }) => createAgent({ model: model.withConfig({ tags: ["a"] }), tools }),
    ],
  ])("gateGraph's model keeps the gate in %s", (_, create) =>
    expectGated((url, ran) => create(graphAt(url, ran)).invoke(GO)),
  );

  test("the error about a model with fallbacks gives a form that works", async () => {
    const bare = langchain.openaiAt("http://127.0.0.1:9");
    expect(() => gateGraph({ model: bare.withFallbacks([bare]), tools: [] })).toThrow("Call withFallbacks");
    const failing = await scriptedModel({
      go: Array(9).fill({ error: { code: 400, message: "Too long." } }),
    });
    await expectGated((url, ran) => {
      const { model, tools } = graphAt(failing.url, ran);
      const llm = model.withRetry({ stopAfterAttempt: 1 }).withFallbacks([graphAt(url, ran).model]);
      return createReactAgent({ llm: () => llm, tools }).invoke(GO);
    });
  });

  test("gateGraph's model with the bare tools throws before any request", async () => {
    const { url, requests } = await scriptedModel({ go: [CLOSED] });
    const agent = createAgent({ model: graphAt(url, []).model, tools: langchain.toolsFor([]) });
    await expect(agent.invoke(GO)).rejects.toThrow(/toolgate: use gateGraph's model with its tools/);
    expect(requests).toEqual([]);
  });

  describe.each([0, 1].flatMap((place) => ["invoke", "messages"].map((mode) => ({ place, mode }))))(
    "with the gate at $place, in the mode $mode",
    ({ place, mode }) => {
      const changing = (change, more = {}) =>
        createMiddleware({
          name: "other",
          wrapModelCall: (request, handler) => handler({ ...request, ...change(request) }),
          ...more,
        });
      const run = (other, model, ran) => {
        const middleware = [other].toSpliced(place, 0, gateMiddleware());
        return langchain.modes[mode](
          createAgent({ model, tools: langchain.toolsFor(ran), middleware }),
          GO,
          {},
        );
      };
      const AT_CAP = { calls: CLOSED.calls, tokens: 100 };

      test.each([CLOSED, AT_CAP])("a model that other middleware picks is checked", (bad) =>
        expectGated(
          (url, ran) =>
            run(
              changing(() => ({ model: langchain.openaiAt(url) })),
              langchain.openaiAt(url, { maxTokens: 9000 }),
              ran,
            ),
          bad,
        ),
      );

      test("a fallback model is checked, and its good call runs", () =>
        expectGated(async (url, ran) => {
          const down = await scriptedModel({ go: Array(9).fill({ error: { code: 400, message: "Down." } }) });
          return run(modelFallbackMiddleware(langchain.openaiAt(url)), langchain.openaiAt(down.url), ran);
        }));

      test.each([
        ["hides", ({ tools }) => ({ tools: tools.filter(({ name }) => name !== "read") })],
        ["rules out", () => ({ toolChoice: { type: "function", function: { name: "run" } } })],
      ])("a tool that other middleware %s does not run", (_, change) =>
        expectGated((url, ran) => run(changing(change), langchain.openaiAt(url), ran), { calls: [READ] }),
      );

      test("nothing runs if other middleware hides every tool", async () => {
        const [{ url }, ran] = [await scriptedModel({ go: [{ calls: [WHOLE] }] }), []];
        await run(
          changing(() => ({ tools: [] })),
          langchain.openaiAt(url),
          ran,
        );
        expect(ran).toEqual([]);
      });

      test("a tool that other middleware adds is checked, and runs", async () => {
        const { url } = await scriptedModel({
          go: ['{"n":1,"dry":true}', '{"n":"2"}'].map((text) => ({ calls: [call("added", text)] })),
        });
        const ran = [];
        const added = tool((args) => `${ran.push(args)}`, {
          name: "added",
          schema: z.object({ n: z.number() }),
        });
        const wrapToolCall = (request, handler) => handler({ ...request, tool: request.tool ?? added });
        await run(
          changing(({ tools }) => ({ tools: [...tools, added] }), { wrapToolCall }),
          langchain.openaiAt(url),
          [],
        );
        expect(ran).toEqual([{ n: 2 }]);
      });
    },
  );

  test.each(["general-purpose", "cleaner"])(
    "deepagents' sub-agent %s throws if it has no gate",
    async (subagent_type) => {
      const task = call("task", JSON.stringify({ description: "clean", subagent_type }));
      const { url, counts } = await scriptedModel({ go: [{ calls: [task] }], clean: [CLOSED] });
      const ran = [];
      const subagents = [{ name: "cleaner", description: "Cleans.", systemPrompt: "Clean." }];
      const agent = createDeepAgent({
        model: langchain.openaiAt(url),
        tools: langchain.toolsFor(ran),
        middleware: [gateMiddleware()],
        subagents,
      });
      await expect(agent.invoke(GO)).rejects.toThrow(`the sub-agent "${subagent_type}" has no gate`);
      expect([ran, counts.clean]).toEqual([[], undefined]);
    },
  );

  test.each([
    ["providerStrategy", () => ({ responseFormat: providerStrategy(z.object({ answer: z.string() })) })],
    ["toolStrategy", () => ({ responseFormat: toolStrategy(z.object({ answer: z.string() })) })],
    [
      "a gateFetch that only observes",
      (baseURL) => ({
        model: langchain.openaiAt(baseURL, {
          configuration: { baseURL, fetch: gateFetch({ mode: "observe" }) },
        }),
      }),
    ],
  ])("a sub-agent with tools, %s and no gate throws", async (_, more) => {
    const task = call("task", JSON.stringify({ description: "clean", subagent_type: "cleaner" }));
    const { url, counts } = await scriptedModel({ go: [{ calls: [task] }], clean: [CLOSED] });
    const ran = [];
    const runnable = createAgent({
      model: langchain.openaiAt(url),
      tools: langchain.toolsFor(ran),
      ...more(url),
    });
    const agent = createDeepAgent({
      model: langchain.openaiAt(url),
      middleware: [gateMiddleware()],
      subagents: [{ name: "cleaner", description: "Cleans.", runnable }],
    });
    await expect(agent.invoke(GO)).rejects.toThrow('the sub-agent "cleaner" has no gate');
    expect([ran, counts.clean]).toEqual([[], undefined]);
  });

  test("a sub-agent whose client has gateFetch is checked by that", async () => {
    const task = call("task", JSON.stringify({ description: "clean", subagent_type: "general-purpose" }));
    const { url } = await scriptedModel({ go: [{ calls: [task] }], clean: [CLOSED, { calls: [WHOLE] }] });
    const ran = [];
    const model = langchain.openaiAt(url, { configuration: { baseURL: url, fetch: gateFetch() } });
    await createDeepAgent({ model, tools: langchain.toolsFor(ran), middleware: [gateMiddleware()] }).invoke(
      GO,
    );
    expect(ran).toEqual([WHOLE_RAN]);
  });

  test("deepagents' default sub-agent has the gate once it is given one", async () => {
    const task = call("task", JSON.stringify({ description: "clean", subagent_type: "general-purpose" }));
    const { url } = await scriptedModel({ go: [{ calls: [task] }], clean: [CLOSED, { calls: [WHOLE] }] });
    const ran = [];
    const tools = langchain.toolsFor(ran);
    const subagents = [{ ...GENERAL_PURPOSE_SUBAGENT, tools, middleware: [gateMiddleware()] }];
    await createDeepAgent({
      model: langchain.openaiAt(url),
      tools,
      middleware: [gateMiddleware()],
      subagents,
    }).invoke(GO);
    expect(ran).toEqual([WHOLE_RAN]);
  });
});

describe("OpenAI Agents", () => {
  const agentAt = (url, ran, more = {}) =>
    new Agent({ name: "agent", model: agents.chatModelAt(url), tools: agents.toolsFor(ran), ...more });

  test.each([
    ["a clone with another model", (gated, url) => gated.clone({ model: agents.chatModelAt(url) })],
    ["a clone with other tools", (gated, _, ran) => gated.clone({ tools: agents.toolsFor(ran) })],
    [
      "a clone of a clone",
      (gated, url) => gated.clone({ tools: [...gated.tools] }).clone({ model: agents.chatModelAt(url) }),
    ],
    [
      "a clone that stops at the first tool",
      (gated) => gated.clone({ toolUseBehavior: "stop_on_first_tool" }),
    ],
    [
      "assignments",
      (gated, url, ran) =>
        Object.assign(gated, { model: agents.chatModelAt(url), tools: agents.toolsFor(ran) }),
    ],
    ["a spread", (gated) => new Agent({ ...gated })],
  ])("%s keeps the gate", (_, derive) =>
    expectGated((url, ran) => agents.runAgent(derive(gateAgent(agentAt(url, ran)), url, ran), "go")),
  );

  test("a model's name, or the gated model in another agent, throws before any request", async () => {
    const { url, requests } = await scriptedModel({ go: [CLOSED] });
    const gated = gateAgent(agentAt(url, []));
    expect(() => gated.clone({ model: "a-name" })).toThrow(/toolgate: .*not a name/);
    await expect(agents.runAgent(agentAt(url, [], { model: gated.model }), "go")).rejects.toThrow(
      /toolgate: .*gateAgent/,
    );
    expect(requests).toEqual([]);
  });

  const TRANSFER = (name) => ({ calls: [call(`transfer_to_${name}`, "{}")] });

  test.each([
    ["directly", (target) => target],
    ["through handoff()", (target) => handoff(target)],
    ["with a gate of its own", (target) => gateAgent(target)],
  ])(
    "an agent that is handed off to %s has the gate, also through a cycle that was closed later",
    async (_, wrap) => {
      const script = [
        CLOSED,
        TRANSFER("second"),
        TRANSFER("third"),
        CLOSED,
        TRANSFER("agent"),
        CLOSED,
        { calls: [WHOLE] },
      ];
      const { url, requests } = await scriptedModel({ go: script });
      const ran = [];
      const third = agentAt(url, ran, { name: "third" });
      const first = agentAt(url, ran, {
        handoffs: [wrap(agentAt(url, ran, { name: "second", handoffs: [wrap(third)] }))],
      });
      const gated = gateAgent(first);
      third.handoffs.push(first);
      const { lastAgent } = await agents.runAgent(gated, "go");
      expect([ran, lastAgent.name]).toEqual([[WHOLE_RAN], "agent"]);
      expect(JSON.stringify(requests)).not.toContain("toolgate");
    },
  );

  test("a run that is paused after a handoff resumes with the gate", async () => {
    const { url } = await scriptedModel({ go: [TRANSFER("other"), { calls: [WHOLE] }, CLOSED] });
    const ran = [];
    const build = () => {
      const other = agentAt(url, ran, { name: "other", tools: agents.toolsFor(ran, ["run"]) });
      return gateAgent(agentAt(url, ran, { handoffs: [handoff(other)] }));
    };
    const agent = build();
    const state = await RunState.fromString(agent, (await agents.runAgent(build(), "go")).state.toString());
    state.approve(state.getInterruptions()[0]);
    expect([(await agents.runAgent(agent, state)).interruptions, ran]).toEqual([[], [WHOLE_RAN]]);
  });

  test("a target that only names its model, or a bare agent as a tool, throws at set-up", () => {
    const url = "http://127.0.0.1:9";
    const named = agentAt(url, [], {
      name: "second",
      handoffs: [agentAt(url, [], { name: "named", model: "gpt" })],
    });
    const tools = [agentAt(url, []).asTool({ toolName: "clean", toolDescription: "Cleans." })];
    expect(() => gateAgent(agentAt(url, [], { handoffs: [named] }))).toThrow(
      'the agent "named" is handed off to',
    );
    expect(() => gateAgent(agentAt(url, [], { tools }))).toThrow(
      'the tool "clean" runs an agent that has no gate',
    );
    expect(gateAgent(agentAt(url, [], { handoffs: [named], tools }), { mode: "observe" }).tools).toHaveLength(
      1,
    );
  });

  test("an agent that is handed off to and has no model gets the given one, with the gate", async () => {
    const { url } = await scriptedModel({ go: [TRANSFER("other"), CLOSED, { calls: [WHOLE] }] });
    const ran = [];
    const handoffs = [new Agent({ name: "other", tools: agents.toolsFor(ran) })];
    await agents.runAgent(
      gateAgent(new Agent({ name: "agent", handoffs }), { model: agents.chatModelAt(url) }),
      "go",
    );
    expect(ran).toEqual([WHOLE_RAN]);
  });

  test("a target that needed no gate throws once it has a tool", async () => {
    const { url, requests } = await scriptedModel({ go: [TRANSFER("named")] });
    const named = new Agent({ name: "named", model: "a-name" });
    const gated = gateAgent(agentAt(url, [], { handoffs: [handoff(named)] }));
    named.tools.push(...agents.toolsFor([]));
    await expect(agents.runAgent(gated, "go")).rejects.toThrow('the agent "named" is handed off to');
    expect(requests).toHaveLength(1);
  });

  test("the error about a bare agent as a tool gives a line that works, even with gateFetch", async () => {
    const { url } = await scriptedModel({
      go: [{ calls: [call("clerk", '{"input":"talk"}')] }],
      talk: [{ text: "Hi." }],
    });
    const client = agents.clientAt(url).withOptions({ fetch: gateFetch() });
    const [clerk, model] = [
      new Agent({ name: "clerk", tools: agents.toolsFor([]) }),
      new OpenAIChatCompletionsModel(client, "scripted"),
    ];
    const using = (agent) => gateAgent(agentAt(url, [], { tools: [agent.asTool({})] }));
    expect(() => using(clerk)).toThrow("needs gateAgent(thatAgent, { model }).asTool(...)");
    const { newItems } = await agents.runAgent(using(gateAgent(clerk, { model })), "go");
    expect(newItems.flatMap(({ output }) => output ?? [])).toEqual(["Hi."]);
  });

  test("a bare agent as a tool needs no gate until it has something to call", async () => {
    const { url, counts } = await scriptedModel({
      go: [{ calls: [call("ask", '{"input":"talk"}')] }],
      talk: [{ text: "Hi." }],
    });
    const clerk = agentAt(url, [], { name: "clerk", tools: [] });
    const agent = gateAgent(agentAt(url, [], { tools: [clerk.asTool({ toolName: "ask" })] }));
    const { newItems } = await agents.runAgent(agent, "go");
    expect(newItems.flatMap(({ output }) => output ?? [])).toEqual(["Hi."]);

    for (const [list, member] of [
      [clerk.tools, agents.toolsFor([])[0]],
      [clerk.handoffs, agent],
      [clerk.mcpServers, { name: "files" }],
    ]) {
      list.push(member);
      await expect(agents.runAgent(agent, "go")).rejects.toThrow(
        'the tool "ask" runs an agent that has no gate',
      );
      list.pop();
    }
    expect(counts.go).toBe(2);
  });

  test("a bare agent as a tool throws if it hands back to a gated one", () => {
    const url = "http://127.0.0.1:9";
    const first = gateAgent(agentAt(url, []));
    const tools = [agentAt(url, [], { name: "clerk", handoffs: [first] }).asTool({})];
    first.handoffs.push(agentAt(url, [], { name: "second", tools }));
    expect(() => [...first.handoffs]).toThrow('the tool "clerk" runs an agent that has no gate');
  });

  test("a bare agent that a tool search loads as a tool throws", async () => {
    const { url, requests } = await scriptedModel({ clean: [CLOSED] });
    const execute = () => agentAt(url, []).asTool({ toolName: "clean" });
    const model = new ScriptedModel([
      [{ type: "tool_search_call", callId: "search", execution: "client", arguments: {} }],
      [functionCall("clean", { input: "clean" }, { callId: "1" })],
      [assistantMessage("Done.")],
    ]);
    const agent = gateAgent(
      new Agent({ name: "agent", model, tools: [toolSearchTool({ execution: "client", execute })] }),
    );
    await expect(agents.runAgent(agent, "go")).rejects.toThrow(
      'the tool "clean" runs an agent that has no gate',
    );
    expect(requests).toEqual([]);
  });

  test("a refused call from a program of the model's gets its feedback", async () => {
    const ran = [];
    const tools = agents.toolsFor(ran).map((one) => ({ ...one, allowedCallers: ["programmatic"] }));
    const caller = { type: "program", callerId: "program" };
    const model = new ScriptedModel([
      [
        { type: "program", callId: "program", code: "await tools.run()", fingerprint: "f" },
        { ...functionCall("run", UNDECLARED.calls[0].text, { callId: "1" }), caller },
      ],
      [assistantMessage("Done.")],
    ]);
    await agents.runAgent(
      gateAgent(new Agent({ name: "agent", model, tools: [programmaticToolCallingTool(), ...tools] })),
      "go",
    );
    expect(ran).toEqual([]);
    expect(model.calls[1].request.input.at(-1)).toMatchObject({
      name: "run",
      caller,
      output: { text: expect.stringContaining("did not run") },
    });
  });

  test("a handoff keeps its class and its own fields", () => {
    const url = "http://127.0.0.1:9";
    class Audited extends Handoff {
      team = "files";
    }
    const target = agentAt(url, [], { name: "other" });
    const [copy] = gateAgent(agentAt(url, [], { handoffs: [new Audited(target, () => target)] })).handoffs;
    expect([copy instanceof Audited, copy.team]).toEqual([true, "files"]);
  });

  test("a frozen model gets the gate", () =>
    expectGated((url, ran) => {
      const model = Object.freeze({ getResponse: (request) => agents.chatModelAt(url).getResponse(request) });
      return agents.runAgent(gateAgent(agentAt(url, ran, { model })), "go");
    }));

  test("a gated agent keeps the gate as a tool", async () => {
    const { url } = await scriptedModel({
      go: [{ calls: [call("clean", '{"input":"clean"}')] }],
      clean: [CLOSED, { calls: [WHOLE] }],
    });
    const ran = [];
    const tools = [gateAgent(agentAt(url, ran)).asTool({ toolName: "clean", toolDescription: "Cleans." })];
    await agents.runAgent(gateAgent(agentAt(url, [], { tools })), "go");
    expect(ran).toEqual([WHOLE_RAN]);
  });
});

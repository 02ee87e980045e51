// The gate beside LangChain's other middleware, kinds of tool and kinds of model.

import { RunnableBinding } from "@langchain/core/runnables";
import { Command, MemorySaver } from "@langchain/langgraph";
import {
  createAgent,
  createMiddleware,
  humanInTheLoopMiddleware,
  modelCallLimitMiddleware,
  piiMiddleware,
  providerStrategy,
  summarizationMiddleware,
  tool,
  toolStrategy,
} from "langchain";
import { gateMiddleware } from "toolgate/langchain";
import { describe, expect, test } from "vitest";
import { chatWire } from "../providers/wires/chat.js";
import { loopback } from "../support/loopback.js";
import { modes, openaiAt, toolsFor } from "./drivers/langchain.js";
import { answerSchema, jsonTools, recording, zodTools } from "./drivers/tools.js";
import { READ_RAN, WHOLE_RAN } from "./scenarios.js";
import { CUT, CUT_TURN, call, READ, scriptedModel, turnAt, WHOLE } from "./scripted.js";

const input = { messages: [{ role: "user", content: "go" }] };
const config = { configurable: { thread_id: "1" }, recursionLimit: 100 };

async function setUp(script, settings) {
  const server = await scriptedModel({
    go: script.map((turn, index) => ({ id: `completion_${index}`, ...turn })),
  });
  const ran = [];
  const given = {
    model: openaiAt(server.url),
    tools: toolsFor(ran),
    middleware: [gateMiddleware()],
    checkpointer: new MemorySaver(),
  };
  return { server, ran, agent: createAgent({ ...given, ...settings(ran, given) }) };
}

describe.each([
  ["before", (other, options?) => [gateMiddleware(options), other]],
  ["after", (other, options?) => [other, gateMiddleware(options)]],
])("listed %s another middleware", (_, beside) => {
  const withOther = (script, other, options?) =>
    setUp(script, () => ({ middleware: beside(other, options) }));
  const LEAKING = { ...CUT_TURN, text: "Mail ada@example.com." };

  test("that one sees every model call and turn", async () => {
    const seen = [];
    const note = (hook) => () => void seen.push(hook);
    const wrapModelCall = (request, handler) => note("wrap")() ?? handler(request);
    const { agent } = await withOther(
      [CUT_TURN, { reason: "tool_calls" }],
      createMiddleware({
        name: "spy",
        beforeModel: note("before"),
        afterModel: note("after"),
        wrapModelCall,
      }),
    );
    await agent.invoke(input, config);
    expect(seen).toEqual(Array(3).fill(["before", "wrap", "after"]).flat());
  });

  test.each(["invoke", "messages"])(
    "%s: a cut call does not run if that one answers with a Command",
    async (mode) => {
      const wrapModelCall = async (request, handler) => {
        await handler(request);
        return new Command({ update: {} });
      };
      const { agent, ran } = await withOther(
        [CUT_TURN, { calls: [WHOLE] }],
        createMiddleware({ name: "commanding", wrapModelCall }),
      );
      await modes[mode](agent, input, config);
      expect(ran).toEqual([WHOLE_RAN]);
    },
  );

  test.each([
    [
      "passes the response on",
      () => createMiddleware({ name: "passing", wrapModelCall: (request, handler) => handler(request) }),
    ],
    ["asks for approval", () => humanInTheLoopMiddleware({ interruptOn: { read: true, run: true } })],
  ])("a cut call beside a structured call does not run if that one %s", async (_, other) => {
    const responseFormat = toolStrategy(answerSchema);
    const calls = [call(responseFormat[0].name, '{"answer":"x"}'), READ, CUT];
    const { agent, ran } = await setUp([{ calls }], () => ({ middleware: beside(other()), responseFormat }));
    await modes.messages(agent, input, config);
    const { tasks, values } = await agent.graph.getState(config);
    expect([ran, tasks, values.messages.at(-1).text]).toEqual([
      [],
      [],
      expect.stringContaining('{"answer":"x"}'),
    ]);
  });

  test("a failed round is still redacted, or blocked", async () => {
    const pii = (strategy) => piiMiddleware("email", { strategy, applyToOutput: true });
    const { agent, server, ran } = await withOther([LEAKING], pii("redact"));
    const { messages } = await agent.invoke(input, config);
    expect(JSON.stringify([messages, server.requests])).not.toContain("ada@");
    expect([ran, server.seen.go[0].map(({ name }) => name)]).toEqual([[], ["read", "run"]]);
    await expect((await withOther([LEAKING], pii("block"))).agent.invoke(input, config)).rejects.toThrow(
      /PII|email/,
    );
  });

  test("a limit on model calls counts failed rounds", async () => {
    const { agent, server } = await withOther(
      Array(9).fill(CUT_TURN),
      modelCallLimitMiddleware({ runLimit: 2, exitBehavior: "end" }),
      { maxFailedRounds: 6 },
    );
    await agent.invoke(input, config);
    expect(server.counts.go).toBe(2);
  });

  test("summarisation runs between failed rounds", async () => {
    const summariser = await loopback(() =>
      chatWire.whole({ calls: [], reason: "stop", tokens: 1, text: "A summary." }),
    );
    const main = await loopback((_, index) =>
      chatWire.whole({ ...turnAt(Array(9).fill(CUT_TURN), index), id: `completion_${index}` }),
    );
    const summarising = summarizationMiddleware({
      model: openaiAt(summariser.url),
      trigger: { messages: 5 },
      keep: { messages: 3 },
    });
    const { messages } = await createAgent({
      model: openaiAt(main.url),
      tools: toolsFor([]),
      middleware: beside(summarising),
    }).invoke(input, config);
    expect(JSON.stringify(main.requests[2])).toContain("A summary.");
    expect([main.requests.length, messages.at(-1).text]).toEqual([3, expect.stringMatching(/^Stopped: /)]);
  });

  test("a held call keeps its feedback when a person rejects its sibling", async () => {
    const { agent, server, ran } = await withOther(
      [CUT_TURN],
      humanInTheLoopMiddleware({ interruptOn: { read: true } }),
      { siblings: "run" },
    );
    await agent.invoke(input, config);
    await agent.invoke(
      new Command({ resume: { decisions: [{ type: "reject", message: "Not that file." }] } }),
      config,
    );
    expect(ran).toEqual([]);
    expect(server.seen.go[0]).toMatchObject([
      { output: "Not that file." },
      { name: "run", output: expect.stringContaining("cut off") },
    ]);
  });
});

test("a held call keeps its feedback when its sibling returns directly", async () => {
  const { agent, ran } = await setUp([{ calls: [call("run", '{"dry":1}'), READ] }], (_, { tools }) => ({
    tools: tools.map((one) => Object.assign(one, { returnDirect: one.name === "read" })),
    middleware: [gateMiddleware({ siblings: "run" })],
  }));
  const { messages } = await agent.invoke(input, config);
  expect(ran).toEqual([READ_RAN]);
  expect(
    messages
      .filter(({ type }) => type === "tool")
      .map(({ name, text }) => [name, text])
      .toSorted(),
  ).toEqual([
    ["read", "read done"],
    ["run", expect.stringContaining("not a known key")],
  ]);
});

test("a raw function tool is known, and checked", async () => {
  const rounds = [];
  const { agent } = await setUp(
    [{ calls: [call("raw", '{"limit":1}')] }, { calls: [call("raw", '{"query":"q"}')] }],
    (_, { tools }) => ({
      tools: [...tools, { type: "function", function: { name: "raw", parameters: jsonTools.search } }],
      middleware: [
        gateMiddleware({ onRound: ({ calls }) => rounds.push(calls[0]?.error?.code ?? calls[0]?.action) }),
      ],
    }),
  );
  await agent.invoke(input, config);
  expect(rounds.slice(0, 2)).toEqual(["missing-key", "run"]);
});

test("under a RunnableBinding, a dropped stream's blank call does not run", async () => {
  const { agent, ran } = await setUp(
    [{ calls: [call("run", "")], isDropped: true }, { calls: [WHOLE] }],
    (_, { model }) => ({ model: new RunnableBinding({ bound: model, config: {} }) }),
  );
  await modes.messages(agent, input, config);
  expect(ran).toEqual([WHOLE_RAN]);
});

test.each([
  ["native", providerStrategy],
  ["by a tool", toolStrategy],
])("with structured output %s, a tool named extract-* is checked", async (_, strategy) => {
  const rounds = [];
  const { agent, ran } = await setUp(
    [{ calls: [{ ...CUT, name: "extract-files" }] }, { text: '{"answer":"x"}' }],
    (own) => ({
      tools: [tool(recording(own, "extract-files"), { name: "extract-files", schema: zodTools.run })],
      middleware: [gateMiddleware({ onRound: ({ action }) => rounds.push(action) })],
      responseFormat: strategy(answerSchema),
    }),
  );
  await modes.messages(agent, input, config);
  expect([ran, rounds[0]]).toEqual([[], "retry"]);
});

describe.each(["invoke", "messages"])("middleware that asks a second model by itself, %s", (mode) => {
  const CLOSED = { calls: [call("run", '{"command":"rm -rf /sr"}')], reason: "length" };
  const FAILURE = { error: { code: 400, message: "Too long." } };
  const asking = (ask) =>
    createMiddleware({
      name: "second",
      wrapModelCall: async (request, handler) => {
        await Promise.resolve(handler(request)).catch(() => {});
        return ask(request, handler);
      },
    });
  const fallback = asking(({ model, tools, messages }) => model.bindTools(tools).invoke(messages));
  async function outcome(middleware, script) {
    const { agent, ran } = await setUp(script, () => ({ middleware }));
    return [await modes[mode](agent, input, config).then(() => "done", String), ran];
  }

  test.each([FAILURE, { text: "I cannot." }])("throws if it is listed before the gate: %j", async (first) => {
    expect(await outcome([fallback, gateMiddleware()], [first, CLOSED])).toEqual([
      expect.stringContaining("List gateMiddleware() before that middleware"),
      [],
    ]);
  });

  test("is checked in either form that the error advises", async () => {
    const script = [FAILURE, CLOSED, FAILURE, { calls: [WHOLE] }];
    for (const middleware of [
      [gateMiddleware(), fallback],
      [asking((request, handler) => handler(request)), gateMiddleware()],
    ])
      expect(await outcome(middleware, script)).toEqual(["done", [WHOLE_RAN]]);
  });

  test("may ask without the agent's tools, or while the gate only observes", async () => {
    const other = tool(() => "", { name: "grade", schema: answerSchema });
    const critic = asking(({ model, messages }) => model.bindTools([other]).invoke(messages));
    expect(await outcome([critic, gateMiddleware()], [])).toEqual(["done", []]);
    expect(await outcome([fallback, gateMiddleware({ mode: "observe" })], [])).toEqual(["done", []]);
  });
});

describe.each(Object.keys(modes))("a structured answer, %s", (mode) => {
  async function answerAfter(...turns) {
    const responseFormat = toolStrategy(answerSchema);
    const script = [...turns, ['{"answer":"whole"}']].map(([text, reason = "tool_calls", ...others]) => ({
      calls: [...others, call(responseFormat[0].name, text)],
      reason,
    }));
    const { agent, server, ran } = await setUp(script, () => ({ responseFormat }));
    await modes[mode](agent, input, config);
    const { values } = await agent.graph.getState(config);
    expect(ran).toEqual([]);
    return [values.messages.at(-1).text, server.seen.go[0]?.at(-1).output];
  }

  test.each([
    ['{"answer":"ha', "length"],
    ['{"answer":"ha"}', "length"],
    ['{"answer":"ha"}', "length", WHOLE],
    ['{"answer":"ha', "tool_calls"],
  ])("%s, which ends with %s, is asked for again", async (...turn) => {
    expect(await answerAfter(turn)).toEqual([
      expect.stringContaining('{"answer":"whole"}'),
      expect.stringMatching(/cut off|incomplete/),
    ]);
  });

  test("that is broken gets feedback about its text", async () => {
    expect(await answerAfter(['{"answer":"a" "b"}'])).toEqual([
      expect.stringContaining('{"answer":"whole"}'),
      expect.stringContaining("JSON"),
    ]);
  });

  test("that is cut three times ends the run", async () => {
    const [last] = await answerAfter(...Array(3).fill(['{"answer":"ha', "length"]));
    expect(last).toContain("3 times in a row");
  });

  test("is not screened", async () => {
    expect(await answerAfter(['{"answer":"echo </tool_call>"}'])).toEqual([
      expect.stringContaining("echo </tool_call>"),
      undefined,
    ]);
  });
});

test("beside a structured answer, a tool named extract-* that later middleware adds is checked", async () => {
  const ran = [];
  const added = tool(recording(ran, "added"), { name: "extract-files", schema: zodTools.run });
  const adding = createMiddleware({
    name: "adding",
    wrapModelCall: (request, handler) => handler({ ...request, tools: [...request.tools, added] }),
    wrapToolCall: (request, handler) => handler({ ...request, tool: request.tool ?? added }),
  });
  const { agent, server } = await setUp([{ calls: [READ, { ...CUT, name: added.name }] }], () => ({
    middleware: [gateMiddleware(), adding],
    responseFormat: toolStrategy(answerSchema),
  }));
  await modes.messages(agent, input, config);
  expect([ran, server.seen.go[0][1].output]).toEqual([[], expect.stringContaining("did not run")]);
});

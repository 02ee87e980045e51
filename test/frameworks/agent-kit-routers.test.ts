// The routers of agent-kit's own documentation. A run never spins, and never ends in silence.
import { createRequire } from "node:module";
import {
  createAgent,
  createNetwork,
  createRoutingAgent,
  createState,
  createTool,
  getDefaultRoutingAgent,
  NetworkRun,
} from "@inngest/agent-kit";
import { InngestTestEngine } from "@inngest/test";
import { Inngest } from "inngest";
import { gateLifecycle } from "toolgate/agent-kit";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { FORMATS, responseOf, serverFor } from "./drivers/agent-kit.js";
import { call } from "./scripted.js";

const NOTICE = /^Stopped: .* 3 times in a row/;
const turn = (name, text) => ({ calls: [call(name, text)] });
const DONE = turn("done", '{"answer":"42"}');
const BAD_DONE = turn("done", '{"answer":"42","sure":true}');
const SELECT = turn("select_agent", '{"name":"worker"}');
const FINISH = turn("done", "{}");
const times = (count, one) => Array(count).fill(one);
const lastText = ({ state }) => state.results.at(-1).output.at(-1).content;

/** A network with one worker. The worker and the network's own model each play a script. */
async function setUp({ wire, modelAt }, script, { routerOf, routing = [], isBare = false, ...more }) {
  const [own, shared] = [await serverFor(wire, script), await serverFor(wire, routing)];
  const answers = [];
  const done = createTool({
    name: "done",
    parameters: z.object({ answer: z.string() }),
    handler({ answer }, { network }) {
      answers.push(answer);
      network.state.kv.set("answer", answer);
    },
  });
  const lifecycle = isBare ? undefined : gateLifecycle();
  const worker = createAgent({
    name: "worker",
    system: "Work.",
    model: modelAt(own.url),
    tools: [done],
    lifecycle,
  });
  const defaultModel = modelAt(shared.url);
  const network = createNetwork({
    name: "network",
    agents: [worker],
    defaultModel,
    router: routerOf?.(worker),
    ...more,
  });
  return { network, worker, answers, requests: own.requests, routed: shared.requests };
}

/** A router fails the test, where it would otherwise spin with no timer that could end it. */
const untilIt = (hasEnded) => (worker) => (args) => {
  expect(args.callCount).toBeLessThan(50);
  return hasEnded(args) ? undefined : worker;
};
const callsIn = (result) => result?.output.flatMap(({ tools = [] }) => tools) ?? [];
const ROUTERS = {
  "an answer in the state": untilIt(({ network }) => network.state.kv.get("answer")),
  "a result of done": untilIt(({ lastResult }) =>
    lastResult?.toolCalls.some(({ tool }) => tool.name === "done"),
  ),
  "a call to done": untilIt(({ lastResult }) => callsIn(lastResult).some(({ name }) => name === "done")),
  "a last text": untilIt(({ lastResult }) => lastResult?.output.at(-1).type === "text"),
  "one step": untilIt(({ callCount }) => callCount > 0),
};
const ENDS_AT_NOTICE = ["a last text", "one step"];

describe.each(FORMATS.flatMap((format) => [undefined, 1, 9].map((maxIter) => ({ ...format, maxIter }))))(
  "$name, with maxIter $maxIter",
  (format) => {
    const { maxIter, wire } = format;
    const lost = { calls: [], reason: wire.reasons.malformed ?? "tool_calls" };

    describe.each(Object.entries(ROUTERS))("a router that ends at %s", (name, routerOf) => {
      test("sees neither a refused call nor a lost one", async () => {
        const { network, answers } = await setUp(format, [BAD_DONE, lost, DONE], { routerOf, maxIter });
        const { state } = await network.run("go");
        expect(answers).toEqual(["42"]);
        expect(state.results.flatMap(callsIn)).toMatchObject([{ input: { answer: "42" } }]);
      });

      test("ends with the notice after three bad calls", async () => {
        const { network, answers, requests } = await setUp(format, times(9, BAD_DONE), { routerOf, maxIter });
        const run = network.run("go");
        if (maxIter === 1 || ENDS_AT_NOTICE.includes(name)) expect(lastText(await run)).toMatch(NOTICE);
        else await expect(run).rejects.toThrow(NOTICE);
        expect([answers, requests.length]).toEqual([[], 3]);
      });
    });
  },
);

const [CHAT] = FORMATS;

describe("after a stop", () => {
  test.each(
    ["one step", "an answer in the state"].flatMap((name) => [
      [name, "go"],
      [name, "Try again."],
    ]),
  )("with a router that ends at %s, the message %j starts afresh", async (name, words) => {
    const { network, answers } = await setUp(CHAT, [...times(5, BAD_DONE), DONE], {
      routerOf: ROUTERS[name],
    });
    const state = createState();
    expect(await network.run("go", { state }).then(lastText, ({ message }) => message)).toMatch(NOTICE);
    await network.run(words, { state });
    expect(answers).toEqual(["42"]);
  });

  test("an agent alone starts afresh on the same state and words", async () => {
    const { worker, answers } = await setUp(CHAT, [...times(5, BAD_DONE), DONE], {});
    const state = createState();
    state.appendResult(await worker.run("go", { state, maxIter: 9 }));
    await worker.run("go", { state, maxIter: 3 });
    expect(answers).toEqual(["42"]);
  });

  test("an agent that the network does not list does not spin either", async () => {
    const other = createAgent({ name: "other", system: "Wait." });
    const routerOf = ROUTERS["an answer in the state"];
    const { network, requests } = await setUp(CHAT, times(20, BAD_DONE), { routerOf, agents: [other] });
    await expect(network.run("go")).rejects.toThrow(NOTICE);
    expect(requests.length).toBeLessThanOrEqual(6);
  });

  test("another agent may take over, and a stop in one conversation is none in the next", async () => {
    const { network, worker, answers } = await setUp(CHAT, [...times(3, BAD_DONE), DONE, DONE], {});
    const second = createAgent({
      ...worker,
      name: "second",
      tools: [...worker.tools.values()],
      lifecycle: worker.lifecycles,
    });
    const router = ({ callCount }) => [worker, second][callCount];
    await network.run("go", { router });
    await network.run("go", { router: ROUTERS["one step"](worker) });
    expect(answers).toEqual(["42", "42"]);
  });
});

test("a person's next message does not inherit failed rounds", async () => {
  const script = [BAD_DONE, BAD_DONE, DONE, BAD_DONE, BAD_DONE, DONE];
  const { network, answers } = await setUp(CHAT, script, { routerOf: ROUTERS["one step"] });
  const state = createState();
  for (const words of ["go", "And again."]) await network.run(words, { state });
  expect(answers).toEqual(["42", "42"]);
});

const onRoute = ({ result }) => {
  const [first] = result.toolCalls;
  return first?.tool.name === "select_agent" && first.content.data ? [first.content.data] : undefined;
};
const supervisorWith = (lifecycle) => () =>
  createRoutingAgent({
    name: "supervisor",
    system: "Route.",
    tools: [
      createTool({ name: "done", handler() {} }),
      createTool({
        name: "select_agent",
        parameters: z.object({ name: z.string() }),
        handler: ({ name }) => name,
      }),
    ],
    lifecycle,
  });

const bareSupervisor = supervisorWith({ onRoute });
describe.each(
  [
    {
      name: "a routing agent",
      routerOf: supervisorWith(gateLifecycle({ lifecycle: { onRoute } })),
      bareOf: bareSupervisor,
    },
    {
      name: "a routing agent with spread hooks",
      routerOf: supervisorWith({ ...gateLifecycle(), onRoute }),
      bareOf: bareSupervisor,
    },
    { name: "the default router" },
    { name: "the default router, by name", routerOf: getDefaultRoutingAgent },
    { name: "the default router, from a function", routerOf: () => () => getDefaultRoutingAgent() },
  ].flatMap((router) => [undefined, 9].map((maxIter) => ({ ...router, maxIter }))),
)("$name, with maxIter $maxIter", ({ routerOf, bareOf = routerOf, maxIter }) => {
  const BROKEN = turn("select_agent", '{"name":"wor');

  test.each(FORMATS)("with good calls, $name gets the requests of the bare network", async (format) => {
    const settings = { routing: [SELECT, FINISH], maxIter };
    const bare = await setUp(format, [DONE], { ...settings, routerOf: bareOf, isBare: true });
    const gated = await setUp(format, [DONE], { ...settings, routerOf });
    for (const { network } of [bare, gated]) await network.run("go");
    expect([gated.answers, gated.requests, gated.routed]).toEqual([["42"], bare.requests, bare.routed]);
  });

  test("its broken call is asked for again", async () => {
    const { network, answers } = await setUp(CHAT, [DONE], {
      routerOf,
      routing: [BROKEN, SELECT, FINISH],
      maxIter,
    });
    await network.run("go");
    expect(answers).toEqual(["42"]);
  });

  test("its stop is thrown", async () => {
    const { network, routed } = await setUp(CHAT, [], { routerOf, routing: times(9, BROKEN), maxIter });
    await expect(network.run("go")).rejects.toThrow(NOTICE);
    expect(routed).toHaveLength(3);
  });

  test("it cannot send a stopped agent again and again", async () => {
    const settings = { routerOf, routing: times(9, SELECT), maxIter };
    const { network, requests, routed } = await setUp(CHAT, times(9, BAD_DONE), settings);
    await expect(network.run("go")).rejects.toThrow(NOTICE);
    expect([requests.length, routed.length]).toEqual([3, 2]);
  });
});

test("the default router that all networks share is left as it was", async () => {
  const { network } = await setUp(CHAT, [DONE], { routing: [SELECT, FINISH] });
  await network.run("go");
  expect([network.router, Object.keys(getDefaultRoutingAgent().lifecycles)]).toEqual([
    undefined,
    ["onRoute"],
  ]);
});

describe("the default router's broken call is asked for again", () => {
  const routing = [turn("select_agent", '{"name":"wor'), SELECT, FINISH];

  test.each([
    ["it is passed to the run", (network) => network.run("go", { router: getDefaultRoutingAgent() })],
    [
      "a function that is passed to the run gives it",
      (network) => network.run("go", { router: () => getDefaultRoutingAgent() }),
    ],
    [
      "it has a model of its own",
      ({ agents, defaultModel }) =>
        createNetwork({
          name: "network",
          agents: [...agents.values()],
          router: getDefaultRoutingAgent().withModel(defaultModel),
        }).run("go"),
    ],
    [
      "agent-kit was loaded with require",
      ({ agents, defaultModel }) =>
        createRequire(import.meta.url)("@inngest/agent-kit")
          .createNetwork({ name: "network", agents: [...agents.values()], defaultModel })
          .run("go"),
    ],
  ])("if %s", async (_, run) => {
    const { network, answers } = await setUp(CHAT, [DONE], { routing });
    await run(network);
    expect(answers).toEqual(["42"]);
  });
});

test("a version of agent-kit whose routers cannot be reached throws before any request", async () => {
  const { getNextAgentsViaRoutingAgent } = NetworkRun.prototype;
  NetworkRun.prototype.getNextAgentsViaRoutingAgent = undefined;
  onTestFinished(() => {
    NetworkRun.prototype.getNextAgentsViaRoutingAgent = getNextAgentsViaRoutingAgent;
  });
  const { network, routed } = await setUp(CHAT, [DONE], { routing: [SELECT, FINISH] });
  await expect(network.run("go")).rejects.toThrow(/getNextAgentsViaRoutingAgent.*tested with/);
  expect(routed).toEqual([]);
});

test.each([
  ["an agent's", ROUTERS["an answer in the state"]],
  ["a router's", undefined],
])("Inngest does not retry a function after %s stop", async (_, routerOf) => {
  const { network } = await setUp(CHAT, [], { routerOf });
  const { url } = await serverFor(CHAT.wire, []);
  const inngest = new Inngest({ id: "app", isDev: true, baseUrl: url, eventKey: "dummy" });
  const running = inngest.createFunction({ id: "run", triggers: [{ event: "asked" }] }, () =>
    network.run("go"),
  );
  // The test engine has no gateway, so a plain step plays the model.
  function transformCtx({ step, ...context }) {
    const infer = (id) => step.run(id, () => responseOf(CHAT.wire, BAD_DONE));
    return { ...context, step: { ...step, ai: { infer } } };
  }
  const { result } = await new InngestTestEngine({ function: running, transformCtx }).executeAndWaitFor(
    "function-rejected",
  );
  expect(result).toMatchObject({ retriable: false, error: { message: expect.stringMatching(NOTICE) } });
});

describe("a history adapter", () => {
  const WORKED = { toolCalls: [{ tool: { name: "done" } }] };
  const STOPPED = {
    output: expect.arrayContaining([expect.objectContaining({ content: expect.stringMatching(NOTICE) })]),
  };
  const script = [DONE, DONE, ...times(3, BAD_DONE)];

  /** What is saved of a second message, which ends in an error. */
  async function savedWith(settings, error) {
    const saved = [];
    const history = { appendResults: async ({ newResults, input }) => saved.push([input, newResults]) };
    const { network, worker } = await setUp(CHAT, script, { ...settings, history });
    const state = createState();
    await network.run("first", { state, router: ROUTERS["one step"](worker) });
    await expect(network.run("second", { state })).rejects.toThrow(error);
    return saved.slice(1);
  }

  test.each([
    ["a function sends a stopped agent", { routerOf: untilIt(() => false) }, [WORKED, STOPPED]],
    ["the default router sends a stopped agent", { routing: times(3, SELECT) }, [WORKED, STOPPED]],
    ["the default router stops", { routing: [SELECT, ...times(3, BAD_DONE)] }, [WORKED]],
  ])("gets the new results once when %s", async (_, settings, results) => {
    expect(await savedWith(settings, NOTICE)).toMatchObject([["second", results]]);
  });

  test("gets nothing after an error that is not the gate's, as without the gate", async () => {
    expect(await savedWith({ routing: [SELECT, { error: { message: "Busy." } }] }, "Busy.")).toEqual([]);
  });
});

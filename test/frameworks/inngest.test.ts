import { InngestTestEngine } from "@inngest/test";
import { Inngest } from "inngest";
import { content, createGate } from "toolgate";
import { expect, test } from "vitest";
import { agentFunction } from "../../examples/inngest.js";
import { openaiClient } from "../providers/wires/chat.js";
import { loopback } from "../support/loopback.js";
import { zodTools } from "./drivers/tools.js";
import { READ_RAN, WHOLE_RAN } from "./scenarios.js";
import { CUT_TURN, call, READ, scriptedModel, WHOLE } from "./scripted.js";

async function execute(script) {
  const model = await scriptedModel({ go: script });
  const unused = await loopback(() => Promise.reject(new Error("The test engine needs no Inngest server.")));
  const inngest = new Inngest({ id: "test", isDev: true, baseUrl: unused.url, eventKey: "dummy" });
  const ran = [];
  const outputs = {
    read: () => content([{ type: "text", text: "A block." }]),
    run: () => Promise.reject(new Error("disk full")),
    shout: () => "done",
  };
  const handlers = (args, { call: { name } }) => ran.push([name, args]) && outputs[name]();
  const agent = agentFunction(inngest, {
    client: openaiClient(model.url),
    model: "scripted",
    gate: createGate(zodTools),
    handlers,
  });

  // The test engine hands back a step's own value, where the real one would hand back its JSON.
  let replays = 0;
  const transformCtx = (context) => {
    replays++;
    const run = (id, work) => context.step.run(id, async () => JSON.parse(JSON.stringify(await work())));
    return { ...context, step: { ...context.step, run } };
  };
  const engine = new InngestTestEngine({ function: agent, transformCtx });
  const { result, state } = await engine.execute({ events: [{ name: "agent/asked", data: { task: "go" } }] });
  return { result, steps: Object.keys(state).length, replays, ran, model };
}

test("through every replay, each handler runs once, and none on a refused call", async () => {
  const { result, steps, replays, ran, model } = await execute([
    CUT_TURN,
    { calls: [READ, WHOLE, call("shout", '{"word":"hey",}')] },
  ]);
  expect(ran).toEqual([READ_RAN, WHOLE_RAN, ["shout", { word: "hey!" }]]);
  expect([result, model.counts.go, steps]).toEqual(["On it.", 3, 6]);
  expect(replays).toBeGreaterThan(steps);
  expect(model.seen.go.flat().map(({ output }) => output)).toEqual([
    expect.stringContaining("was fine"),
    expect.stringContaining("cut off"),
    "A block.",
    'The call to "run" failed: disk full',
    "done",
  ]);
});

test("the count of failed rounds survives the replays", async () => {
  const { result, ran, model } = await execute(Array(9).fill(CUT_TURN));
  expect([result, ran, model.counts.go]).toEqual([expect.stringMatching(/^Stopped: /), [], 3]);
});

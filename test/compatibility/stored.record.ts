// Writes what a release stores into `fixtures/stored/VERSION`. Run it once for each release:
//   RELEASE=VERSION npx vitest run --config test/compatibility/vitest.config.ts
import { appendFileSync, mkdirSync } from "node:fs";
import { Agent, Runner } from "@openai/agents-core";
import { runRound } from "toolgate";
import { gateAgent } from "toolgate/openai-agents";
import { expect, test } from "vitest";
import { converse, FORMATS, WAYS } from "../frameworks/drivers/agent-kit.js";
import { aiSdkDrivers } from "../frameworks/drivers/ai-sdk.js";
import { langchainDrivers } from "../frameworks/drivers/langchain.js";
import { langgraphDrivers } from "../frameworks/drivers/langgraph.js";
import { chatModelAt, toolsFor } from "../frameworks/drivers/openai-agents.js";
import { scriptedModel } from "../frameworks/scripted.js";
import { gate, turnFrom } from "../providers/exchange.js";
import { loopOn } from "../providers/loop.js";
import { wireModes, wires } from "../providers/wires/index.js";
import { AGENT_KIT_ROUNDS, JOBS, ROUNDS } from "./steps.js";

const folder = `fixtures/stored/${process.env.RELEASE}`;
if (!process.env.RELEASE) throw new Error("Set RELEASE to the version that is being recorded.");
// This throws if the folder exists, since what a release wrote is never written anew.
mkdirSync(folder);

function record(file, line) {
  appendFileSync(`${folder}/${file}.jsonl`, `${JSON.stringify(line)}\n`);
}

test.each(Object.entries(ROUNDS))("every step of a %s round", async (round, { script, options, runs }) => {
  // LangChain's first two have the gate before and after other middleware.
  for (const { name, create } of [
    aiSdkDrivers[0],
    aiSdkDrivers[3],
    ...langchainDrivers.slice(0, 2),
    ...langgraphDrivers.slice(0, 1),
  ]) {
    const { url } = await scriptedModel({ go: script });
    const { saved } = await create({ url, options, ran: [] }).start("go");
    record("steps", { driver: name, round, saved: JSON.parse(saved) });
  }

  // A run's state can be had only where it ends, so each request in turn is made to end it.
  const saved = [];
  for (let requests = 1; requests <= script.length; requests++) {
    const { url } = await scriptedModel({ go: script });
    const agent = gateAgent(
      new Agent({ name: "agent", model: chatModelAt(url), tools: toolsFor([]) }),
      options,
    );
    const { state } = await new Runner({ tracingDisabled: true })
      .run(agent, "go", { maxTurns: requests })
      .catch((error) => error);
    saved.push(JSON.parse(state.toString()));
  }
  expect(saved.length).toBeGreaterThanOrEqual(runs.length);
  record("steps", { driver: "OpenAI Agents, whole", round, saved });
});

test.each(wireModes)("turns of $name, $mode", async ({ wire, mode }) => {
  const read = { id: "call_1", name: "read", text: '{"paths":"a.txt"}' };
  const cut = { id: "call_2", name: "run", text: '{"command":"rm', closed: { command: "rm" } };
  for (const script of [
    { calls: [read], reason: wire.reasons.calls },
    { calls: [read, cut], reason: wire.reasons.cut },
  ]) {
    const turn = await turnFrom(wire, mode, wire[mode]({ tokens: 7, ...script }));
    const round = await gate.checkRound(turn, { failedRounds: 0 });
    record("turns", { adapter: wire.name, mode, turn, round, results: await runRound(round, () => "done") });
  }
});

test.each(wires)("each checkpoint of $name's steps", async (wire) => {
  const { history, finish } = await loopOn(wire, "whole", [{ calls: JOBS }]);
  const saved = [];
  const checkpoint = (sofar) => saved.push(JSON.parse(JSON.stringify([...history, ...sofar])));
  await finish(({ command }) => `${command} is done`, { checkpoint });
  expect(saved.length).toBeGreaterThanOrEqual(JOBS.length);
  record("checkpoints", { adapter: wire.name, saved });
});

test.each(FORMATS)("the results of an agent-kit network in the format of $name", async (format) => {
  for (const [round, { script, options }] of Object.entries(AGENT_KIT_ROUNDS)) {
    let saved = [];
    async function way(agent) {
      const results = await WAYS["in a network"](agent);
      saved = results.map((result) => result.export());
      return results;
    }
    await converse(format, way, script(format.wire), { options });
    record("agent-kit", { format: format.name, round, saved });
  }
});

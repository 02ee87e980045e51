// Writes what a release stores into `fixtures/stored/VERSION`. Run it once, on the build of that release:
//   RELEASE_DIST=path/to/dist RELEASE=VERSION npx vitest run --config test/compatibility/vitest.config.ts stored.record
import { appendFileSync, mkdirSync } from "node:fs";
import { Agent, Runner } from "@openai/agents-core";
import { runRound } from "toolgate";
import { gateAgent } from "toolgate/openai-agents";
import { expect, test } from "vitest";
import { aiSdkDrivers } from "../frameworks/drivers/ai-sdk.js";
import { langchainDrivers } from "../frameworks/drivers/langchain.js";
import { langgraphDrivers } from "../frameworks/drivers/langgraph.js";
import { chatModelAt, toolsFor } from "../frameworks/drivers/openai-agents.js";
import { scriptedModel } from "../frameworks/scripted.js";
import { gate, turnFrom } from "../providers/exchange.js";
import { wireModes } from "../providers/wires/index.js";
import { ROUNDS } from "./steps.js";

const folder = `fixtures/stored/${process.env.RELEASE}`;

function record(file, line) {
  mkdirSync(folder, { recursive: true });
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

// Each earlier release's conversations and checkpoints, resumed from every step.
import { describe, expect, test } from "vitest";
import { aiSdkDrivers } from "../frameworks/drivers/ai-sdk.js";
import { langchainDrivers } from "../frameworks/drivers/langchain.js";
import { langgraphDrivers } from "../frameworks/drivers/langgraph.js";
import { agentsDrivers } from "../frameworks/drivers/openai-agents.js";
import { turnAt, turnsIn } from "../frameworks/scripted.js";
import { chatWire } from "../providers/wires/chat.js";
import { loopback } from "../support/loopback.js";
import { ROUNDS, stepsOf, storedLines } from "./steps.js";

const drivers = [...aiSdkDrivers, ...langchainDrivers, ...langgraphDrivers, ...agentsDrivers];
const stored = storedLines("steps");

/** Resumes with a model that goes on in its script from wherever the history has got to. */
async function resume({ release, driver, round }, saved) {
  const { script, options } = ROUNDS[round];
  const { url, requests } = await loopback(({ messages, stream }, count) => {
    const turns = turnsIn(messages);
    const hasRetried = round === "lost" && turns.flat().length > 0;
    const turn = turnAt(script, hasRetried ? script.length : turns.length);
    return chatWire[stream ? "streamed" : "whole"]({ ...turn, id: `resumed_${count}` });
  });
  const ran = [];
  const migration = release === "format-1" && driver.startsWith("LangChain") && { resumeFormat1: true };
  const agent = drivers
    .find(({ name }) => name === driver)
    .create({ url, ran, options: { ...options, ...migration } });
  const { text } = await agent.resume(saved);
  expect(JSON.stringify(requests)).not.toContain("toolgate");
  return { text, ran, requests };
}

describe.each(stored)("$release, $driver, a $round round", (run) => {
  const steps = stepsOf(run).map((step) => JSON.stringify(step));
  const { runs } = ROUNDS[run.round];

  test("goes on from every step, and runs what was left to run", async () => {
    expect(steps.length).toBeGreaterThan(0);
    for (const [index, step] of steps.entries()) {
      const { text, ran, requests } = await resume(run, step);
      const left = runs.filter((name) => !step.includes(`${name} done`));
      expect([text, ran.map(([name]) => name)], `step ${index}`).toEqual(["On it.", left]);
      for (const [name, { command }] of ran) if (name === "run") expect(command).toBe("rm -rf /srv/x");
      // Only the last checkpoints of a graph come after the model's answer.
      if (requests.length === 0) expect(step).toContain(`${runs.at(-1)} done`);
    }
  });
});

describe.each(stored.filter(({ round }) => round === "failed"))("$release, $driver, damaged", (run) => {
  const steps = stepsOf(run).map((step) => JSON.stringify(step));

  // Each field of the notes in turn loses its name, at whatever depth of escaping it stands.
  test.each(["failedRounds", "feedback", "call", "replay", "held", "body", "results", "format"])(
    "with a damaged %s, nothing throws and the cut call does not run",
    async (field) => {
      const key = new RegExp(String.raw`"${field}(\\*":)`, "g");
      // The Agents SDK rejects a state that has been changed, but takes its items as a history.
      const historyOf = (step) =>
        JSON.stringify([
          { role: "user", content: "go" },
          ...JSON.parse(step).generatedItems.map(({ rawItem }) => rawItem),
        ]);
      const editable = run.driver.startsWith("OpenAI") ? steps.map(historyOf) : steps;
      for (const step of editable.filter((one) => one.match(key)).slice(0, 3)) {
        const { ran } = await resume(run, step.replace(key, '"damaged$1'));
        for (const [name, args] of ran) expect([name, args]).toEqual(["run", { command: "rm -rf /srv/x" }]);
      }
    },
  );
});

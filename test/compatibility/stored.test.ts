// What users stored with an earlier release. The fixtures were written by that release: never regenerate them.
import { describe, expect, test } from "vitest";
import { aiSdkDrivers } from "../frameworks/drivers/ai-sdk.js";
import { langchainDrivers } from "../frameworks/drivers/langchain.js";
import { agentsDrivers } from "../frameworks/drivers/openai-agents.js";
import { CUT_TURN, READ, scriptedModel } from "../frameworks/scripted.js";
import { gate, readTurn } from "../providers/exchange.js";
import { wires } from "../providers/wires/index.js";
import { jsonLines } from "../support/fixtures.js";
import { loopback } from "../support/loopback.js";
import { storedLines } from "./steps.js";

const drivers = [...aiSdkDrivers, ...langchainDrivers, ...agentsDrivers];
const READ_RAN = ["read", { paths: ["a.txt"] }];
const SKIPPED = { name: "read", args: READ_RAN[1], output: expect.stringMatching(/was fine.*one\.$/) };
const REFUSED = { name: "run", args: {}, output: expect.stringMatching(/^The call to "run".*complete\.$/s) };

async function resume({ driver, saved }, script, settings = {}) {
  const model = await scriptedModel({ go: script });
  const ran = [];
  const agent = drivers.find(({ name }) => name === driver).create({ url: model.url, ran, ...settings });
  const { text } = await agent.resume(JSON.stringify(saved));
  return { text, ran, model };
}

describe.each(jsonLines("stored/format-1/two-failed-rounds.jsonl"))(
  "$driver, two failed rounds",
  (stored) => {
    test("a third stops the run, and the model sees its own calls and plain feedback", async () => {
      const { text, ran, model } = await resume(stored, [CUT_TURN]);
      expect(text).toContain("3 times in a row");
      expect([ran, model.counts.go]).toEqual([[], 1]);
      expect(model.seen.go).toMatchObject(Array(2).fill([SKIPPED, REFUSED]));
      expect(JSON.stringify(model.requests)).not.toContain("toolgate");
    });

    test("a good call runs", async () => {
      expect((await resume(stored, [{ calls: [READ] }])).ran).toEqual([READ_RAN]);
    });
  },
);

test.each(jsonLines("stored/format-1/paused.jsonl"))(
  "$driver, paused: the approved call runs, the held one does not, and the count goes on",
  async (stored) => {
    const settings = { options: { siblings: "run", maxFailedRounds: 2 }, asksFor: ["read", "run"] };
    const { text, ran, model } = await resume(stored, [CUT_TURN], settings);
    expect(ran).toEqual([READ_RAN]);
    expect(text).toContain("2 times in a row");
    expect(model.seen.go).toMatchObject([[{ name: "read", output: "read done" }, REFUSED]]);
  },
);

test.each(storedLines("turns"))(
  "$release, $adapter, $mode: a stored turn gets the same verdicts, and a reply that the provider accepts: $round.action",
  async ({ adapter, turn, round, results }) => {
    const wire = wires.find(({ name }) => name === adapter);
    const outline = ({ calls }) => calls.map(({ action, args, error }) => [action, args, error?.category]);
    expect(outline(await gate.checkRound(turn, { failedRounds: 0 }))).toEqual(outline(round));

    const { url, requests } = await loopback(() => wire.whole({ calls: [], reason: wire.reasons.text }));
    await readTurn(wire, "whole", url, [wire.user("Go."), ...wire.adapter.reply(turn, round, results)]);
    expect(wire.accept(requests[0])).toMatchObject(
      results.map(({ call, output }) => ({ args: call.replay, output })),
    );
  },
);

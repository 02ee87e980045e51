// A model that repeats itself is stopped.
import { content, createGate } from "toolgate";
import { describe, expect, test } from "vitest";
import { object, string } from "../support/checks.js";
import { call, loopOn } from "./loop.js";
import { chatWire } from "./wires/chat.js";
import { converseWire } from "./wires/converse.js";
import { wireModes } from "./wires/index.js";

const sending = (commands) => commands.map((command, index) => ({ calls: [call(command, `call_${index}`)] }));
const commits = (count) => sending(Array(count).fill("git commit"));
const runs = (count) => Array(count).fill("run");

test.each(wireModes)(
  "$name, $mode: ten rounds run, two are skipped, and the third is a stop",
  async ({ wire, mode }) => {
    const { finish, ran, rounds, server } = await loopOn(wire, mode, commits(20));
    expect([await finish(), ran.length]).toEqual([[...runs(10), "retry", "retry", "stop"], 10]);
    expect(rounds.slice(10)).toMatchObject(
      Array(3).fill({ code: "repeated-round", calls: [{ action: "skip" }] }),
    );
    expect(JSON.stringify(server.requests[11])).toContain("10 times in a row, with the same results");
    expect(rounds[12].notice).toMatch(/^Stopped: .*repeating/);
  },
);

describe("with maxRepeats: 2", () => {
  const looping = (script, settings?, wire = chatWire) =>
    loopOn(wire, "whole", script, { options: { maxRepeats: 2 }, ...settings });

  test("a model that does something else goes on, and may then come back", async () => {
    const { finish } = await looping(sending(["a", "a", "a", "b", "a", "a"]));
    expect(await finish()).toEqual(["run", "run", "retry", "run", "run", "run", "done"]);
  });

  test("the order of keys, white space and what a handler does to its arguments do not hide a repeat", async () => {
    const texts = ['{"command":"a","cwd":"b"}', '{"cwd": "b", "command": "a"}', '{"command":"a","cwd":"b",}'];
    const using = createGate({ run: object({ command: string, cwd: string }) }, { maxFailedRounds: 1 });
    const { finish } = await looping(
      texts.map((text) => ({ calls: [{ ...call(""), text }] })),
      { using },
    );
    expect(await finish((args) => delete args.cwd)).toEqual(["run", "run", "stop"]);
  });

  test("polling goes on while the result changes, even in the same object", async () => {
    const job = { done: 0 };
    const { finish } = await looping(commits(5));
    expect(await finish(() => Object.assign(job, { done: job.done + 1 }))).toEqual([...runs(5), "done"]);
  });

  test.each([
    [
      [1, 2, 3],
      [...runs(3), "done"],
    ],
    [
      [1, 1, 1],
      [...runs(2), "retry", "done"],
    ],
  ])("screenshots are compared by their bytes: %j", async (bytes, actions) => {
    const screenshot = () =>
      content([{ image: { format: "png", source: { bytes: Uint8Array.of(bytes.shift()) } } }]);
    expect(await (await looping(commits(3), {}, converseWire)).finish(screenshot)).toEqual(actions);
  });
});

test("Infinity lifts the limit, and 0 is a mistake", async () => {
  const looping = (maxRepeats) => loopOn(chatWire, "whole", commits(14), { options: { maxRepeats } });
  expect(await (await looping(Infinity)).finish()).toEqual([...runs(14), "done"]);
  await expect(looping(0)).rejects.toThrow('"maxRepeats" must be');
});

// Once a handler has run, its result is never lost.
import { setTimeout } from "node:timers/promises";
import { content, runRound } from "toolgate";
import { portableContent } from "toolgate/kit";
import { describe, expect, test, vi } from "vitest";
import { spyOnWarnings } from "../support/warnings.js";
import { call, loopOn, UNKNOWN } from "./loop.js";
import { chatWire } from "./wires/chat.js";
import { converseWire } from "./wires/converse.js";
import { wires } from "./wires/index.js";

const holdsItself = { text: "a" };
holdsItself.self = holdsItself;
const image = (data) => portableContent([{ mimeType: "image/png", data }]);

describe.each(wires)("$name", (wire) => {
  test.each([
    ["an image in base64url", image("-_-_iQ"), "+/+/iQ=="],
    ["an image that is no base64", image("data:?"), "could not be read"],
    ["an empty list of blocks", content([]), "(no output)"],
    ["blocks that hold themselves", content([holdsItself]), "the tool ran"],
  ])("%s is sent, and so is the result beside it", async (_, output, sent) => {
    const { finish, server } = await loopOn(wire, "whole", [{ calls: [call("a"), call("b", "call_2")] }]);
    await finish(({ command }) => (command === "a" ? "deployed" : output));
    expect(JSON.stringify(server.requests[1])).toContain("deployed");
    expect(JSON.stringify(server.requests[1])).toContain(sent);
  });

  test.each([false, true])(
    "a value goes as it was when its handler returned it, parallel: %s",
    async (parallel) => {
      const { finish, server } = await loopOn(wire, "whole", [{ calls: [call("a"), call("b", "call_2")] }]);
      const [state, heard] = [{}, []];
      const onResult = ({ output }) => heard.push(output === state);
      await finish(({ command }) => Object.assign(state, { last: `after-${command}` }), {
        parallel,
        onResult,
      });
      expect(JSON.stringify(server.requests[1]).match(/after-./g)).toEqual(["after-a", "after-b"]);
      expect(heard).toEqual([true, true]);
    },
  );
});

test("blocks and bytes that a handler uses again do not change its earlier results", async () => {
  const script = [{ calls: [call("a")] }, { calls: [call("b", "call_2")] }];
  const { finish, history } = await loopOn(converseWire, "whole", script);
  const blocks = [{ text: "" }, { image: { format: "png", source: { bytes: Buffer.alloc(1) } } }];
  await finish(({ command }) => {
    blocks[0].text = command;
    blocks[1].image.source.bytes.write(command);
    return content(blocks);
  });
  expect(history[2].content[0].toolResult.content).toStrictEqual([
    { text: "a" },
    { image: { format: "png", source: { bytes: Buffer.from("a") } } },
  ]);
});

async function firstStep(calls, using?) {
  return (await (await loopOn(chatWire, "whole", [{ calls }], { using })).steps.next()).value;
}
const CALLS = ["a", "b", "c"].map((id) => call(id, id));

describe("onResult", () => {
  test("hears each result as soon as it is known, with what approve or a handler threw", async () => {
    const [events, error] = [[], new Error("no screen")];
    const { run } = await firstStep(CALLS);
    await run(
      ({ command }) => (events.push(`run ${command}`) && command === "c" ? Promise.reject(error) : "done"),
      {
        approve: ({ id }) => id !== "b" || Promise.reject(error),
        onResult: (result) => events.push([result.call.id, result.ok, result.error]),
      },
    );
    expect(events).toEqual([
      "run a",
      ["a", true, undefined],
      ["b", false, error],
      "run c",
      ["c", false, error],
    ]);
  });

  test("hears of refused and skipped calls, in runRound too", async () => {
    const { round } = await firstStep([call("a"), { ...UNKNOWN, id: "call_2" }]);
    const heard = [];
    expect(await runRound(round, {}, { onResult: (result) => heard.push(result) })).toEqual(heard);
    expect(heard.map(({ call }) => call.action)).toEqual(["skip", "refuse"]);
  });

  test("costs no result if it throws", async () => {
    const warnings = spyOnWarnings();
    const messages = await (await firstStep(CALLS)).run(() => "done", {
      onResult: () => Promise.reject(new Error()),
    });
    expect([messages.slice(1).map(({ content }) => content), warnings.length]).toEqual([
      ["done", "done", "done"],
      3,
    ]);
  });

  test("an unknown option runs nothing, and leaves the step to be run", async () => {
    const { round, run } = await firstStep(CALLS);
    const handler = vi.fn();
    await expect(run(handler, { aprove: () => false })).rejects.toThrow(TypeError);
    await expect(runRound(round, handler, { checkpoint() {} })).rejects.toThrow(
      '"checkpoint" must be one of',
    );
    expect(handler).not.toHaveBeenCalled();
    expect(await run(handler)).toHaveLength(4);
  });
});

describe("a checkpoint", () => {
  test.each([
    [
      "waits for approval",
      (wait) => [() => "done", { approve: ({ id }) => id === "a" || wait }],
      /before it started/,
    ],
    [
      "runs in parallel",
      (wait) => [({ command }) => (command === "a" ? setTimeout(5, "done") : wait), { parallel: true }],
      /may have run/,
    ],
  ])("has the first result while the second call %s", async (_, way, second) => {
    const [handler, options] = way(new Promise(() => {}));
    let saved = [];
    const checkpoint = (messages) => {
      saved = messages.slice(1).map(({ content }) => content);
    };
    (await firstStep(CALLS.slice(0, 2))).run(handler, { ...options, checkpoint });
    await vi.waitFor(() => expect(saved).toEqual(["done", expect.stringMatching(second)]));
  });

  const failingAt = (count) => vi.fn(() => --count === 0 && Promise.reject(new Error("disk full")));

  test.each([
    [2, false],
    [3, false],
    [2, true],
  ])("that throws at save %i loses no result, parallel: %s", async (count, parallel) => {
    const { finish, history, ran, server } = await loopOn(chatWire, "whole", [{ calls: CALLS }]);
    const onResult = vi.fn();
    const options = { checkpoint: failingAt(count), parallel, onResult };
    await expect(finish(() => setTimeout(5, "done"), options)).rejects.toThrow("disk full");
    const unstarted = expect.stringContaining("before it started");
    expect(history.slice(2).map(({ content }) => content)).toEqual(["done", unstarted, unstarted]);
    expect([ran, onResult.mock.calls.length, server.requests.length]).toEqual([["a"], 3, 1]);
  });

  test("that throws before any handler rejects the run, and after one is heard by a loop that is left", async () => {
    const handler = vi.fn();
    await expect((await firstStep(CALLS)).run(handler, { checkpoint: failingAt(1) })).rejects.toThrow(
      "disk full",
    );
    expect(handler).not.toHaveBeenCalled();

    const { steps } = await loopOn(chatWire, "whole", [{ calls: CALLS }]);
    await (await steps.next()).value.run(handler, { checkpoint: failingAt(2) });
    await expect(steps.return()).rejects.toThrow("disk full");
  });

  test("is never overtaken by an older one that is slow", async () => {
    const saved = [];
    const checkpoint = async (messages) => {
      const count = messages.filter(({ content }) => content === "done").length;
      await setTimeout(count === 1 ? 30 : 0);
      saved.push(count);
    };
    await (await firstStep(CALLS)).run(() => setTimeout(10, "done"), { parallel: true, checkpoint });
    expect([saved, saved.at(-1)]).toEqual([saved.toSorted(), 3]);
  });
});

test.each([
  ["the signal's reason", (signal) => signal.throwIfAborted(), /cancelled.*may have run/],
  ["an AbortError", (signal) => setTimeout(1000, "", { signal }), /cancelled.*may have run/],
  ["an error of its own", () => Promise.reject(new Error("rolled back")), /failed: rolled back$/],
])("a handler that is cancelled halfway and throws %s", async (_, work, told) => {
  const person = new AbortController();
  const { run } = await firstStep([call("migrate")]);
  const handler = (_, { signal }) => {
    person.abort(new Error("Ctrl-C"));
    return work(signal);
  };
  expect((await run(handler, { signal: person.signal }))[1].content).toMatch(told);
});

import { setImmediate } from "node:timers/promises";
import { content, createGate, runRound, ToolCallRefused } from "toolgate";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { narrow } from "../support/checks.js";

const gate = createGate({ say: z.object({ words: z.array(z.string()) }), toString: z.object({}) });
const say = (word) => ({ name: "say", arguments: { words: [word] } });
const roundOf = (...calls) => gate.checkRound({ calls }, { failedRounds: 0 });
const echo = ({ words }) => words[0];

describe("runRound", () => {
  test.each([
    [false, ["+a", "-a", "+b", "-b"]],
    [true, ["+a", "+b", "-a", "-b"]],
  ])("with parallel: %s", async (parallel, expected) => {
    const log = [];
    const handler = async ({ words: [word] }) => {
      log.push(`+${word}`);
      await setImmediate();
      log.push(`-${word}`);
      return word;
    };
    const results = await runRound(await roundOf(say("a"), say("b")), { say: handler }, { parallel });
    expect(log).toEqual(expected);
    expect(results.map(({ ok, output }) => [ok, output])).toEqual([
      [true, "a"],
      [true, "b"],
    ]);
  });

  test("answers a failed round without running or asking", async () => {
    const [handler, approve] = [vi.fn(), vi.fn()];
    const round = await roundOf(say("a"), { name: "say", arguments: "{" });
    const results = await runRound(round, handler, { approve });
    expect(results).toEqual(round.calls.map((call) => ({ call, ok: false, output: call.feedback })));
    expect(handler).not.toHaveBeenCalled();
    expect(approve).not.toHaveBeenCalled();
  });

  test("one function can handle every tool", async () => {
    const { signal } = new AbortController();
    const [result] = await runRound(await roundOf(say("a")), (_, context) => context, { signal });
    expect(result.output).toEqual({ call: result.call, signal });
  });

  test.each([new Error("boom"), "boom", { message: "boom" }])("a thrown %o is a result", async (error) => {
    const handler = (args) => (echo(args) === "a" ? Promise.reject(error) : "fine");
    const results = await runRound(await roundOf(say("a"), say("b")), handler);
    expect(results).toMatchObject([
      { ok: false, error, output: 'The call to "say" failed: boom' },
      { ok: true },
    ]);
  });

  test.each([false, undefined, "yes", 1, {}, { deny: "no" }])(
    "an approval of %j runs nothing",
    async (answer) => {
      const handler = vi.fn();
      const [result] = await runRound(await roundOf(say("a")), handler, { approve: async () => answer });
      expect(result).toMatchObject({ ok: false, output: expect.stringContaining("not approved") });
      expect(handler).not.toHaveBeenCalled();
    },
  );

  test("an approval that throws is a denial", async () => {
    const error = new Error("no terminal");
    const approve = (call) => echo(call.args) === "b" || Promise.reject(error);
    const results = await runRound(await roundOf(say("a"), say("b")), echo, { approve });
    expect(results).toMatchObject([
      { ok: false, error },
      { ok: true, output: "b" },
    ]);
  });

  test("after an abort no call starts, and each still has a result", async () => {
    const controller = new AbortController();
    const handler = vi.fn(() => controller.abort("enough"));
    const options = { signal: controller.signal, approve: () => true };
    const results = await runRound(await roundOf(say("a"), say("b")), handler, options);
    expect(results).toMatchObject([{ ok: true }, { ok: false, error: "enough" }]);
    expect(handler).toHaveBeenCalledOnce();
  });

  test.each([(abort) => abort(), setTimeout])("an abort does not wait for an approval", async (schedule) => {
    const controller = new AbortController();
    const approve = () => new Promise(() => schedule(() => controller.abort()));
    const [result] = await runRound(await roundOf(say("a")), echo, { approve, signal: controller.signal });
    expect(result.output).toContain("cancelled");
  });

  test("a missing handler throws before anything runs", async () => {
    const handler = vi.fn();
    const round = await roundOf(say("a"), { name: "toString" });
    await expect(runRound(round, { say: handler })).rejects.toThrow('no handler for the tool "toString"');
    expect(handler).not.toHaveBeenCalled();
  });

  test("a handler cannot change the replay", async () => {
    const loose = createGate({ say: { type: "object" } });
    const round = await loose.checkRound({ calls: [say("a")] }, { failedRounds: 0 });
    await runRound(round, ({ words }) => words.push("b"));
    expect(round.calls[0]).toMatchObject({ args: { words: ["a", "b"] }, replay: { words: ["a"] } });
  });

  test("content takes only a list", () => {
    expect(() => content("text")).toThrow("array");
  });
});

describe("guard", () => {
  test("passes on checked arguments and the rest", async () => {
    const guarded = gate.guard("say", (args, ...rest) => [args, rest]);
    expect(await guarded('{"words":"a"}', 1, 2)).toEqual([{ words: ["a"] }, [1, 2]]);
  });

  test("throws the feedback in place of running", async () => {
    const handler = vi.fn();
    const error = await gate
      .guard(
        "say",
        handler,
      )('{"words":["a')
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ToolCallRefused);
    expect(error).toMatchObject({
      message: error.verdict.feedback,
      verdict: { error: { category: "truncated" } },
    });
    expect(new Error()).not.toBeInstanceOf(ToolCallRefused);
    expect(handler).not.toHaveBeenCalled();
  });

  test("finds a set-up mistake at once", () => {
    expect(() => gate.guard("sing", echo)).toThrow("The tools are: say, toString");
    expect(() => gate.guard("say")).toThrow("must be a function");
  });
});

describe("stopOnFailure", () => {
  const calls = ["a", "b", "c"].map((folder) => ({ name: "list", arguments: { folder } }));
  const round = narrow.checkRoundSync({ calls }, { failedRounds: 0 });

  async function started(options, fails = (folder) => folder === "b") {
    const folders = [];
    const list = ({ folder }) => {
      folders.push(folder);
      if (fails(folder)) throw new Error("no such folder");
    };
    const results = await runRound(round, list, options);
    return { folders: folders.join(""), last: results[2].output };
  }
  const last = expect.stringContaining('did not run, because the earlier call to "list" failed');

  test("starts nothing after a thrown error, and is off by default", async () => {
    expect(await started({ stopOnFailure: true })).toEqual({ folders: "ab", last });
    expect((await started({})).folders).toBe("abc");
  });

  test("starts nothing after a denial, and asks about nothing more", async () => {
    const asked = [];
    const approve = ({ args }) => asked.push(args.folder) === 1;
    expect(await started({ stopOnFailure: true, approve }, () => false)).toEqual({ folders: "a", last });
    expect(asked).toEqual(["a", "b"]);
  });

  test("with parallel, spares the calls that have started and stops one that waited for approval", async () => {
    const outcomes = async (approve) => {
      const list = async ({ folder }) => {
        await new Promise((resolve) => setTimeout(resolve, 1));
        if (folder === "a") throw new Error("late");
      };
      return (await runRound(round, list, { stopOnFailure: true, parallel: true, approve })).map(
        ({ ok }) => ok,
      );
    };
    expect(await outcomes(() => true)).toEqual([false, true, true]);
    const slowly = ({ args }) =>
      args.folder !== "c" || new Promise((resolve) => setTimeout(resolve, 30, true));
    expect(await outcomes(slowly)).toEqual([false, true, false]);
  });
});

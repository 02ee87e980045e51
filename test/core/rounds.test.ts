import { createGate, extendedRepairs, narrowRepairs } from "toolgate";
import { describe, expect, test } from "vitest";
import { narrow, object, outcome, string } from "../support/checks.js";
import { jsonTools } from "../support/fixtures.js";

const good = { id: "a", name: "run", arguments: '{"command":"ls"}' };
const other = { ...good, id: "c" };
const cut = { id: "b", name: "run", arguments: '{"command":"rm -rf /srv' };
const first = { failedRounds: 0 };
const actions = (round) => round.calls.map((call) => call.error?.category ?? call.action);

describe("a round", () => {
  test("of good calls runs, and resets the count", async () => {
    expect(await narrow.checkRound({ calls: [good] }, { failedRounds: 2 })).toStrictEqual({
      action: "run",
      failedRounds: 0,
      calls: [
        {
          action: "run",
          id: "a",
          name: "run",
          args: { command: "ls" },
          repairs: [],
          replay: { command: "ls" },
        },
      ],
    });
  });

  test("with a bad call skips the good ones, which keep their replay but no arguments", async () => {
    const round = await narrow.checkRound({ calls: [good, cut, other] }, first);
    expect(round).toMatchObject({ action: "retry", failedRounds: 1 });
    expect(actions(round)).toEqual(["skip", "truncated", "skip"]);
    expect(round.calls.map(({ replay }) => replay)).toEqual([{ command: "ls" }, {}, { command: "ls" }]);
    expect(round.calls[0]).not.toHaveProperty("args");
  });

  test('lets good calls run with siblings: "run", but not on stop', async () => {
    const gate = createGate(jsonTools, { siblings: "run" });
    expect(actions(await gate.checkRound({ calls: [good, cut] }, first))).toEqual(["run", "truncated"]);
    expect(actions(await gate.checkRound({ calls: [good, cut] }, { failedRounds: 2 }))).toEqual([
      "skip",
      "truncated",
    ]);
  });

  test.each([
    [undefined, ["retry", "retry", "stop"]],
    [1, ["stop", "stop", "stop"]],
    [Infinity, ["retry", "retry", "retry"]],
  ])("stops at maxFailedRounds %s", async (maxFailedRounds, expected) => {
    const gate = createGate(jsonTools, { maxFailedRounds });
    const rounds = await Promise.all(
      [0, 1, 2].map((failedRounds) => gate.checkRound({ calls: [cut] }, { failedRounds })),
    );
    expect(rounds.map(({ action }) => action)).toEqual(expected);
    expect(rounds.map(({ failedRounds }) => failedRounds)).toEqual([1, 2, 3]);
  });

  test("gives verdicts by position, whatever the ids", async () => {
    const round = await narrow.checkRound(
      { calls: [good, { ...cut, id: "a" }, { ...good, id: undefined }] },
      first,
    );
    expect(round.calls.map(({ id, action }) => [id, action])).toEqual([
      ["a", "skip"],
      ["a", "refuse"],
      [undefined, "skip"],
    ]);
  });

  test.each([
    ["stop", true],
    [undefined, true],
    ["length", false],
    ["content_filter", false],
    [null, false],
  ])("without calls is done under %s", async (finishReason, complete) => {
    const round = await narrow.checkRound({ calls: [], finishReason }, { failedRounds: 1 });
    const notice = complete ? {} : { notice: expect.stringContaining("incomplete") };
    expect(round).toStrictEqual({ action: "done", calls: [], complete, ...notice, failedRounds: 0 });
  });

  test("without calls fails if the provider reported a malformed one", async () => {
    const turn = { calls: [], finishReason: "MALFORMED_FUNCTION_CALL" };
    expect(await narrow.checkRound(turn, first)).toMatchObject({
      action: "retry",
      failedRounds: 1,
      feedback: /malformed/,
    });
    expect(await narrow.checkRound(turn, { failedRounds: 2 })).toMatchObject({
      action: "stop",
      notice: /malformed/,
    });
  });

  test("needs a turn and a count", async () => {
    await expect(narrow.checkRound([good], first)).rejects.toThrow("an array of calls");
    await expect(narrow.checkRound({ calls: [good] })).rejects.toThrow("failedRounds");
    await expect(narrow.checkRound({ calls: [good] }, { failedRounds: -1 })).rejects.toThrow("failedRounds");
  });
});

describe("the finish", () => {
  test.each([
    [{ finishReason: "Tool_Calls" }, ["run", "run"]],
    [{ finishReason: "MAX_TOKENS" }, ["skip", "truncated"]],
    [{ finishReason: "tool_calls", outputTokens: 100, maxOutputTokens: 100 }, ["skip", "truncated"]],
    [{ finishReason: "tool_calls", outputTokens: 99, maxOutputTokens: 100 }, ["run", "run"]],
    [{ outputTokens: 100, maxOutputTokens: 100 }, ["skip", "truncated"]],
    [{ outputTokens: 100, maxOutputTokens: null }, ["run", "run"]],
    [{ finishReason: "refusal" }, ["interrupted", "interrupted"]],
    [{ finishReason: "end_of_text" }, ["interrupted", "interrupted"]],
    [{ finishReason: "malformed_tool_use" }, ["interrupted", "interrupted"]],
    [{ finishReason: null }, ["interrupted", "interrupted"]],
  ])("%j gives %j", async (finish, expected) => {
    expect(actions(await narrow.checkRound({ calls: [good, other], ...finish }, first))).toEqual(expected);
  });

  test("can be declared normal", async () => {
    const gate = createGate(jsonTools, { normalFinishReasons: ["END-OF-TEXT"] });
    expect((await gate.check(good, { finishReason: "end_of_text" })).action).toBe("run");
  });
});

describe("names", () => {
  const tools = { read_file: object({}), "crm.lookup": object({}), "a-b": object({}), a_b: object({}) };
  const gate = createGate(tools, { repairs: extendedRepairs });

  test("a namespace is part of the name", async () => {
    expect(await gate.check({ namespace: "crm", name: "lookup" })).toMatchObject({
      name: "crm.lookup",
      repairs: [],
    });
    expect(outcome(await gate.check({ namespace: "other", name: "read_file" }))).toBe("unknown-tool");
  });

  test.each([" read_file\n", "functions.read_file", "Read-File", "read.file"])(
    "%j is respelled if allowed",
    async (name) => {
      expect(await gate.check({ name })).toMatchObject({
        name: "read_file",
        repairs: [{ kind: "tool-name", path: [] }],
      });
      expect(outcome(await createGate(tools, { repairs: narrowRepairs }).check({ name }))).toBe(
        "unknown-tool",
      );
    },
  );

  test.each(["read_files", "readfile", "A_B", "", "constructor", "__proto__", undefined, 7])(
    "%j never runs",
    async (name) => {
      expect(outcome(await gate.check({ name }))).toBe("unknown-tool");
    },
  );

  test("an unknown tool's arguments are still replayed", async () => {
    expect((await gate.check({ name: "nope", arguments: '{"a":1,}' })).replay).toEqual({ a: 1 });
  });
});

describe("a free-text tool", () => {
  const gate = createGate(
    { patch: { text: true }, run: object({ command: string }) },
    { limits: { length: 20 } },
  );

  test("gets its text as it came", async () => {
    expect(outcome(await gate.check({ name: "patch", arguments: '{"a": \\d' }))).toBe('{"a": \\d');
    expect(outcome(await gate.check({ name: "patch" }))).toBe("");
  });

  test("is refused if cut, too long or not text", async () => {
    expect(outcome(await gate.check({ name: "patch", arguments: "a" }, { finishReason: "length" }))).toBe(
      "truncated",
    );
    expect(outcome(await gate.check({ name: "patch", arguments: "a".repeat(21) }))).toBe("too-large");
    expect(outcome(await gate.check({ name: "patch", arguments: { a: 1 } }))).toBe("schema");
  });
});

// What a caller or an adapter reports, and what the gate makes of it.

import { coerceToStringArray, createGate, looksTruncated, parseArguments } from "toolgate";
import { describe, expect, test } from "vitest";
import { narrow, outcome } from "../support/checks.js";
import { jsonTools } from "../support/fixtures.js";

const LIST = { name: "list", arguments: "{}" };

describe("a caller's mistake is a TypeError, and never a run on defaults", () => {
  test.each(["input", "args", "parameters", "function"])("a call with %s", async (key) => {
    const call = { name: "list", [key]: { folder: "src" } };
    const mistake = expect.objectContaining({
      name: "TypeError",
      message: expect.stringContaining(`"${key}"`),
    });
    await expect(narrow.check(call)).rejects.toEqual(mistake);
    await expect(narrow.checkRound({ calls: [call] }, { failedRounds: 0 })).rejects.toEqual(mistake);
    expect(() => narrow.checkSync(call)).toThrow(TypeError);
  });

  test.each([
    "length",
    ...["finish_reason", "stop_reason", "stopReason", "done_reason"].map((key) => ({ [key]: "length" })),
  ])("the finish %j", async (finish) => {
    await expect(narrow.check(LIST, finish)).rejects.toThrow(/finishReason/);
    expect(() => parseArguments("{}", finish)).toThrow(TypeError);
    if (finish !== "length")
      await expect(narrow.checkRound({ calls: [LIST], ...finish }, { failedRounds: 0 })).rejects.toThrow(
        TypeError,
      );
  });
});

test("an unfinished call is cut, however well it parses and wherever it stands", () => {
  const { calls } = narrow.checkRoundSync(
    { calls: [{ ...LIST, unfinished: true }, LIST], finishReason: "stop" },
    { failedRounds: 0 },
  );
  expect(calls).toMatchObject([
    { error: { category: "truncated", code: "unfinished-call" } },
    { action: "skip" },
  ]);
});

test("several reasons are judged under the gate's own options", () => {
  const finishReasons = [
    { reason: "end_of_text", callCount: 1 },
    { reason: "stop", callCount: 2 },
  ];
  const turn = { calls: [LIST, LIST], finishReason: "stop", finishReasons };
  const outcomes = (gate) => gate.checkRoundSync(turn, { failedRounds: 0 }).calls.map(outcome);
  expect(outcomes(narrow)).toEqual(["interrupted", "interrupted"]);
  expect(outcomes(createGate(jsonTools, { normalFinishReasons: ["end_of_text"] }))).toEqual([{}, {}]);
});

test("a cancelled turn is done, not complete, and no failure of the model's", () => {
  expect(
    narrow.checkRoundSync({ calls: [LIST], finishReason: null, cancelled: true }, { failedRounds: 2 }),
  ).toEqual({
    action: "done",
    calls: [],
    complete: false,
    failedRounds: 0,
  });
});

describe("every reader of text agrees", () => {
  test("on a long number inside an item", () => {
    expect(coerceToStringArray('[{"id":12345678901234567890},[1.10]]')).toEqual([
      '{"id":12345678901234567890}',
      "[1.10]",
    ]);
  });

  test.each(['```json\n{"a":1}', '```json\n{"a":', '{"a":"b'])(
    "on the double-encoded, cut text %j",
    (inner) => {
      const text = JSON.stringify(inner);
      expect([looksTruncated(text), parseArguments(text).error.category]).toEqual([true, "truncated"]);
    },
  );

  test.each(['{"a" 1}', '{"a":1,"a":2}', '{"a":12345678901234567891}'])(
    "that a fault inside double-encoded %j has no position in the text sent",
    (inner) => {
      expect(parseArguments(inner).error.position).toBeGreaterThan(0);
      expect(parseArguments(JSON.stringify(inner)).error).not.toHaveProperty("position");
    },
  );
});

test("a stream that announced calls, then stopped, and has none has lost one", () => {
  const finishReasons = ["tool_calls", "stop"].map((reason) => ({ reason, callCount: 0 }));
  const turn = { calls: [], text: "On it.", finishReason: "stop", finishReasons };
  expect(narrow.checkRoundSync(turn, { failedRounds: 0 })).toMatchObject({
    action: "retry",
    code: "missing-call",
  });
});

describe("finish reasons", () => {
  const gate = createGate(jsonTools, {
    cutFinishReasons: ["token_limit"],
    normalFinishReasons: ["eos_token"],
  });

  test.each([
    ["token_limit", "truncated"],
    ["TokenLimit", "truncated"],
    ["maxTokens", "truncated"],
    ["MAX-OUTPUT-TOKENS", "truncated"],
    ["end-turn", {}],
    ["eosToken", {}],
    ["token_limits", "interrupted"],
  ])("match whatever their case and separators: %s", (finishReason, expected) => {
    expect(outcome(gate.checkSync(LIST, { finishReason }))).toEqual(expected);
    expect(outcome(gate.checkSync(LIST, { finishReason: "stop", rawFinishReason: "tokenLimit" }))).toBe(
      "truncated",
    );
  });

  test.each([
    { cutFinishReasons: "limit" },
    { cutFinishReasons: ["limit"], normalFinishReasons: ["LIMIT"] },
    { normalFinishReasons: ["maxTokens"] },
  ])("%j is a mistake", (options) => {
    expect(() => createGate({}, options)).toThrow("FinishReasons");
  });
});

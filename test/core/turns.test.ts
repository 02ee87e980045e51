// What a whole turn shows that no single call does: how much room it had, its tool choice, and its repeats.

import { createGate } from "toolgate";
import { messages } from "toolgate/anthropic";
import { describe, expect, test } from "vitest";
import { sizeIn } from "../support/feedback.js";
import { jsonTools } from "../support/fixtures.js";

const gate = createGate(jsonTools);
const roundOf = (turn, failedRounds = 0) =>
  gate.checkRoundSync({ calls: [], text: "", ...turn }, { failedRounds });
const LS = { name: "run", arguments: { command: "ls" } };
const AT_CAP = { finishReason: "length", outputTokens: 2000, maxOutputTokens: 2000 };

describe("the advice for a cut", () => {
  const cut = { name: "write", arguments: `{"path":"a","content":"${"x".repeat(207)}` };

  test.each([
    ["long reasoning", { calls: [cut], reasoning: "r".repeat(8000) }],
    ["hidden reasoning", { calls: [cut], outputTokens: 4100, reasoningTokens: 4000 }],
    ["a long sibling", { calls: [{ name: "run", arguments: { command: "y".repeat(8000) } }, cut] }],
  ])("comes from all the room of the turn, after %s", (_, turn) => {
    expect(sizeIn(roundOf({ ...turn, finishReason: "length" }).calls.at(-1).feedback)).toBe(4100);
  });

  test("blames no value that is whole, when the server dropped what came after", () => {
    for (const call of [LS, { ...LS, arguments: '{"command":"ls"}' }]) {
      const [{ feedback }] = roundOf({ ...AT_CAP, calls: [call] }).calls;
      expect(feedback).toContain("a later call was probably cut");
      expect(feedback).not.toContain("of this value");
      expect(sizeIn(feedback)).toBe(2000);
    }
    expect(roundOf({ ...AT_CAP, outputTokens: 20, calls: [LS] }).calls[0].feedback).toContain(
      "of this value",
    );
  });
});

describe("a turn without calls", () => {
  test.each(["length", "stop"])(
    "that is empty at the cap, with the reason %s, was a cut call",
    (finishReason) => {
      const round = roundOf({ ...AT_CAP, finishReason });
      expect([round.action, round.code, sizeIn(round.feedback)]).toEqual(["retry", "empty-turn", 2000]);
      expect(roundOf({ ...AT_CAP, finishReason }, 2).notice).toContain(
        "cut off at the output limit of 2000 tokens",
      );
    },
  );

  test.each([
    [{ ...AT_CAP, text: "Once upon" }, /cut off at the output limit of 2000 tokens/],
    [{ ...AT_CAP, reasoning: "Let me think" }, /cut off/],
    [{ ...AT_CAP, toolChoice: "none" }, /cut off/],
    [{ finishReason: "content_filter" }, /content filter/],
    [{ finishReason: null, text: "Once" }, /broken off/],
  ])("that is incomplete has a notice: %j", (turn, words) => {
    expect(roundOf(turn)).toMatchObject({
      action: "done",
      complete: false,
      notice: expect.stringMatching(words),
    });
  });

  test("that is empty and cut needs no count, if its cap is known", () => {
    expect(sizeIn(roundOf({ ...AT_CAP, outputTokens: undefined }).feedback)).toBe(2000);
    expect(roundOf({ ...AT_CAP, outputTokens: 15 }).feedback).toContain("Send less at once");
  });

  test("has no notice if it is complete or was cancelled", () => {
    for (const turn of [{ finishReason: "stop" }, { finishReason: null, cancelled: true }])
      expect(roundOf({ text: "Hi.", ...turn })).not.toHaveProperty("notice");
  });
});

describe("a tool choice", () => {
  const codesUnder = (toolChoice) =>
    [LS, { name: "ping" }].map((call) => roundOf({ calls: [call], toolChoice }).calls[0].error?.code);
  const fn = { type: "function", function: { name: "run" } };

  test.each([
    fn,
    { type: "allowed_tools", allowed_tools: { mode: "auto", tools: [fn] } },
    { type: "function", name: "run" },
    {
      type: "allowed_tools",
      mode: "required",
      tools: [{ type: "function", name: "run" }, { type: "web_search" }],
    },
    { type: "tool", name: "run" },
    { tool: { name: "run" } },
    { functionCallingConfig: { mode: "ANY", allowedFunctionNames: ["read", "run"] } },
    { allowed_tools: { mode: "any", tools: ["run"] } },
    { type: "tool", toolName: "run" },
    "run",
  ])("%j allows only that tool", (choice) => {
    expect(codesUnder(choice)).toEqual([undefined, "tool-not-allowed"]);
  });

  test.each(["none", { type: "none" }, { mode: "NONE" }, { functionCallingConfig: { mode: "NONE" } }])(
    "%j allows no call",
    (choice) => {
      expect(codesUnder(choice)).toEqual(["tool-not-allowed", "tool-not-allowed"]);
    },
  );

  test.each([
    "auto",
    "required",
    "function",
    "web_search",
    { type: "any" },
    { auto: {} },
    { type: "web_search" },
  ])("%j allows every call", (choice) => {
    expect(codesUnder(choice)).toEqual([undefined, undefined]);
  });

  test("tells the model what it may call, and knows a tool by its stand-in", () => {
    const [{ error, feedback }] = roundOf({ calls: [{ name: "ping" }], toolChoice: fn }).calls;
    expect([error.category, feedback]).toEqual(["unknown-tool", expect.stringContaining('Call only "run".')]);
    const dotted = createGate({ "files.list": jsonTools.ping });
    const [{ name }] = messages.tools(dotted);
    const turn = { calls: [{ name }], toolChoice: { type: "tool", name } };
    expect(dotted.checkRoundSync(turn, { failedRounds: 0 }).action).toBe("run");
  });
});

test("the same id, name and arguments twice are one call, and anything less is two", () => {
  const countOf = (...calls) => roundOf({ calls }).calls.length;
  const [first, other] = ["a", "b"].map((id) => ({ ...LS, id }));
  expect(roundOf({ calls: [first, other, first] }).calls.map(({ id }) => id)).toEqual(["a", "b"]);
  expect(countOf(first, { ...first, arguments: '{"command":"ls"}' })).toBe(1);
  expect([countOf(LS, LS), countOf(first, other), countOf(first, { ...first, arguments: {} })]).toEqual([
    2, 2, 2,
  ]);
  expect(roundOf({ calls: [first, first], finishReason: "length" }).calls).toMatchObject([
    { action: "refuse" },
  ]);
});

// What a whole turn shows that no single call does: how much room it had, its tool choice, and its repeats.
import { createGate } from "toolgate";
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

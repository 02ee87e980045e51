import { createGate } from "toolgate";
import { chat } from "toolgate/openai";
import { expect, test } from "vitest";
import { narrow } from "../support/checks.js";
import { jsonLines, jsonTools } from "../support/fixtures.js";

const roundOf = (turn, failedRounds = 0, gate = narrow) =>
  gate.checkRoundSync({ calls: [], finishReason: "stop", ...turn }, { failedRounds });
const CALL = '{"name":"list","arguments":{"folder":"src"}}';
const MARKUP = `<tool_call>\n${CALL}\n</tool_call>`;

test.each(jsonLines("turns.jsonl"))("$name: $expect", ({ choices, expect: action }) => {
  expect(narrow.checkRoundSync(chat.read({ choices }), { failedRounds: 0 }).action).toBe(action);
});

test.each([
  ["markup at the end", { text: `Let me look.\n${MARKUP}\n` }],
  ["markup whose closer was taken for a stop", { text: `<tool_call>\n${CALL}` }],
  ["markup after a closed fence", { text: `\`\`\`sh\nls\n\`\`\`\n${MARKUP}` }],
  ["nothing but a call", { text: CALL }],
  ["nothing but calls", { text: `[${CALL}, ${CALL}]` }],
  ["calls with semicolons between them", { text: `${CALL}; ${CALL}` }],
  ["a call in Python", { text: '[list(folder="src")]' }],
  ["reasoning with no reply", { text: "\n", reasoning: `I will list it. ${MARKUP}` }],
  ["a thinking block with no reply", { text: `<think>I will list it. ${MARKUP}</think>` }],
])("%s is a failed round, and nothing runs", (_, turn) => {
  expect(roundOf(turn)).toEqual({
    action: "retry",
    calls: [],
    code: "call-in-text",
    feedback: expect.stringContaining("real tool call"),
    failedRounds: 1,
  });
});

test.each([
  ["fenced markup", { text: `It looks like this:\n\`\`\`\n${MARKUP}\n\`\`\`` }],
  ["markup that is explained", { text: `${MARKUP}\nThat is how Hermes writes a call.` }],
  ["a tag in inline code", { text: "Calls start with `<tool_call>`" }],
  ["JSON that names no tool", { text: '{"name":"Ada","arguments":{}}' }],
  ["a call with prose after it", { text: `${CALL}\nThat would list it.` }],
  ["a tool's definition", { text: '{"name":"list","description":"Lists.","parameters":{}}' }],
  ["a call that was only considered", { text: "There is no need.", reasoning: MARKUP }],
  ["an announced call that is a built-in's", { finishReason: "tool_calls", otherCalls: [{}] }],
])("%s is an answer", (_, turn) => {
  expect(roundOf(turn)).toMatchObject({ action: "done", complete: true });
});

test.each(["tool_calls", "tool_use", "toolUse", "requires_action"])(
  "%s with no call is a failed round",
  (finishReason) => {
    expect(roundOf({ finishReason })).toMatchObject({ action: "retry", code: "missing-call" });
  },
);

test("the notice points at the server's parser", () => {
  expect(roundOf({ text: MARKUP }, 2)).toMatchObject({
    action: "stop",
    notice: expect.stringContaining("tool-call parser"),
  });
});

test('lostCalls: "ignore" makes both an answer', () => {
  const gate = createGate(jsonTools, { lostCalls: "ignore" });
  expect(roundOf({ text: MARKUP, finishReason: "tool_calls" }, 0, gate)).toMatchObject({
    action: "done",
    complete: true,
  });
});

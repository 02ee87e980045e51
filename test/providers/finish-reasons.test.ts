import { readFileSync } from "node:fs";
import { join } from "node:path";
import { StopReason } from "@aws-sdk/client-bedrock-runtime";
import { FinishReason } from "@google/genai";
import { describe, expect, test } from "vitest";
import { root } from "../support/snippets.js";
import { play, turnFrom } from "./exchange.js";
import { wireModes, wires } from "./wires/index.js";

/** The strings of a union in an SDK's own types, so that an upgrade brings its new reasons into the test. */
function declared(file, start) {
  const types = readFileSync(join(root, "node_modules", file), "utf8");
  const union = new RegExp(`${start}([^;]*);`).exec(types)[1];
  return Array.from(union.matchAll(/["']([a-z_]+)["']/g), ([, reason]) => reason);
}

const RESPONSES = "openai/resources/responses/responses.d.ts";

// Every other reason must stop all calls.
const REASONS = {
  chat: {
    // Together has `eos`, and Mistral `model_length`.
    all: [
      ...declared("openai/resources/chat/completions/completions.d.ts", "finish_reason:"),
      "eos",
      "model_length",
    ],
    normal: ["stop", "tool_calls", "function_call", "eos"],
    cut: ["length", "model_length"],
  },
  responses: {
    all: [...declared(RESPONSES, "type ResponseStatus ="), ...declared(RESPONSES, "reason\\?:(?= 'max_)")],
    normal: ["completed"],
    cut: ["incomplete", "max_output_tokens", "max_messages", "reasoning_deadline_exceeded"],
  },
  messages: {
    all: declared("@anthropic-ai/sdk/resources/beta/messages/messages.d.ts", "type BetaStopReason ="),
    normal: ["tool_use", "end_turn", "stop_sequence"],
    cut: ["max_tokens", "model_context_window_exceeded", "server_timeout"],
  },
  gemini: { all: Object.values(FinishReason), normal: ["STOP"], cut: ["MAX_TOKENS", "CONTINUATION"] },
  interactions: {
    all: declared("@google/genai/dist/genai.d.ts", "type InteractionStatus_2 ="),
    normal: ["requires_action", "completed"],
    cut: ["incomplete", "budget_exceeded", "requires_continuation"],
  },
  converse: {
    all: Object.values(StopReason),
    normal: ["tool_use", "end_turn", "stop_sequence"],
    cut: ["max_tokens", "model_context_window_exceeded"],
  },
  ollama: { all: ["stop", "length", "load", "unload"], normal: ["stop"], cut: ["length"] },
};

const calls = ["ls", "pwd"].map((command) => ({
  id: command,
  name: "run",
  text: JSON.stringify({ command }),
}));
const played = async (wire, mode, script) =>
  play(wire.adapter, await turnFrom(wire, mode, wire[mode]({ tokens: 7, ...script })));

describe.each(wireModes)("$name, $mode", ({ name, wire, mode }) => {
  const { all, normal, cut } = REASONS[name];

  test("sorts every reason of its SDK, and one that is new", async () => {
    expect(all).toEqual(expect.arrayContaining([...normal, ...cut]));
    for (const reason of [...all, "a_new_reason"]) {
      const { round } = await played(wire, mode, { calls, reason });
      const otherwise = cut.includes(reason) ? ["skip", "truncated"] : ["interrupted", "interrupted"];
      expect(
        round.calls.map((call) => call.error?.category ?? call.action),
        reason,
      ).toEqual(normal.includes(reason) ? ["run", "run"] : otherwise);
    }
  });

  test("a cut turn without calls is done, but not complete", async () => {
    const { round } = await played(wire, mode, { calls: [], reason: wire.reasons.cut });
    expect(round).toMatchObject({ action: "done", complete: false });
  });

  if (!wire.reasons.malformed) return;
  test("a malformed call that never arrived gets feedback from the user", async () => {
    const { round, replies } = await played(wire, mode, { calls: [], reason: wire.reasons.malformed });
    expect(round).toMatchObject({ action: "retry", failedRounds: 1, calls: [] });
    expect(replies.at(-1).role).toBe("user");
    expect(JSON.stringify(replies.at(-1))).toContain(round.feedback);
  });
});

test.each(wires)("$name: a whole response without a reason is judged by its calls", async (wire) => {
  expect((await played(wire, "whole", { calls, reason: undefined })).ran).toHaveLength(2);
});

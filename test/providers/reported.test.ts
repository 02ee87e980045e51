// What users report of gateways and compatible servers.
import { createGate, runRound } from "toolgate";
import { messages } from "toolgate/anthropic";
import { chat, responses } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { jsonBody, serverSentEvents } from "../support/loopback.js";
import { play, turnFrom } from "./exchange.js";
import { chatWire } from "./wires/chat.js";
import { responsesWire } from "./wires/responses.js";

const using = createGate({ ls: { type: "object", properties: { folder: { type: "string" } } } });
const DRAFTS = '{"folder":"drafts"}';
const ITEM = { type: "function_call", id: "fc_1", call_id: "c1", name: "ls", arguments: "" };

test("a tool in a namespace of its own name runs, and its item goes back unchanged", async () => {
  const item = { ...ITEM, namespace: "ls", arguments: DRAFTS };
  const turn = await turnFrom(responsesWire, "whole", jsonBody({ status: "completed", output: [item] }));
  const { ran, replies } = await play(responses, turn, { using });
  expect([ran, replies[0]]).toEqual([[["ls", { folder: "drafts" }]], item]);
});

describe("a Responses stream", () => {
  const event = (type, fields) => ({ type: `response.${type}`, output_index: 0, item_id: "fc_1", ...fields });
  async function played(events, output = []) {
    const all = [
      event("output_item.added", { item: ITEM }),
      ...events,
      event("completed", { response: { status: "completed", output } }),
    ];
    return play(responses, await turnFrom(responsesWire, "streamed", serverSentEvents(all)), { using });
  }

  test.each(["", "{}", " "])("keeps the arguments that a final %j would replace", async (blank) => {
    const item = { ...ITEM, arguments: blank, status: "completed" };
    const [delta, done] = [{ delta: DRAFTS }, { arguments: DRAFTS }];
    for (const said of [
      event("function_call_arguments.delta", delta),
      event("function_call_arguments.done", done),
    ]) {
      const { ran, replies } = await played([said, event("output_item.done", { item })], [item]);
      expect([ran, replies[0].arguments]).toEqual([[["ls", { folder: "drafts" }]], DRAFTS]);
    }
  });

  test("does not run a call that was only announced, but runs one that ended without arguments", async () => {
    expect((await played([])).round.calls[0].error.code).toBe("unfinished-call");
    expect((await played([event("output_item.done", { item: ITEM })])).ran).toEqual([["ls", {}]]);
  });
});

test.each([
  ["tool_calls", "length", "cut-turn"],
  ["tool_calls", "MAX_TOKENS", "cut-turn"],
  ["error", "MALFORMED_FUNCTION_CALL", "malformed-call"],
  ["tool_calls", "a_new_word", "run"],
])("OpenRouter's %s beside the native %s gives %s", async (finish_reason, native_finish_reason, expected) => {
  const tool_calls = [{ index: 0, id: "c1", type: "function", function: { name: "ls", arguments: "" } }];
  const choice = { index: 0, finish_reason, native_finish_reason };
  const bodies = {
    whole: jsonBody({ choices: [{ ...choice, message: { role: "assistant", tool_calls } }] }),
    streamed: serverSentEvents([{ choices: [{ ...choice, delta: { tool_calls } }] }]),
  };
  for (const [mode, body] of Object.entries(bodies)) {
    const { round } = await play(chat, await turnFrom(chatWire, mode, body), { using });
    expect(round.code ?? round.calls[0].error?.code ?? round.action).toBe(expected);
  }
});

test("reply leaves signed thinking as it came, even with half a character", async () => {
  const thinking = { type: "thinking", thinking: "a\ud83d", signature: "c2ln" };
  const turn = messages.read({
    content: [thinking, { type: "text", text: "b\ud83d" }],
    stop_reason: "end_turn",
  });
  const round = await using.checkRound(turn, { failedRounds: 0 });
  const [{ content }] = messages.reply(turn, round, await runRound(round, {}));
  expect(content).toEqual([thinking, { type: "text", text: "b\ufffd" }]);
});

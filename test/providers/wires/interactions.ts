import assert from "node:assert/strict";
import { interactions } from "toolgate/gemini";
import { jsonBody, serverSentEvents } from "../../support/loopback.js";
import { assertObject, inFives, paired, parsed, SIGNATURE, THOUGHT } from "./common.js";
import { geminiClient } from "./gemini.js";

const thought = { type: "thought", signature: SIGNATURE, summary: [{ type: "text", text: THOUGHT }] };
const headerOf = ({ reason, tokens }) => ({
  id: "interaction_1",
  model: "scripted",
  status: reason,
  usage: { total_output_tokens: tokens - 1, total_thought_tokens: 1 },
});

export const stepEvents = (index, step, deltas = []) => [
  { event_type: "step.start", index, step },
  ...deltas.map((delta) => ({ event_type: "step.delta", index, delta })),
  { event_type: "step.stop", index },
];

export const interactionsWire = {
  name: "interactions",
  adapter: interactions,
  textIn: ["streamed"],
  hasErrorFlag: true,
  reasons: { calls: "requires_action", text: "completed", cut: "incomplete", filtered: "failed" },
  user: (text) => ({ type: "user_input", content: [{ type: "text", text }] }),
  ask: (url, input, tools, stream) =>
    geminiClient(url).interactions.create(
      { model: "scripted", input, tools, stream, automatic_continuation: false },
      { maxRetries: 0 },
    ),
  toolNames: ({ tools }) => tools.map(({ name }) => name),

  whole(turn) {
    const steps = turn.calls.map((call) => ({
      type: "function_call",
      id: call.id,
      name: call.name,
      arguments: parsed(call),
    }));
    return jsonBody({ ...headerOf(turn), steps: [thought, ...steps] });
  },

  streamed(turn, split = inFives) {
    const events = [
      {
        event_type: "interaction.created",
        interaction: { id: "interaction_1", model: "scripted", status: "in_progress" },
      },
      ...stepEvents(0, { type: "thought" }, [
        ...split(THOUGHT).map((text) => ({ type: "thought_summary", content: { type: "text", text } })),
        { type: "thought_signature", signature: SIGNATURE },
      ]),
      ...turn.calls.flatMap(({ id, name, text }, index) =>
        stepEvents(
          index + 1,
          { type: "function_call", id, name, arguments: {} },
          split(text).map((piece) => ({ type: "arguments_delta", arguments: piece })),
        ),
      ),
      ...(turn.isDropped ? [] : [{ event_type: "interaction.completed", interaction: headerOf(turn) }]),
    ];
    return serverSentEvents(events, ({ event_type }) => event_type);
  },

  accept({ input: [, first, ...rest] }) {
    assert.deepEqual(first, thought);
    const calls = rest.slice(0, rest.length / 2);
    const results = rest.slice(calls.length);
    for (const { type } of calls) assert.equal(type, "function_call");
    for (const { type } of results) assert.equal(type, "function_result");
    return paired(
      calls.map(({ id, name, arguments: args }) => ({ id, name, args: assertObject(args) })),
      results.map(({ call_id, result, is_error }) => ({
        id: call_id,
        output: result,
        isError: is_error === true,
      })),
    );
  },
};

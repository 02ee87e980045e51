import assert from "node:assert/strict";
import { Ollama } from "ollama";
import { ollama } from "toolgate/ollama";
import { jsonBody } from "../../support/loopback.js";
import { assertObject, inFives, parsed, THOUGHT } from "./common.js";

const callOf = (call) => ({ id: call.id, function: { name: call.name, arguments: parsed(call) } });
const partOf = (message, end = { done: false }) => ({
  model: "scripted",
  message: { role: "assistant", content: "", ...message },
  ...end,
});
const endOf = ({ reason, tokens }) => ({ done: true, done_reason: reason, eval_count: tokens });

export const ollamaWire = {
  name: "ollama",
  adapter: ollama,
  textIn: [],
  hasErrorFlag: false,
  // Its SDK treats a stream without the end marker as a transport error.
  throwsWhenDropped: true,
  // It has no filter, so a reason that is neither normal nor a cut stands in.
  reasons: { calls: "stop", text: "stop", cut: "length", filtered: "unload" },
  user: (content) => ({ role: "user", content }),
  ask: (host, messages, tools, stream) =>
    new Ollama({ host }).chat({ model: "scripted", messages, tools, stream }),
  toolNames: ({ tools }) => tools.map((tool) => tool.function.name),

  whole: (turn) => jsonBody(partOf({ thinking: THOUGHT, tool_calls: turn.calls.map(callOf) }, endOf(turn))),

  streamed: (turn, split = inFives) => ({
    type: "application/x-ndjson",
    chunks: [
      ...split(THOUGHT).map((thinking) => partOf({ thinking })),
      ...turn.calls.map((call) => partOf({ tool_calls: [callOf(call)] })),
      ...(turn.isDropped ? [] : [partOf({}, endOf(turn))]),
    ].map((part) => `${JSON.stringify(part)}\n`),
  }),

  accept({ messages: [, assistant, ...results] }) {
    assert.equal(assistant.thinking, THOUGHT);
    assert.deepEqual(
      results.map(({ role, tool_name, tool_call_id }) => [role, tool_name, tool_call_id]),
      assistant.tool_calls.map(({ id, function: { name } }) => ["tool", name, id]),
    );
    return assistant.tool_calls.map(({ id, function: { name, arguments: args } }, index) => ({
      id,
      name,
      args: assertObject(args),
      output: results[index].content,
    }));
  },
};

import assert from "node:assert/strict";
import Anthropic from "@anthropic-ai/sdk";
import { messages } from "toolgate/anthropic";
import { jsonBody, serverSentEvents } from "../../support/loopback.js";
import { assertObject, inFives, paired, parsed, SIGNATURE, THOUGHT } from "./common.js";

export const anthropicClient = (url) => new Anthropic({ baseURL: url, apiKey: "dummy", maxRetries: 0 });

const header = { id: "msg_1", type: "message", role: "assistant", model: "scripted" };
const thoughts = [
  { type: "thinking", thinking: THOUGHT, signature: SIGNATURE },
  { type: "redacted_thinking", data: SIGNATURE },
];

export const blockEvents = (index, content_block, deltas = [], stop = {}) => [
  { type: "content_block_start", index, content_block },
  ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
  { type: "content_block_stop", index, ...stop },
];
export const messageStart = {
  type: "message_start",
  message: { ...header, content: [], stop_reason: null, usage: { input_tokens: 1, output_tokens: 1 } },
};
export const messageEnd = (stop_reason, output_tokens = 7) => [
  { type: "message_delta", delta: { stop_reason }, usage: { output_tokens } },
  { type: "message_stop" },
];

export const messagesWire = {
  name: "messages",
  adapter: messages,
  textIn: ["streamed"],
  hasErrorFlag: true,
  reasons: {
    calls: "tool_use",
    text: "end_turn",
    cut: "max_tokens",
    filtered: "refusal",
    malformed: "schema_enforcement_failed",
  },
  user: (content) => ({ role: "user", content }),
  ask: (url, messages, tools, stream) =>
    anthropicClient(url).messages.create({ model: "scripted", max_tokens: 100, messages, tools, stream }),
  toolNames: ({ tools }) => tools.map(({ name }) => name),

  whole({ calls, reason, tokens }) {
    const uses = calls.map((call) => ({
      type: "tool_use",
      id: call.id,
      name: call.name,
      input: parsed(call),
    }));
    const usage = { input_tokens: 1, output_tokens: tokens };
    return jsonBody({ ...header, content: [...thoughts, ...uses], stop_reason: reason, usage });
  },

  streamed({ calls, reason, tokens, isDropped }, split = inFives) {
    const events = [
      messageStart,
      ...blockEvents(0, { type: "thinking", thinking: "", signature: "" }, [
        ...split(THOUGHT).map((thinking) => ({ type: "thinking_delta", thinking })),
        { type: "signature_delta", signature: SIGNATURE },
      ]),
      ...blockEvents(1, thoughts[1]),
      { type: "ping" },
      ...calls.flatMap(({ id, name, text }, index) =>
        blockEvents(
          index + 2,
          { type: "tool_use", id, name, input: {} },
          split(text).map((partial_json) => ({ type: "input_json_delta", partial_json })),
        ),
      ),
      ...(isDropped ? [] : messageEnd(reason, tokens)),
    ];
    return serverSentEvents(events, ({ type }) => type);
  },

  accept({ messages: [, assistant, user, ...rest] }) {
    assert.deepEqual([assistant.role, user.role, rest], ["assistant", "user", []]);
    assert.deepEqual(assistant.content.slice(0, 2), thoughts);
    for (const { type } of user.content) assert.equal(type, "tool_result");
    return paired(
      assistant.content.slice(2).map(({ id, name, input }) => ({ id, name, args: assertObject(input) })),
      user.content.map(({ tool_use_id, content, is_error }) => ({
        id: tool_use_id,
        output: content,
        isError: is_error === true,
      })),
    );
  },
};

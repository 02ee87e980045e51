import assert from "node:assert/strict";
import OpenAI from "openai";
import { chat } from "toolgate/openai";
import { jsonBody, serverSentEvents } from "../../support/loopback.js";
import { assertObject, inFives, paired, SIGNATURE, THOUGHT } from "./common.js";

export const openaiClient = (url) => new OpenAI({ baseURL: url, apiKey: "dummy", maxRetries: 0 });

const header = { id: "completion_1", model: "scripted", created: 0 };
const extra_content = { google: { thought_signature: SIGNATURE } };
const usageOf = (tokens) => ({ prompt_tokens: 1, completion_tokens: tokens, total_tokens: tokens + 1 });

export const chatWire = {
  name: "chat",
  adapter: chat,
  textIn: ["whole", "streamed"],
  hasErrorFlag: false,
  reasons: { calls: "tool_calls", text: "stop", cut: "length", filtered: "content_filter" },
  user: (content) => ({ role: "user", content }),
  ask: (url, messages, tools, stream) =>
    openaiClient(url).chat.completions.create({ model: "scripted", messages, tools, stream }),
  toolNames: ({ tools }) => tools.map((tool) => tool.function.name),

  whole({ calls, reason, tokens, text: content = "On it.", thought = THOUGHT, id = header.id }) {
    const tool_calls = calls.map(({ id, name, text }) => ({
      id,
      type: "function",
      function: { name, arguments: text },
      extra_content,
    }));
    const message = { role: "assistant", content, reasoning_content: thought, tool_calls };
    const choices = [{ index: 0, message, finish_reason: reason }];
    return jsonBody({ ...header, id, object: "chat.completion", choices, usage: usageOf(tokens) });
  },

  streamed(
    { calls, reason, tokens, isDropped, text: said = "On it.", thought = THOUGHT, id = header.id },
    split = inFives,
  ) {
    const chunk = (delta, finish_reason = null) => ({
      ...header,
      id,
      object: "chat.completion.chunk",
      choices: [{ index: 0, delta, finish_reason }],
    });
    return serverSentEvents([
      chunk({ role: "assistant", content: "" }),
      ...split(thought).map((reasoning_content) => chunk({ reasoning_content })),
      ...split(said).map((content) => chunk({ content })),
      ...calls.flatMap(({ id, name, text }, index) => [
        chunk({
          tool_calls: [{ index, id, type: "function", function: { name, arguments: "" }, extra_content }],
        }),
        ...split(text).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      ...(isDropped
        ? []
        : [chunk({}, reason), { ...header, id, choices: [], usage: usageOf(tokens) }, "[DONE]"]),
    ]);
  },

  accept({ messages: [, assistant, ...rest] }) {
    assert.equal(assistant.role, "assistant");
    assert.equal(assistant.reasoning_content, THOUGHT);
    for (const call of assistant.tool_calls) assert.deepEqual(call.extra_content, extra_content);
    for (const { role } of rest) assert.equal(role, "tool");
    return paired(
      assistant.tool_calls.map(({ id, function: { name, arguments: text } }) => ({
        id,
        name,
        args: assertObject(JSON.parse(text)),
      })),
      rest.map(({ tool_call_id, content }) => ({ id: tool_call_id, output: content })),
    );
  },
};

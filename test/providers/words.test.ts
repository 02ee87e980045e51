// One display serves every adapter.
import { describe, expect, test } from "vitest";
import { jsonBody, serverSentEvents } from "../support/loopback.js";
import { loopOn } from "./loop.js";
import { contentEvents, eventStream } from "./wires/converse.js";
import { wireModes } from "./wires/index.js";
import { stepEvents } from "./wires/interactions.js";
import { blockEvents, messageEnd } from "./wires/messages.js";

const THOUGHTS = ["Let me ", "think."];
const TEXTS = ["It is ", "done."];
const [thinking, text] = [THOUGHTS.join(""), TEXTS.join("")];
const pieces = (ofThought, ofText) => [...THOUGHTS.map(ofThought), ...TEXTS.map(ofText)];
const named = (events) => serverSentEvents(events, ({ type, event_type }) => type ?? event_type);

/** For each API, an answer whose prompt had 100 tokens, of which most were cached. */
const ANSWERS = {
  chat() {
    const usage = { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 90 }, completion_tokens: 4 };
    const deltas = pieces(
      (reasoning) => ({ reasoning, reasoning_details: [{ type: "reasoning.text", text: reasoning }] }),
      (content) => ({ content }),
    );
    return {
      whole: jsonBody({
        choices: [{ message: { content: text, reasoning_content: thinking }, finish_reason: "stop" }],
        usage,
      }),
      streamed: serverSentEvents([
        ...deltas.map((delta) => ({ choices: [{ delta }] })),
        { choices: [{ finish_reason: "stop" }], usage },
      ]),
    };
  },
  responses() {
    const output = [
      { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: thinking }] },
      { type: "message", id: "msg_1", content: [{ type: "output_text", text }] },
    ];
    const response = {
      status: "completed",
      output,
      usage: { input_tokens: 100, input_tokens_details: { cached_tokens: 90 } },
    };
    const deltas = pieces(
      (delta) => ({ type: "response.reasoning_summary_text.delta", delta }),
      (delta) => ({ type: "response.output_text.delta", delta }),
    );
    return {
      whole: jsonBody(response),
      streamed: named([...deltas, { type: "response.completed", response }]),
    };
  },
  messages() {
    const usage = { input_tokens: 10, cache_read_input_tokens: 60, cache_creation_input_tokens: 30 };
    const content = [
      { type: "thinking", thinking, signature: "s" },
      { type: "text", text },
    ];
    return {
      whole: jsonBody({ content, stop_reason: "end_turn", usage }),
      streamed: named([
        { type: "message_start", message: { content: [], usage } },
        ...blockEvents(
          0,
          { type: "thinking", thinking: "" },
          THOUGHTS.map((thinking) => ({ type: "thinking_delta", thinking })),
        ),
        ...blockEvents(
          1,
          { type: "text", text: "" },
          TEXTS.map((text) => ({ type: "text_delta", text })),
        ),
        ...messageEnd("end_turn"),
      ]),
    };
  },
  gemini() {
    const parts = pieces(
      (text) => ({ text, thought: true }),
      (text) => ({ text }),
    );
    const usageMetadata = { promptTokenCount: 100, cachedContentTokenCount: 90 };
    return {
      whole: jsonBody({ candidates: [{ content: { parts }, finishReason: "STOP" }], usageMetadata }),
      streamed: serverSentEvents([
        ...parts.map((part) => ({ candidates: [{ content: { parts: [part] } }], usageMetadata })),
        { candidates: [{ finishReason: "STOP" }], usageMetadata: { candidatesTokenCount: 4 } },
      ]),
    };
  },
  interactions() {
    const block = (text) => ({ type: "text", text });
    const interaction = {
      id: "1",
      status: "completed",
      usage: { total_input_tokens: 100, total_cached_tokens: 90 },
    };
    const steps = [
      { type: "thought", summary: [block(thinking)], signature: "s" },
      { type: "model_output", content: [block(text)] },
    ];
    return {
      whole: jsonBody({ ...interaction, steps }),
      streamed: named([
        ...stepEvents(
          0,
          { type: "thought" },
          THOUGHTS.map((text) => ({ type: "thought_summary", content: block(text) })),
        ),
        ...stepEvents(1, { type: "model_output" }, TEXTS.map(block)),
        { event_type: "interaction.completed", interaction },
      ]),
    };
  },
  converse() {
    const usage = { inputTokens: 10, cacheReadInputTokens: 60, cacheWriteInputTokens: 30 };
    const content = [
      { reasoningContent: { reasoningText: { text: thinking } } },
      { text: TEXTS[0] },
      { citationsContent: { content: [{ text: TEXTS[1] }] } },
    ];
    return {
      whole: jsonBody({ output: { message: { role: "assistant", content } }, stopReason: "end_turn", usage }),
      streamed: eventStream([
        ...contentEvents(
          0,
          undefined,
          THOUGHTS.map((text) => ({ reasoningContent: { text } })),
        ),
        ...contentEvents(
          1,
          undefined,
          TEXTS.map((text) => ({ text })),
        ),
        { messageStop: { stopReason: "end_turn" } },
        { metadata: { usage } },
      ]),
    };
  },
  ollama() {
    const end = { done: true, done_reason: "stop", prompt_eval_count: 100 };
    const parts = pieces(
      (thinking) => ({ thinking }),
      (content) => ({ content }),
    ).map((message) => ({ message, done: false }));
    return {
      whole: jsonBody({ message: { content: text, thinking }, ...end }),
      streamed: {
        type: "application/x-ndjson",
        chunks: [...parts, end].map((part) => `${JSON.stringify(part)}\n`),
      },
    };
  },
};

async function heardFrom(wire, mode, body) {
  const heard = [];
  const options = {
    onText: (delta) => heard.push(`text ${delta}`),
    onReasoning: (delta) => heard.push(`reasoning ${delta}`),
  };
  const { value } = await (await loopOn(wire, mode, [body], { options })).steps.next();
  return { heard, turn: value.turn };
}

describe.each(wireModes)("$name, $mode", ({ name, wire, mode }) => {
  test("gives its reasoning and its text as they arrive, and counts the whole prompt", async () => {
    const { heard, turn } = await heardFrom(wire, mode, ANSWERS[name]()[mode]);
    expect(heard).toEqual(
      mode === "whole"
        ? [`reasoning ${thinking}`, `text ${text}`]
        : pieces(
            (one) => `reasoning ${one}`,
            (one) => `text ${one}`,
          ),
    );
    expect(turn).toMatchObject({ text, reasoning: thinking, inputTokens: 100 });
  });

  test.runIf(name === "responses")("gives text that came in no delta", async () => {
    expect((await heardFrom(wire, mode, { calls: [] })).heard).toEqual(["text On it."]);
  });
});

// What other people's clients store after a retry, and send next.
import { createGroq } from "@ai-sdk/groq";
import { ChatOpenAI } from "@langchain/openai";
import { createOpenRouter } from "@openrouter/ai-sdk-provider";
import { generateText, stepCountIs, streamText, tool } from "ai";
import OpenAI from "openai";
import { gateFetch } from "toolgate/fetch";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  CUT,
  calling,
  callOf,
  chunkOf,
  completionOf,
  DONE,
  FINISH,
  GOOD,
  jsonOf,
  REQUEST,
  RUN,
  saying,
  streamOf,
  usageOf,
  wire,
} from "./wire.js";

const settingsFor = ({ url }) => ({ baseURL: url, apiKey: "dummy", fetch: gateFetch() });
const tools = { run: tool({ inputSchema: z.object({ command: z.string() }), execute: () => "ok" }) };
const reply = ({ stream }) =>
  stream
    ? streamOf(chunkOf({ role: "assistant", content: "Done." }, "stop"), DONE)
    : jsonOf(
        completionOf(
          {},
          {
            choices: [{ index: 0, message: { role: "assistant", content: "Done." }, finish_reason: "stop" }],
          },
        ),
      );

/** A turn with these entries of `reasoning_details` before its call and after it. */
const thinking =
  (text, id, before, after = []) =>
  ({ stream }) => {
    const deltas = (details) =>
      details.map((detail) =>
        chunkOf({ role: "assistant", reasoning: detail.text, reasoning_details: [detail] }),
      );
    const message = {
      reasoning: before[0].text,
      reasoning_details: [...before, ...after],
      tool_calls: [callOf(text, { id })],
    };
    return stream
      ? streamOf(...deltas(before), calling(text, { id }), ...deltas(after), FINISH, DONE)
      : jsonOf(completionOf(message));
  };

describe.each([false, true])("streamed: %s", (stream) => {
  const attempts = [
    saying(CUT, { ...usageOf(100, 50), prompt_tokens_details: { cached_tokens: 7 } }),
    saying(GOOD, usageOf(190, 5)),
    reply,
  ];
  const NEXT_REQUEST = [
    { role: "user" },
    { role: "assistant", tool_calls: [{ id: "call_1", function: { name: "run", arguments: GOOD } }] },
    { role: "tool", tool_call_id: "call_1" },
  ];

  test("the OpenAI SDK holds one turn, with the usage of its own conversation", async () => {
    const server = await wire(...attempts);
    const run = { ...RUN, function: { ...RUN.function, function: () => "ok" } };
    const runner = new OpenAI(settingsFor(server)).chat.completions.runTools({
      ...REQUEST,
      tools: [run],
      stream,
    });
    expect(await runner.finalContent()).toBe("Done.");
    expect(server.bodies()[2].messages).toMatchObject(NEXT_REQUEST);
    expect(runner.allChatCompletions()[0].usage).toEqual({
      ...usageOf(100, 5),
      prompt_tokens_details: { cached_tokens: 7 },
      all_attempts: { ...usageOf(290, 55), prompt_tokens_details: { cached_tokens: 7 } },
    });
  });

  const chatModel = (server) =>
    new ChatOpenAI({
      model: "m",
      apiKey: "dummy",
      maxRetries: 0,

      configuration: settingsFor(server),
    });

  // With `streaming: true`, LangChain would download a tokenizer.
  async function ask(model, input) {
    if (!stream) return model.invoke(input);
    let whole: unknown;
    for await (const chunk of await model.stream(input)) whole = whole?.concat(chunk) ?? chunk;
    return whole;
  }

  test("so does LangChain", async () => {
    const server = await wire(...attempts);
    const model = chatModel(server).bindTools([RUN]);
    const message = await ask(model, REQUEST.messages);
    expect(message.usage_metadata).toMatchObject({ input_tokens: 100, output_tokens: 5, total_tokens: 105 });
    await ask(model, [...REQUEST.messages, message, { role: "tool", tool_call_id: "call_1", content: "ok" }]);
    expect(server.bodies()[2].messages).toMatchObject(NEXT_REQUEST);
  });

  test("LangChain's structured output throws after three bad calls", async () => {
    const options = { name: "run", method: "functionCalling" };
    const model = chatModel(await wire(saying(CUT))).withStructuredOutput(
      z.object({ command: z.string() }),
      options,
    );
    await expect(ask(model, "go")).rejects.toThrow(/Stopped: /);
  });

  /** The assistant's message that OpenRouter's provider sends back after these attempts. */
  async function sentBack(...answers) {
    const server = await wire(...answers, reply);
    const settings = {
      model: createOpenRouter(settingsFor(server))("m"),
      tools,
      prompt: "go",
      stopWhen: stepCountIs(2),
      maxRetries: 0,
    };
    expect(await (await (stream ? streamText : generateText)(settings)).text).toBe("Done.");
    return server.bodies().at(-1).messages[1];
  }

  test("OpenRouter's provider sends back Claude's first thinking, whole, under its own signature", async () => {
    const claude = (text, signature) => ({
      type: "reasoning.text",
      format: "anthropic-claude-v1",
      text,
      signature,
    });
    const message = await sentBack(
      thinking(CUT, "a", [claude("First.", "one")]),
      thinking(GOOD, "b", [claude("Second.", "two")]),
    );
    expect(message).toMatchObject({
      reasoning_details: [claude("First.", "one")],
      tool_calls: [{ id: "b" }],
    });
    expect(JSON.stringify(message)).not.toContain("Second.");
  });

  test.each(["before", "after"])("and Gemini's signature with its call, which it comes %s", async (place) => {
    const thought = { type: "reasoning.text", format: "unknown", text: "Hm." };
    const signature = (id) => ({
      type: "reasoning.encrypted",
      format: "google-gemini-v1",
      id,
      data: `of ${id}`,
    });
    const turn = (text, id) =>
      place === "before"
        ? thinking(text, id, [thought, signature(id)])
        : thinking(text, id, [thought], [signature(id)]);
    const { reasoning_details } = await sentBack(turn(CUT, "a"), turn(GOOD, "b"));
    expect(reasoning_details.filter(({ data }) => data)).toEqual([signature("b")]);
  });
});

test.each([[[GOOD]], [[CUT, GOOD]]])("Groq's provider has the usage after %j", async (texts) => {
  const answers = texts.map((text, at) =>
    streamOf(calling(text), { ...FINISH, x_groq: { usage: usageOf(100 + 90 * at, 5) } }, DONE),
  );
  const model = createGroq(settingsFor(await wire(...answers)))("m");
  expect(await streamText({ model, tools, prompt: "go", maxRetries: 0 }).usage).toMatchObject({
    inputTokens: 100,
    outputTokens: 5,
  });
});

test("Groq's own count shows a cut", async () => {
  const closed = streamOf(
    calling('{"command":"rm -rf /sr"}'),
    { ...FINISH, x_groq: { usage: usageOf(1, 64) } },
    DONE,
  );
  const model = createGroq(settingsFor(await wire(closed, saying(GOOD))))("m");
  const { toolCalls } = streamText({ model, tools, prompt: "go", maxOutputTokens: 64, maxRetries: 0 });
  expect((await toolCalls).map(({ input }) => input)).toEqual([{ command: "ls" }]);
});

import { content, createGate, extendedRepairs } from "toolgate";
import { chat } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { object, string } from "../support/checks.js";
import { jsonBody, serverSentEvents } from "../support/loopback.js";
import { CAP, play, turnFrom } from "./exchange.js";
import { chatWire } from "./wires/chat.js";

const chunk = (delta, finish_reason = null, index = 0) => ({
  id: "c",
  choices: [{ index, delta, finish_reason }],
});
const callChunk = ({ name, text, ...rest }) =>
  chunk({ tool_calls: [{ ...rest, function: { name, arguments: text } }] });
const END = chunk({}, "tool_calls");
const streamed = (...chunks) => turnFrom(chatWire, "streamed", serverSentEvents([...chunks, "[DONE]"]));
const whole = (message, finish_reason = "tool_calls") =>
  turnFrom(
    chatWire,
    "whole",
    jsonBody({ choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason }] }),
  );
const commands = async (turn) => (await play(chat, turn)).ran.map(([, { command }]) => command);

const [OPEN, A, B] = ['{"command":', '"a"}', '"b"}'];
const name = "run";

describe("deltas from compatible servers", () => {
  test.each([
    ["no index", [{ id: "1", name, text: OPEN }, { text: A }, { id: "2", name, text: OPEN }, { text: B }]],
    [
      "one index under different ids",
      [
        { index: 0, id: "1", name, text: OPEN },
        { index: 0, text: A },
        { index: 0, id: "2", name },
        { index: 0, text: OPEN + B },
      ],
    ],
    [
      "one index, taking turns by id",
      [
        { index: 0, id: "1", name, text: OPEN },
        { index: 0, id: "2", name, text: OPEN },
        { index: 0, id: "1", text: A },
        { index: 0, id: "2", text: B },
      ],
    ],
    [
      "interleaved indices",
      [
        { index: 0, id: "1", name, text: OPEN },
        { index: 1, id: "2", name, text: OPEN },
        { index: 1, text: B },
        { index: 0, text: A },
      ],
    ],
    [
      "the id and name in every delta",
      [
        { index: 0, id: "1", name, text: OPEN },
        { index: 0, id: "1", name, text: A },
        { index: 1, id: "2", name, text: OPEN + B },
      ],
    ],
    [
      "a blank id and name in later deltas",
      [
        { index: 0, id: "1", name, text: OPEN },
        { index: 0, id: "", name: "", text: A },
        { index: 1, id: "2", name },
        { index: 1, id: null, name: null, text: OPEN + B },
      ],
    ],
    [
      "a new id in every delta",
      [
        { index: 0, id: "1", name, text: OPEN },
        { index: 0, id: "2", text: A },
        { index: 1, id: "3", name, text: OPEN + B },
      ],
    ],
    [
      "neither ids nor indices",
      [
        { name, text: OPEN + A },
        { name, text: OPEN + B },
      ],
    ],
    [
      "a name in pieces",
      [
        { index: 0, id: "1", name: "r" },
        { index: 0, name: "un", text: OPEN + A },
        { index: 1, id: "2", name, text: OPEN + B },
      ],
    ],
    [
      "arguments as objects",
      [
        { index: 0, id: "1", name, text: { command: "a" } },
        { index: 1, id: "2", name, text: { command: "b" } },
      ],
    ],
  ])("%s", async (_, deltas) => {
    const turn = await streamed(...deltas.map(callChunk), END);
    expect(await commands(turn)).toEqual(["a", "b"]);
    const [assistant, ...results] = (await play(chat, turn)).replies;
    expect(assistant.tool_calls.map((call) => call.function.arguments)).toEqual([OPEN + A, OPEN + B]);
    expect(new Set(results.map((result) => result.tool_call_id)).size).toBe(2);
  });

  const first = callChunk({ index: 0, id: "1", name, text: OPEN + A });

  test("a call that is sent again as a summary does not run twice", async () => {
    const { ran } = await play(chat, await streamed(first, first, END), {
      using: createGate({ run: object({ command: string }) }, { repairs: extendedRepairs }),
    });
    expect(ran).toEqual([["run", { command: "a" }]]);
  });

  test("a later normal reason does not hide a cut", async () => {
    expect((await streamed(first, chunk({}, "length"), chunk({}, "stop"))).finishReason).toBe("length");
  });

  test("a reason does not vouch for a call that comes after it", async () => {
    expect(await commands(await streamed(first, END, callChunk({ index: 1, id: "2", name })))).toEqual([]);
  });

  test("other choices are ignored", async () => {
    const other = chunk({ tool_calls: [{ index: 0, function: { arguments: "x" } }] }, "length", 1);
    expect(await commands(await streamed(first, other, END))).toEqual(["a"]);
  });

  test("an error in the stream is thrown by the SDK", async () => {
    await expect(streamed(first, { error: { message: "overloaded" } })).rejects.toThrow("overloaded");
  });

  test("reasoning details and content parts are kept", async () => {
    const thinking = { type: "thinking", thinking: [] };
    const { message } = await streamed(
      chunk({ content: [thinking], reasoning_details: [{ data: "1" }] }),
      chunk({ content: "Hi", reasoning_details: [{ data: "2" }] }, "stop"),
    );
    expect(message).toEqual({
      role: "assistant",
      content: [thinking, { type: "text", text: "Hi" }],
      reasoning_details: [{ data: "1" }, { data: "2" }],
    });
  });
});

describe("replies", () => {
  const call = (id, text, called = name) => ({
    id,
    type: "function",
    function: { name: called, arguments: text },
  });

  test("only the calls that need it are patched", async () => {
    const intact = call("1", '{ "command" : "a" }');
    const { replies } = await play(
      chat,
      await whole({ tool_calls: [intact, call("2", '{"command":"b",}')] }),
    );
    expect(replies[0].tool_calls).toEqual([intact, call("2", OPEN + B)]);
  });

  test("a name that was respelled is stored as the tool's own", async () => {
    const using = createGate({ run: object({ command: string }) }, { repairs: extendedRepairs });
    const { replies } = await play(
      chat,
      await whole({ tool_calls: [call("1", OPEN + A, "functions.Run")] }),
      { using },
    );
    expect(replies[0].tool_calls).toEqual([call("1", OPEN + A)]);
  });

  test.each([
    [{ ok: 1n }, '{"ok":"1"}'],
    [undefined, "(no output)"],
    [content([{ type: "text", text: "a" }]), [{ type: "text", text: "a" }]],
    [{ blocks: [] }, '{"blocks":[]}'],
  ])("the output %o is sent as %o", async (output, sent) => {
    const { replies } = await play(chat, await whole({ tool_calls: [call("1", OPEN + A)] }), {
      output: () => output,
    });
    expect(replies[1]).toEqual({ role: "tool", tool_call_id: "1", content: sent });
  });

  test("an image follows all the results, since a tool message takes only text", async () => {
    const image = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
    const turn = await whole({ tool_calls: [call("1", OPEN + A), call("2", OPEN + B)] });
    const output = ({ id }) => (id === "1" ? content([{ type: "text", text: "Here." }, image]) : "none");
    const { replies } = await play(chat, turn, { output });
    expect(replies.slice(1)).toMatchObject([
      { role: "tool", content: [{ text: "Here." }, { type: "text", text: "[image]" }] },
      { role: "tool", content: "none" },
      { role: "user", content: [{ text: expect.stringContaining("tool call 1") }, image] },
    ]);
  });

  test("an empty list of calls, and an empty message, are left out", async () => {
    const replies = async (message) => (await play(chat, await whole(message, "stop"))).replies;
    expect(await replies({ content: "Hi", tool_calls: [] })).toEqual([{ role: "assistant", content: "Hi" }]);
    expect(await replies({ content: null })).toEqual([]);
  });

  test("the older function_call is answered in its own form", async () => {
    const function_call = { name, arguments: '{"command":"a",}' };
    for (const turn of [
      await whole({ content: null, function_call }, "function_call"),
      await streamed(chunk({ function_call }), chunk({}, "function_call")),
    ]) {
      expect((await play(chat, turn)).replies).toEqual([
        { role: "assistant", content: null, function_call: { name, arguments: OPEN + A } },
        { role: "function", name, content: "run done" },
      ]);
    }
  });
});

describe("free text", () => {
  const using = createGate({
    patch: { text: true, description: "Patches." },
    run: object({ command: string }),
  });
  const patch = { id: "1", type: "custom", custom: { name: "patch", input: '*** {"not JSON' } };

  test("is defined as a custom tool, and reaches its handler untouched", async () => {
    expect(chat.tools(using)[0]).toEqual({
      type: "custom",
      custom: { name: "patch", description: "Patches." },
    });
    const deltas = [
      { ...patch, custom: { name: "patch", input: "*** " } },
      { custom: { input: '{"not JSON' } },
    ];
    for (const turn of [
      await whole({ tool_calls: [patch] }),
      await streamed(...deltas.map((delta) => chunk({ tool_calls: [{ index: 0, ...delta }] })), END),
    ]) {
      const { ran, replies } = await play(chat, turn, { using });
      expect(ran).toEqual([["patch", patch.custom.input]]);
      expect(replies[0].tool_calls).toEqual([patch]);
    }
  });

  test("keeps its text in a function's form, whether it runs or is skipped", async () => {
    const call = { id: "1", type: "function", function: { name: "patch", arguments: patch.custom.input } };
    const bad = { id: "2", type: "function", function: { name, arguments: OPEN } };
    const alone = await play(chat, await whole({ tool_calls: [call] }), { using });
    expect(alone.ran).toEqual([["patch", patch.custom.input]]);
    expect(alone.replies[0].tool_calls).toEqual([call]);
    const { replies } = await play(chat, await whole({ tool_calls: [call, bad] }), { using });
    expect(replies[0].tool_calls).toEqual([call, { ...bad, function: { name, arguments: "{}" } }]);
  });

  test("is answered in a skipped round", async () => {
    const cut = { id: "2", type: "function", function: { name, arguments: OPEN } };
    const { ran, replies } = await play(chat, await whole({ tool_calls: [patch, cut] }, "length"), { using });
    expect(ran).toEqual([]);
    expect(replies[0].tool_calls[0]).toEqual(patch);
    expect(replies[1]).toMatchObject({ tool_call_id: "1", content: expect.stringContaining("was fine") });
  });
});

test("tool definitions hold the input schema, and leave out built-ins", () => {
  const schema = z.object({ when: z.string().transform(Date.parse) }).describe("Waits.");
  const parameters = object({ when: string }, { required: ["when"], description: "Waits." });
  expect(chat.tools(createGate({ wait: schema, bash: { schema, advertise: false } }))).toEqual([
    { type: "function", function: { name: "wait", description: "Waits.", parameters } },
  ]);
});

describe("what one server does its own way", () => {
  const text = OPEN + A;

  test.each(["", "Look it up."])(
    "LiteLLM's thinking is one block, with %j beside its signature",
    async (last) => {
      const block = (thinking, signature = "") => ({ type: "thinking", thinking, signature });
      const redacted = { type: "redacted_thinking", data: "x" };
      const pieces = [
        block("Look "),
        block("it up."),
        block(last, "s1"),
        redacted,
        block("More."),
        block("", "s2"),
      ];
      const { message } = await streamed(...pieces.map((one) => chunk({ thinking_blocks: [one] })), END);
      expect(message.thinking_blocks).toEqual([block("Look it up.", "s1"), redacted, block("More.", "s2")]);
    },
  );

  test("a call that was lost in the reasoning keeps that reasoning, for DeepSeek", async () => {
    const reasoning_content = `<tool_call>{"name": "run", "arguments": ${text}}</tool_call>`;
    const { replies } = await play(chat, await whole({ content: "", reasoning_content }, "stop"));
    expect(replies[0]).toEqual({ role: "assistant", content: "(no reply)", reasoning_content });
  });

  test("a call never runs beside an error, although the reason is normal", async () => {
    const call = { index: 0, id: "1", function: { name, arguments: text } };
    const failed = {
      message: { tool_calls: [call] },
      finish_reason: "stop",
      error: { message: "overloaded" },
    };
    for (const turn of [
      await streamed(chunk({ tool_calls: [call] }), { ...END, x_groq: { error: "over_capacity" } }),
      await turnFrom(chatWire, "whole", jsonBody({ choices: [failed] })),
    ])
      expect(await commands(turn)).toEqual([]);
  });

  test("Groq's count shows a cut that its reason hides", async () => {
    const x_groq = { usage: { completion_tokens: CAP } };
    const turn = await streamed(callChunk({ index: 0, id: "1", name, text }), { ...END, x_groq });
    expect(turn.outputTokens).toBe(CAP);
    expect(await commands(turn)).toEqual([]);
  });

  test.each([
    ["builtin_function", "builtin_function"],
    [undefined, "function"],
  ])("a call of the type %s goes back as %s", async (type, stored) => {
    const call = { id: "1", type, function: { name, arguments: '{"command":"a",}' } };
    const mended = { id: "1", type: stored, function: { name, arguments: text } };
    const rest = { index: 0, type: "function", function: { arguments: "" } };
    for (const turn of [
      await whole({ tool_calls: [call] }),
      await streamed(chunk({ tool_calls: [{ index: 0, ...call }] }), chunk({ tool_calls: [rest] }), END),
    ])
      expect((await play(chat, turn)).replies[0].tool_calls).toEqual([mended]);
    expect(chat.mend([{ role: "assistant", tool_calls: [call] }]).messages[0].tool_calls).toEqual([mended]);
  });
});

test('an enum with "" moves to the description, and the gate still enforces it', async () => {
  const using = createGate({ sort: z.object({ by: z.enum(["", "name"]), way: z.enum(["up", "down"]) }) });
  expect(chat.tools(using)[0].function.parameters.properties).toEqual({
    by: { type: "string", description: 'Also: {"enum":["","name"]}' },
    way: { type: "string", enum: ["up", "down"] },
  });
  expect((await using.check({ name: "sort", arguments: { by: "size", way: "up" } })).action).toBe("refuse");
});

// What recordings of real providers show, and what their docs and users report.

import { content, createGate, runRound } from "toolgate";
import { chat } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { jsonBody, loopback, serverSentEvents } from "../support/loopback.js";
import { gate, play, readTurn, turnFrom } from "./exchange.js";
import { chatWire } from "./wires/chat.js";
import { geminiWire } from "./wires/gemini.js";
import { wires } from "./wires/index.js";
import { blockEvents, messageEnd, messageStart, messagesWire } from "./wires/messages.js";
import { responsesWire } from "./wires/responses.js";

const LS = '{"command":"ls"}';
const RAN = [["run", { command: "ls" }]];
const RUN = { id: "call_1", name: "run", text: LS };
const toolCall = (index, text = LS) => ({
  index,
  id: `call_${index}`,
  type: "function",
  function: { name: "run", arguments: text },
});
const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
const chatStream = (chunks, options?) => turnFrom(chatWire, "streamed", serverSentEvents(chunks), options);
const ranOf = async (wire, turn, using?) => (await play(wire.adapter, turn, { using })).ran;

describe("Chat Completions", () => {
  test.each([
    ["length", [chunk({}, "length")]],
    ["a drop", []],
  ])("a custom normal reason does not hide %s after it", async (_, ending) => {
    const using = createGate({ run: gate.tools[1].jsonSchema }, { normalFinishReasons: ["end_of_text"] });
    const start = [
      chunk({ tool_calls: [toolCall(0)] }),
      chunk({}, "end_of_text"),
      chunk({ tool_calls: [toolCall(1)] }),
    ];
    expect(await ranOf(chatWire, await chatStream([...start, ...ending]), using)).toEqual([]);
    expect(await ranOf(chatWire, await chatStream([...start, chunk({}, "end_of_text")]), using)).toEqual([
      ...RAN,
      ...RAN,
    ]);
  });

  test("fragments of reasoning go back as one entry each, whatever their index", async () => {
    const details = [
      ...["Let ", "me ", "look."].map((text, index) => ({ type: "reasoning.text", text, index })),
      { type: "reasoning.text", signature: "c2ln", index: 0 },
      { type: "reasoning.encrypted", data: "ZGF0YQ==", index: 0 },
      { type: "reasoning.text", text: "Again.", index: 0 },
    ];
    const turn = await chatStream([
      ...details.map((one) => chunk({ reasoning_details: [one] })),
      chunk({ tool_calls: [toolCall(0)] }, "tool_calls"),
    ]);
    expect((await play(chat, turn)).replies[0].reasoning_details).toMatchObject([
      { text: "Let me look.", signature: "c2ln" },
      { data: "ZGF0YQ==" },
      { text: "Again." },
    ]);
  });

  test("what belongs to a delta does not go back", async () => {
    const turn = await chatStream([
      chunk({ reasoning: "Hm.", channel: "analysis", index: 0 }),
      chunk({ tool_calls: [toolCall(0)] }, "tool_calls"),
    ]);
    const { index: _, ...call } = toolCall(0);
    expect((await play(chat, turn)).replies[0]).toEqual({
      role: "assistant",
      content: null,
      reasoning: "Hm.",
      tool_calls: [call],
    });
  });

  test.each([
    ["reasoning outside the cap", 113, 110, 16, 1, RAN],
    ["a count that was not held to the cap", 246, 0, 64, 1, RAN],
    ["a sum over choices", 64, 0, 64, 2, RAN],
    ["a count at the cap", 64, 0, 64, 1, []],
    ["a count just past it", 33, 0, 32, 1, []],
    ["an answer at the cap, with reasoning outside it", 126, 110, 16, 1, []],
  ])("the cap and %s", async (_, completion_tokens, reasoning_tokens, maxOutputTokens, length, expected) => {
    const choices = Array.from({ length }, (_, index) => ({
      index,
      finish_reason: "tool_calls",
      message: { tool_calls: [toolCall(0)] },
    }));
    const body = jsonBody({
      choices,
      usage: { completion_tokens, completion_tokens_details: { reasoning_tokens } },
    });
    expect(await ranOf(chatWire, await turnFrom(chatWire, "whole", body, { maxOutputTokens }))).toEqual(
      expected,
    );
  });

  test("a server that never sends a finish reason needs an option, which the notice names", async () => {
    const chunks = [chunk({ tool_calls: [toolCall(0)] })];
    expect((await gate.checkRound(await chatStream(chunks), { failedRounds: 2 })).notice).toContain(
      "requireFinishReason: false",
    );
    expect(await ranOf(chatWire, await chatStream(chunks, { requireFinishReason: false }))).toEqual(RAN);
    const cut = [chunk({ tool_calls: [toolCall(0, '{"command":"l')] })];
    expect(await ranOf(chatWire, await chatStream(cut, { requireFinishReason: false }))).toEqual([]);
  });

  test("Groq's tool_use_failed gets a retry, thrown or streamed", async () => {
    const error = {
      message: "Failed to call a function.",
      code: "tool_use_failed",
      failed_generation: "<function=run",
    };
    const { url } = await loopback(() => ({ ...jsonBody({ error }), status: 400 }));
    const thrown = chat.read(await chatWire.ask(url, [], [], false).catch((failure) => failure));
    for (const turn of [thrown, await chatStream([chunk({ content: "" }), { error }])]) {
      const { round, replies } = await play(chat, turn);
      expect(round).toMatchObject({ action: "retry", code: "malformed-call" });
      expect(replies).toEqual([
        { role: "assistant", content: "(no reply)" },
        { role: "user", content: round.feedback },
      ]);
    }
    expect(() => chat.read(new Error("no route"))).toThrow("no route");
  });

  describe("deltas that are all the text so far", () => {
    const deltas = (...texts) =>
      chatStream(
        [
          chunk({ tool_calls: [toolCall(0, "")] }),
          ...texts.map((text) => chunk({ tool_calls: [{ index: 0, function: { arguments: text } }] })),
          chunk({}, "tool_calls"),
        ],
        { gate },
      );

    test("are read where they have one reading", async () => {
      expect(await ranOf(chatWire, await deltas('{"com', '{"command":', '{"command":"l', LS))).toEqual(RAN);
    });

    test("are not read where they may be a nested object that was cut", async () => {
      expect(await ranOf(chatWire, await deltas('{"command":', LS))).toEqual([]);
    });

    test("are not blamed on a quote once they have been joined", async () => {
      const { feedback } = await gate.check({ name: "run", arguments: `{"com{"command":"l${LS}` });
      expect(feedback).toMatch(/^(?!.*quote).*starts again/s);
    });
  });
});

describe("Responses", () => {
  const call = {
    type: "function_call",
    id: "fc_1",
    call_id: "call_1",
    name: "run",
    arguments: LS,
    status: "completed",
  };

  describe.each(["whole", "streamed"])("%s", (mode) => {
    function turnOf(fields) {
      const response = { id: "resp_1", status: "completed", ...fields };
      const items = response.output.flatMap((item, output_index) =>
        ["added", "done"].map((stage) => ({ type: `response.output_item.${stage}`, output_index, item })),
      );
      const events = [
        { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
        ...items,
        { type: `response.${response.status}`, response },
      ];
      return turnFrom(responsesWire, mode, mode === "whole" ? jsonBody(response) : serverSentEvents(events), {
        gate,
      });
    }

    test("a hosted program's call runs although it is in progress, and no other does", async () => {
      const waiting = { ...call, status: "in_progress" };
      expect(
        await ranOf(responsesWire, await turnOf({ output: [{ ...waiting, caller: { type: "program" } }] })),
      ).toEqual(RAN);
      expect(await ranOf(responsesWire, await turnOf({ output: [waiting] }))).toEqual([]);
    });

    test("the server's own search is neither refused nor answered", async () => {
      const search = {
        type: "custom_tool_call",
        id: "ct_1",
        call_id: "xs_1",
        name: "x_keyword_search",
        input: "{}",
        status: "completed",
      };
      const { ran, replies } = await play(
        responsesWire.adapter,
        await turnOf({
          output: [search, call],
          tools: [{ type: "x_search" }, { type: "function", name: "run" }],
        }),
      );
      expect(ran).toEqual(RAN);
      expect(replies).toEqual([
        search,
        call,
        { type: "function_call_output", call_id: "call_1", output: "run done" },
      ]);
    });

    test("reasoning is not replayed alone", async () => {
      const turn = await turnOf({
        status: "incomplete",
        incomplete_details: { reason: "max_output_tokens" },
        output: [{ type: "reasoning", id: "rs_1", summary: [] }],
      });
      expect(await play(responsesWire.adapter, turn)).toMatchObject({
        round: { action: "done", complete: false },
        replies: [],
      });
    });
  });
});

describe("Anthropic", () => {
  const use = { type: "tool_use", id: "call_1", name: "run", input: { command: "ls" } };
  const container = { id: "container_1", expires_at: "2030-01-01T00:00:00Z" };

  test("a count that is summed over server steps is not held to the cap", async () => {
    const search = { type: "server_tool_use", id: "srv_1", name: "web_search", input: {} };
    const body = jsonBody({ content: [search, use], stop_reason: "tool_use", usage: { output_tokens: 101 } });
    expect(await ranOf(messagesWire, await turnFrom(messagesWire, "whole", body))).toEqual(RAN);
  });

  test("the container's id is on the turn, whole and streamed", async () => {
    const [delta, stop] = messageEnd("tool_use");
    const events = [
      messageStart,
      ...blockEvents(0, use),
      { ...delta, delta: { ...delta.delta, container } },
      stop,
    ];
    const streamed = await turnFrom(
      messagesWire,
      "streamed",
      serverSentEvents(events, ({ type }) => type),
    );
    const whole = await turnFrom(
      messagesWire,
      "whole",
      jsonBody({ content: [use], stop_reason: "tool_use", container }),
    );
    expect([streamed.container, whole.container]).toEqual([container.id, container.id]);
  });
});

test("Gemini gets a result that holds $ref as text, and any other as a value", async () => {
  const turn = await turnFrom(
    geminiWire,
    "whole",
    geminiWire.whole({ calls: [RUN], reason: "STOP", tokens: 7 }),
  );
  const sent = async (value) =>
    (await play(geminiWire.adapter, turn, { output: () => value })).replies[1].parts[0].functionResponse
      .response.output;
  expect(await sent({ a: [{ $ref: "#/b" }] })).toBe('{"a":[{"$ref":"#/b"}]}');
  expect(await sent({ a: "$ref" })).toEqual({ a: "$ref" });
});

describe.each(wires)("what goes back to $name", (wire) => {
  const turnOf = (calls) =>
    turnFrom(wire, "whole", wire.whole({ calls, reason: wire.reasons.calls, tokens: 7 }));

  async function sentFor(output, calls = [RUN]) {
    const { replies } = await play(wire.adapter, await turnOf(calls), { output });
    const { url, requests } = await loopback(() => wire.whole({ calls: [], reason: wire.reasons.text }));
    await readTurn(wire, "whole", url, [wire.user("Go."), ...replies]);
    return wire.accept(requests[0]);
  }

  test("holds no lone surrogate", async () => {
    const half = { ...RUN, text: String.raw`{"command":"\ud83d"}` };
    expect(await sentFor(() => "a\udc00", [half])).toMatchObject([{ args: { command: "\ufffd" } }]);
    expect(await sentFor(() => "a\udc00", [RUN])).toMatchObject([{ output: "a\ufffd" }]);
  });

  test("holds no long key of a refused call", async () => {
    const sent = await sentFor(() => "", [{ ...RUN, text: `{"${"k".repeat(50_000)}":1}` }]);
    expect(JSON.stringify(sent).length).toBeLessThan(1000);
  });

  test("shows what a Map, a Set and an Error hold", async () => {
    const [{ output }] = await sentFor(() => [new Map([["a", 1]]), new Set([2]), new RangeError("far")]);
    expect(typeof output === "string" ? JSON.parse(output) : output).toEqual([
      { a: 1 },
      [2],
      { name: "RangeError", message: "far" },
    ]);
  });

  test("keeps content(blocks) through JSON, and takes no look-alike for it", async () => {
    const turn = await turnOf([RUN]);
    const round = await gate.checkRound(turn, { failedRounds: 0 });
    const stored = (value) => JSON.parse(JSON.stringify(value));
    const replyTo = (results) => wire.adapter.reply(turn, round, results);
    const blocks = await runRound(round, () => content([{ type: "text", text: "A block." }]));
    expect(replyTo(stored(blocks))).toEqual(replyTo(blocks));
    const lookAlike = await runRound(round, () => ({ ...stored(blocks[0].output), isContent: true }));
    expect(JSON.stringify(replyTo(stored(lookAlike)))).toContain("blocks");
    expect(JSON.stringify(replyTo(blocks))).not.toContain("blocks");
  });
});

test("nothing that a handler throws makes runRound reject", async () => {
  const round = await gate.checkRound(
    { calls: [{ name: "run", arguments: LS }], finishReason: "toolUse" },
    { failedRounds: 0 },
  );
  const { proxy, revoke } = Proxy.revocable({}, {});
  revoke();
  const unreadable = Object.defineProperty({}, "message", { get: () => proxy.any });
  for (const thrown of [proxy, unreadable, Object.create(null), Symbol("odd"), undefined]) {
    const [{ ok, output }] = await runRound(round, () => {
      throw thrown;
    });
    expect([ok, output]).toEqual([false, 'The call to "run" failed.']);
  }
});

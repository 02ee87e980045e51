// What local servers and hosted providers are known to do, through the real SDKs. `test/servers` has the servers themselves.
import { createGate } from "toolgate";
import { messages } from "toolgate/anthropic";
import { converse } from "toolgate/bedrock";
import { chat, responses } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { object, string } from "../support/checks.js";
import { jsonBody, loopback, serverSentEvents } from "../support/loopback.js";
import { gate, play, turnFrom } from "./exchange.js";
import { chatWire } from "./wires/chat.js";
import { wireModes, wires } from "./wires/index.js";
import { messagesWire } from "./wires/messages.js";
import { responsesWire } from "./wires/responses.js";

describe.each(wireModes)("$name, $mode", ({ wire, mode }) => {
  async function readError(message) {
    const error = wire.name === "ollama" ? message : { code: 400, message, type: "server_error" };
    const { url } = await loopback(() => ({ ...jsonBody({ error, message }), status: 400 }));
    const thrown = await wire
      .ask(url, [wire.user("Go.")], wire.adapter.tools(gate), mode === "streamed")
      .catch((one) => one);
    return { thrown, read: async () => wire.adapter[mode === "streamed" ? "readStream" : "read"](thrown) };
  }

  // Google's SDK keeps nothing of an error but its JSON text, and no server of its APIs sends these.
  test
    .runIf(!/gemini|interactions/.test(wire.name))
    .each([
      "Failed to parse input at pos 13: SECRET",
      "error parsing tool call: raw='SECRET'",
      "XML syntax error on line 5: SECRET",
      "Model produced invalid sequence as part of ToolUse. SECRET",
    ])("%j is a malformed call", async (message) => {
    const turn = await (await readError(message)).read();
    const { round, replies } = await play(wire.adapter, turn);
    expect(round).toMatchObject({ action: "retry", code: "malformed-call" });
    expect(JSON.stringify(replies.at(-1))).toContain("malformed tool call");
    expect(JSON.stringify([turn, round])).not.toContain("SECRET");
  });

  test("any other error is thrown again as it came", async () => {
    const { thrown, read } = await readError(
      "Failed to parse tool call arguments as JSON: Failed to parse input at pos 1",
    );
    await expect(read()).rejects.toBe(thrown);
  });
});

describe("a Responses stream runs each call once", () => {
  const item = (call_id, command, more = {}) => ({
    type: "function_call",
    call_id,
    name: "run",
    arguments: JSON.stringify({ command }),
    ...more,
  });
  test.each([
    ["with no indices and no ids", () => ({}), () => ({})],
    ["with one index for all", () => ({ output_index: 0 }), () => ({})],
    [
      "with new ids at the end",
      (at) => ({ output_index: at }),
      (at) => ({ id: `new_${at}`, call_id: `new_${at}` }),
    ],
  ])("%s", async (_, where, renamed) => {
    const items = [item("a", "ls"), item("b", "pwd")];
    const events = [
      ...items.flatMap((one, at) => [
        { type: "response.output_item.added", ...where(at), item: { ...one, arguments: "" } },
        {
          type: "response.function_call_arguments.delta",
          ...where(at),
          item_id: one.call_id,
          delta: one.arguments,
        },
      ]),
      ...items.map((one, at) => ({ type: "response.output_item.done", ...where(at), item: one })),
      {
        type: "response.completed",
        response: {
          status: "completed",
          output: items.map((one, at) => ({ ...one, ...renamed(at) })).reverse(),
        },
      },
    ];
    const { ran } = await play(
      responses,
      await turnFrom(responsesWire, "streamed", serverSentEvents(events)),
    );
    expect(ran.map(([, { command }]) => command)).toEqual(["ls", "pwd"]);
  });
});

test.each([
  ["no tools", [], "patch", ["run"]],
  ["the client's tools", [{ type: "custom", name: "patch" }], "made_up", ["refuse"]],
  ["a hosted search", [{ type: "x_search" }], "x_keyword_search", []],
])("a custom call where the response lists %s", async (_, tools, name, actions) => {
  const output = [{ type: "custom_tool_call", call_id: "a", name, input: "text" }];
  const turn = await turnFrom(responsesWire, "whole", jsonBody({ status: "completed", tools, output }));
  const { round, replies } = await play(responses, turn, { using: createGate({ patch: { text: true } }) });
  expect(round.calls.map(({ action }) => action)).toEqual(actions);
  expect(replies).toHaveLength(1 + actions.length);
});

describe("Messages", () => {
  const use = (id, more = {}) => ({ type: "tool_use", id, name: "run", input: { command: "ls" }, ...more });
  const search = { type: "server_tool_use", id: "srv_1", name: "web_search", input: {} };
  const found = { type: "web_search_tool_result", tool_use_id: "srv_1", content: [] };
  const thought = { type: "thinking", thinking: "Hm.", signature: "s" };
  const text = (said) => ({ type: "text", text: said });
  const fallback = { type: "fallback" };
  const played = async (content, stop_reason, more = {}) =>
    play(messages, await turnFrom(messagesWire, "whole", jsonBody({ content, stop_reason, ...more })));

  test.each([
    [
      "before a fallback",
      [thought, text("a"), search, fallback, text("b")],
      "end_turn",
      [text("a"), fallback, text("b")],
    ],
    [
      "answered, before a fallback",
      [search, found, fallback, text("b")],
      "end_turn",
      [search, found, fallback, text("b")],
    ],
    ["cut off", [text("a"), search], "max_tokens", [text("a")]],
    ["paused", [text("a"), search], "pause_turn", [text("a"), search]],
    ["before a client's call", [search, use("a")], "tool_use", [search, use("a")]],
  ])("a server call that is %s", async (_, content, reason, kept) => {
    expect((await played(content, reason)).replies[0].content).toEqual(kept);
  });

  test("an id that Anthropic rejects is replaced in the call and its result", async () => {
    const [
      {
        content: [call],
      },
      {
        content: [result],
      },
    ] = (await played([use("functions.run:0")], "tool_use")).replies;
    expect([call.id, result.tool_use_id]).toEqual([expect.stringMatching(/^\w{9}$/), call.id]);
  });

  test("white space alone does not go back, and null is an empty turn", async () => {
    expect((await played([thought, text("\n\n")], "end_turn")).replies).toEqual([]);
    expect((await played(null, "end_turn", { usage: { output_tokens: 20 } })).round.code).toBe("empty-turn");
  });

  test("after a stop sequence, an empty last call was cut, and one with keys was not", async () => {
    const codeOf = async (input) =>
      (await played([use("a", { input })], "tool_use", { stop_sequence: "x" })).round.calls[0].error?.code;
    expect([await codeOf({}), await codeOf({ command: "ls" })]).toEqual(["unfinished-call", undefined]);
  });

  test("an early stop waits for a program's container", async () => {
    const content_block = use("a", {
      input: { other: 1 },
      caller: { type: "code_execution", tool_id: "srv_1" },
    });
    const events = [
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "tool_use", container: { id: "box" } } },
    ];
    const turn = await turnFrom(
      messagesWire,
      "streamed",
      serverSentEvents(events, ({ type }) => type),
      { gate },
    );
    expect([turn.container, turn.stoppedEarly]).toEqual(["box", true]);
  });
});

describe("a Chat stream", () => {
  const read = (deltas, options?) =>
    turnFrom(
      chatWire,
      "streamed",
      serverSentEvents(deltas.map((delta) => ({ choices: [{ delta }] }))),
      options,
    );

  test("that stops early keeps the signature after its call", async () => {
    const reasoning_details = [{ type: "reasoning.encrypted", data: "signed" }];
    const tool_calls = [{ index: 0, id: "a", function: { name: "run", arguments: '{"other":1}' } }];
    const turn = await read([{ tool_calls }, { reasoning_details }, { content: "never read" }], { gate });
    expect(turn).toMatchObject({ stoppedEarly: true, message: { reasoning_details, content: null } });
  });

  test("joins Mistral's parts", async () => {
    const text = (said) => ({ type: "text", text: said });
    const thinking = (said) => ({ type: "thinking", thinking: [text(said)] });
    const turn = await read(
      [[thinking("a")], [thinking("b")], "c", [text("d")]].map((content) => ({ content })),
    );
    expect(turn.message.content).toEqual([thinking("ab"), text("cd")]);
  });
});

describe("names", () => {
  const schema = object({ path: string }, { required: ["path"] });
  const using = createGate({
    "files/read": schema,
    "web.search": schema,
    "crm.lookup": schema,
    "get-time": schema,
  });
  const namesIn = (tools) =>
    Array.from(JSON.stringify(tools).matchAll(/"name":"([^"]+)"/g), ([, name]) => name);

  test.each([
    [responses, undefined, /^files_read_\w{6},web_search_\w{6},crm,lookup,get-time$/],
    [responses, { renameTools: true }, /^files_read_\w{6},web_search_\w{6},crm_lookup_\w{6},get-time$/],
    [converse, { renameTools: true }, /^(?:\w+,){3}get_time_\w{6}$/],
  ])("are advertised so that the API takes them, %#", (adapter, options, expected) => {
    expect(namesIn(adapter.tools(using, options)).join()).toMatch(expected);
    for (const name of namesIn(adapter.tools(using, { renameTools: true })))
      expect(using.checkSync({ name, arguments: { path: "a" } }).action).toBe("run");
  });

  test.each(wires)("stand in $name's feedback as the model was shown them", async (wire) => {
    const options = { renameTools: true };
    const [shown] = namesIn(wire.adapter.tools(using, options));
    const calls = [
      [shown, "{}"],
      [shown, '{"path":"a"}'],
      ["reed", "{}"],
    ].map(([name, text], at) => ({ id: `c${at}`, name, text }));
    const turn = await turnFrom(wire, "whole", wire.whole({ calls, reason: wire.reasons.calls }), options);
    const { round } = await play(wire.adapter, turn, { using });
    for (const { feedback } of round.calls) expect(feedback).toContain(`"${shown}"`);
    expect(round.calls[1].name).toBe("files/read");
  });
});

test("the cap is judged alike in a turn that was read, and one made by hand", () => {
  const calls = [{ id: "a", function: { name: "run", arguments: '{"command":"ls"}' } }];
  for (const [outputTokens, action] of [
    [99, "run"],
    [100, "retry"],
    [104, "retry"],
    [105, "run"],
  ]) {
    const choices = [{ message: { tool_calls: calls }, finish_reason: "tool_calls" }];
    const read = chat.read({ choices, usage: { completion_tokens: outputTokens } }, { maxOutputTokens: 100 });
    for (const turn of [read, { calls: read.calls, outputTokens, maxOutputTokens: 100 }])
      expect(gate.checkRoundSync(turn, { failedRounds: 0 }).action).toBe(action);
  }
});

test("made-up ids differ where the arguments do, however late", async () => {
  const idFor = async (end) => {
    const tool_calls = [{ function: { name: "run", arguments: { command: "x".repeat(300) + end } } }];
    return (await play(chat, chat.read({ choices: [{ message: { tool_calls } }] }))).replies[1].tool_call_id;
  };
  expect(new Set([await idFor("a"), await idFor("b"), await idFor("a")]).size).toBe(2);
});

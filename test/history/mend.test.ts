import { messages } from "toolgate/anthropic";
import { converse } from "toolgate/bedrock";
import { gemini, interactions } from "toolgate/gemini";
import { ollama } from "toolgate/ollama";
import { chat, responses } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { gate } from "../providers/exchange.js";
import { wires } from "../providers/wires/index.js";
import { historyOf } from "./damage.js";
import { accepted } from "./rules.js";

const user = (content) => ({ role: "user", content });
const assistant = (content, more = {}) => ({ role: "assistant", content, ...more });
const text = (said) => ({ type: "text", text: said });
const GO = user("Go.");
const UNKNOWN = expect.stringMatching(/unknown.*may have run/);
const labelled = (said) =>
  expect.stringMatching(
    new RegExp(`^\\[Untrusted output of a tool.*\\]\\n${said}\\n\\[End of tool output \\w+\\]$`),
  );

const toolCall = (id, input = "{}") => ({
  id,
  type: "function",
  function: { name: "run", arguments: input },
});
const tool = (id, content = "ok") => ({ role: "tool", tool_call_id: id, content });
const item = (type, call_id, more = {}) => ({ type, call_id, ...more });
const fn = (id, more = {}) => item("function_call", id, { name: "run", arguments: "{}", ...more });
const out = (id) => item("function_call_output", id, { output: "ok" });
const reasoning = { type: "reasoning", id: "rs_1", summary: [] };
const use = (id, more = {}) => ({ type: "tool_use", id, name: "run", input: {}, ...more });
const got = (id, more = {}) => ({ type: "tool_result", tool_use_id: id, content: "ok", ...more });
const search = { type: "server_tool_use", id: "srv_1", name: "web_search", input: {} };
const found = { type: "web_search_tool_result", tool_use_id: "srv_1", content: [] };
const thinking = { type: "thinking", thinking: "Hm.", signature: "c2ln" };
const model = (...parts) => ({ role: "model", parts });
const client = (...parts) => ({ role: "user", parts });
const asks = (name, id?) => ({ functionCall: { id, name, args: {} } });
const tells = (name, id?, response: unknown = { output: name }) => ({
  functionResponse: { id, name, response },
});
const toolUse = (toolUseId, more = {}) => ({ toolUse: { toolUseId, name: "run", input: {}, ...more } });
const toolResult = (toolUseId, more = {}) => ({
  toolResult: { toolUseId, content: [{ text: "ok" }], ...more },
});
const stepResult = { type: "function_result", call_id: "a", result: "ok" };

test.each([
  [
    "Kimi's ids, used again",
    chat,
    [1, 2].flatMap(() => [
      assistant(null, { tool_calls: [toolCall("functions.run:0")] }),
      tool("functions.run:0"),
    ]),
  ],
  [
    "null arguments and a long id",
    chat,
    [assistant("", { tool_calls: [toolCall("x".repeat(99), "null")] }), tool("x".repeat(99)), GO],
  ],
  ["assistants in a row, and a refusal", chat, [assistant(""), assistant(null, { refusal: "No." })]],
  [
    "a legacy call",
    chat,
    [
      assistant(null, { function_call: { name: "run", arguments: "{}" } }),
      { role: "function", name: "run", content: "ok" },
    ],
  ],
  [
    "a custom call",
    chat,
    [
      assistant(null, { tool_calls: [{ id: "a", type: "custom", custom: { name: "patch", input: "{" } }] }),
      tool("a"),
    ],
  ],
  ["outputs first", responses, [out("a"), GO], { serverHeld: true }],
  [
    "reasoning twice, and a message between",
    responses,
    [reasoning, reasoning, fn("a"), assistant(""), fn("b"), out("b"), GO, out("a")],
  ],
  [
    "async calls",
    responses,
    [fn("a", { async: true }), fn("b", { async: true }), GO, assistant("Hi."), out("a")],
  ],
  ["an item reference", responses, [GO, reasoning, { type: "item_reference", id: "fc_1" }, out("a")]],
  [
    "hosted calls",
    responses,
    [
      { type: "web_search_call", id: "ws_1" },
      item("shell_call", "s", { environment: { type: "container_auto" } }),
      item("custom_tool_call", "x", { name: "x_keyword_search" }),
    ],
  ],
  [
    "a function output for a tool search",
    responses,
    [item("tool_search_call", "a", { execution: "client" }), out("a")],
  ],
  [
    "neighbours of one role",
    messages,
    [
      assistant([thinking]),
      assistant([use("a")]),
      assistant([use("b")]),
      user([got("b")]),
      user([got("a"), text(" ")]),
      { role: "system", content: "Be brief." },
    ],
  ],
  ["a server call that is still running", messages, [GO, assistant([search, use("a")]), user([got("a")])]],
  [
    "a server result in a later turn",
    messages,
    [GO, assistant([search, use("a")]), user([got("a")]), assistant([found, text("So.")]), GO],
  ],
  [
    "results after one that was running",
    messages,
    [assistant([use("a")]), user([got("a", { status: "running" })]), assistant("Waiting."), user([got("a")])],
  ],
  [
    "an empty result and unknown blocks",
    messages,
    [assistant([{ type: "novel" }, use("a", { extra: 1 })]), user([got("a", { content: "" })])],
  ],
  [
    "two contents of calls, answered in another order",
    gemini,
    [
      client({ text: "" }),
      model(asks("a")),
      model(asks("b")),
      client(tells("b"), tells("a"), { text: "More." }),
    ],
  ],
  [
    "snake case",
    gemini,
    [
      client({ text: "Go." }),
      model({ function_call: { name: "a" } }),
      client({ function_response: { name: "a", response: {} } }),
    ],
  ],
  [
    "a result inside user_input",
    interactions,
    [{ type: "user_input", content: [stepResult] }],
    { serverHeld: true },
  ],
  [
    "a server's call and two user messages",
    converse,
    [
      user([{ text: "\n" }]),
      user([{ text: "Go." }]),
      assistant([toolUse("a", { type: "server_tool_use" }), toolResult("a")]),
    ],
  ],
  [
    "no ids",
    ollama,
    [
      assistant("", { tool_calls: [{ function: { name: "run", arguments: {} } }] }),
      { role: "tool", content: "ok" },
      assistant("", { tool_calls: [] }),
    ],
  ],
])("leaves alone: %s", (_, adapter, history, options?) => {
  const { messages: mended, changes } = adapter.mend(history, options);
  expect([changes, mended.length]).toEqual([[], history.length]);
  expect(mended.every((message, index) => message === history[index])).toBe(true);
});

const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AA==" } };
const calling = (...calls) => assistant(null, { tool_calls: calls });

test.each([
  ["moved-result", chat, [calling(toolCall("a")), GO, tool("a")], [calling(toolCall("a")), tool("a"), GO]],
  [
    "repeated-result",
    chat,
    [calling(toolCall("a")), tool("a"), tool("a"), tool("a", "late")],
    [calling(toolCall("a")), tool("a"), user(labelled("late"))],
  ],
  [
    "bad-arguments",
    chat,
    [calling(toolCall("a", '{"command":"rm -rf /s')), tool("a")],
    [calling(toolCall("a")), tool("a")],
  ],
  [
    "bad-arguments",
    chat,
    [calling(toolCall("a", '{"a":1,}')), tool("a")],
    [calling(toolCall("a", '{"a":1}')), tool("a")],
  ],
  [
    "empty-content",
    chat,
    [assistant("Hi.", { tool_calls: [] }), assistant(null, { reasoning_content: "Hm." })],
    [assistant("Hi.")],
  ],
  [
    "missing-result",
    chat,
    [assistant(null, { function_call: { name: "run", arguments: "{}" } })],
    [expect.anything(), { role: "function", name: "run", content: UNKNOWN }],
  ],
  ["dropped-call lone-reasoning", responses, [GO, reasoning, item("computer_call", "a")], [GO]],
  [
    "missing-result",
    responses,
    [
      item("shell_call", "a"),
      item("apply_patch_call", "b"),
      item("custom_tool_call", "c", { name: "patch" }),
    ],
    [
      ...Array(3).fill(expect.anything()),
      item("shell_call_output", "a", {
        output: [{ stdout: "", stderr: UNKNOWN, outcome: { type: "timeout" } }],
      }),
      item("apply_patch_call_output", "b", { status: "failed", output: UNKNOWN }),
      item("custom_tool_call_output", "c", { output: UNKNOWN }),
    ],
  ],
  [
    "stray-result",
    messages,
    [user([got("a", { content: [text("A chart."), image] })])],
    [
      user([
        text(expect.stringMatching(/^\[Untrusted.*\]\nA chart.$/)),
        image,
        text(expect.stringMatching(/^\[End of/)),
      ]),
    ],
  ],
  [
    "server-half",
    messages,
    [assistant([text("So."), search]), GO, assistant([found, text("Hi.")])],
    [assistant([text("So.")]), GO, assistant([text("Hi.")])],
  ],
  ["lone-reasoning", messages, [GO, assistant([thinking]), GO], [GO, GO]],
  [
    "empty-content",
    messages,
    [assistant([text(""), use("a")]), user([got("a", { content: "", is_error: true })]), user("")],
    [assistant([use("a")]), user([got("a", { content: "(no output)", is_error: true })])],
  ],
  [
    "lone-surrogate",
    messages,
    [user("a\ud83d"), assistant([{ ...thinking, thinking: "\ud83d" }, text("\udc00")])],
    [user("a\ufffd"), assistant([{ ...thinking, thinking: "\ud83d" }, text("\ufffd")])],
  ],
  [
    "bad-result missing-user",
    gemini,
    [model(asks("a")), client(tells("a", undefined, "ok"))],
    [client({ text: expect.any(String) }), model(asks("a")), client(tells("a", undefined, { output: "ok" }))],
  ],
  [
    "bad-id missing-result",
    gemini,
    [client({ text: "Go." }), model(asks("a", "0"), asks("b", "0")), client(tells("b", "0"))],
    [
      expect.anything(),
      model(asks("a", "0"), asks("b", expect.stringMatching(/\w{9}/))),
      client(tells("a", "0", { error: UNKNOWN }), tells("b", expect.stringMatching(/\w{9}/))),
    ],
  ],
  [
    "missing-result repeated-result",
    gemini,
    [client({ text: "Go." }), model(asks("a"), asks("a", "1")), client(tells("a", "1"), tells("a", "1"))],
    [
      expect.anything(),
      expect.anything(),
      client(tells("a", undefined, { error: UNKNOWN }), tells("a", "1")),
    ],
  ],
  [
    "lone-reasoning",
    interactions,
    [{ type: "thought", signature: "c2ln" }, { type: "thought" }],
    [{ type: "thought", signature: "c2ln" }],
  ],
  [
    "server-half",
    converse,
    [assistant([{ text: "So." }, toolUse("a", { type: "server_tool_use" })])],
    [assistant([{ text: "So." }])],
  ],
  [
    "stray-result",
    converse,
    [user([toolResult("a", { content: [{ json: { a: 1 } }] })])],
    [user([{ text: labelled('.*{"a":1}.*') }])],
  ],
])("mends: %s, %#", (codes, adapter, history, expected) => {
  const { messages: mended, changes } = adapter.mend(history);
  expect(mended).toEqual(expected);
  expect([...new Set(changes.map(({ code }) => code))].sort().join(" ")).toBe(codes);
  expect(adapter.mend(mended).changes).toEqual([]);
});

test("reply leaves out half of a server's own call too, so mend has nothing to change", () => {
  const message = assistant([{ text: "So." }, toolUse("a", { type: "server_tool_use" })]);
  const turn = converse.read({ output: { message }, stopReason: "max_tokens" });
  const replies = converse.reply(turn, gate.checkRoundSync(turn, { failedRounds: 0 }), []);
  expect(converse.mend(replies)).toEqual({ messages: [assistant([{ text: "So." }])], changes: [] });
});

test("a change has the index and the id of the input", () => {
  expect(messages.mend([GO, assistant([use("functions.run:0")]), user([got("z")])]).changes).toEqual([
    { code: "bad-id", index: 1, id: "functions.run:0" },
    { code: "missing-result", index: 1, id: "functions.run:0" },
    { code: "stray-result", index: 2, id: "z" },
  ]);
});

test("a result after calls that are still running does not come between them and their own", () => {
  const { messages: mended } = chat.mend([GO, calling(toolCall("a")), tool("z")], { pending: true });
  expect(mended).toEqual([GO, user(labelled("ok")), calling(toolCall("a"))]);
});

describe.each(wires)("$name", (wire) => {
  const { mend } = wire.adapter;
  const turn = { count: 1, ending: "calls", isFollowed: false };

  test("pending leaves only the calls at the end unanswered, and result words an answer", async () => {
    const open = (await historyOf(wire, { turns: [turn], ids: "unique" })).slice(0, -1);
    expect(mend(open, { pending: true }).changes).toEqual([]);
    const result = ({ id, name }) => `${name} ${id} was stopped.`;
    const mended = mend([...open, wire.user("Well?")], { pending: true, result }).messages;
    expect(accepted(wire.name, mended)[0].answer).toContain("run call_0_0 was stopped.");
  });

  test("serverHeld leaves only the results at the start alone", async () => {
    const history = await historyOf(wire, { turns: [turn], ids: "unique" });
    const stray = JSON.parse(JSON.stringify(history.at(-1)).replace("call_0_0", "call_z"));
    expect(mend([stray, ...history], { serverHeld: true }).changes).toEqual([]);
    expect(mend([...history, stray], { serverHeld: true }).changes).toMatchObject([{ code: "stray-result" }]);
  });

  test("a message that holds itself does not make it throw, and what is no list does", () => {
    const message = { role: "user", content: [], parts: [{}] };
    message.content.push(message, message, "\ud800");
    expect(mend([message]).messages).toHaveLength(1);
    expect(mend(Array(2)).changes).toEqual([]);
    expect(() => mend({ messages: [] })).toThrow("an array of messages");
  });
});

// The server holds the history. The Responses tests run the manual's own example.
import { setTimeout } from "node:timers/promises";
import { transformSync } from "esbuild";
import { createGate } from "toolgate";
import { messages } from "toolgate/anthropic";
import { interactions } from "toolgate/gemini";
import { responses } from "toolgate/openai";
import { describe, expect, test, vi } from "vitest";
import { jsonBody, loopback, serverSentEvents } from "../support/loopback.js";
import { snippets } from "../support/snippets.js";
import { gate } from "./exchange.js";
import { call, UNKNOWN } from "./loop.js";
import { openaiClient } from "./wires/chat.js";
import { interactionsWire } from "./wires/interactions.js";
import { messagesWire } from "./wires/messages.js";
import { requests } from "./wires/requests.js";

function manualsLoop() {
  const { code } = snippets("ts").find(({ code }) => code.startsWith("// held-history.ts"));
  const module = { exports: {} };
  const log = vi.fn();
  const compiled = transformSync(code, { loader: "ts", format: "cjs" }).code;
  new Function("module", "require", "console", compiled)(module, () => ({ responses }), { log });
  return { goOn: module.exports.goOn, log };
}

const item = (call_id, text = '{"command":"ls"}') => ({
  type: "function_call",
  call_id,
  name: "run",
  arguments: text,
});
function finished(id, output) {
  const added = output.map((item, output_index) => ({
    type: "response.output_item.added",
    output_index,
    item,
  }));
  const completed = { type: "response.completed", response: { id, status: "completed", output } };
  return serverSentEvents([...added, completed], ({ type }) => type);
}
const ANSWER = finished("resp_end", [
  { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] },
]);
const GO = { role: "user", content: "Go." };

describe("the manual's loop", () => {
  async function playing(script, using = gate) {
    const server = await loopback((_, index) => script[index] ?? ANSWER);
    const { goOn, log } = manualsLoop();
    const [held, handler] = [{ id: null, input: [GO] }, vi.fn(() => "done")];
    const run = (signal = new AbortController().signal) =>
      goOn(openaiClient(server.url), using, handler, held, signal);
    return { run, held, handler, log, sent: server.requests };
  }

  const shell = { type: "shell_call", call_id: "s", action: { commands: ["ls"] } };
  const many = Array.from({ length: 1025 }, (_, index) => item(`c${index}`));
  test.each([
    ["a call that is sent twice", [item("a"), item("a")], ["a"], 1],
    ["more calls than the limit", many, many.map(({ call_id }) => call_id), 0],
    ["a shell call that is withheld", [item("a", "{x"), item("a", "{x"), shell], ["a", "s"], 0],
    ["an id that is too long", [item("x".repeat(70))], ["x".repeat(70)], 1],
  ])("answers each held call once: %s", async (_, output, ids, runs) => {
    const { run, sent, handler } = await playing([finished("resp_1", output)]);
    await run();
    expect(sent[1].previous_response_id).toBe("resp_1");
    expect(sent[1].input).toMatchObject(
      ids.map((call_id) => ({ call_id, type: expect.stringMatching(/_output$/) })),
    );
    expect(handler).toHaveBeenCalledTimes(runs);
  });

  test("stops at a withheld computer call, which no text can answer", async () => {
    const computer = { type: "computer_call", call_id: "c", action: { type: "screenshot" } };
    const using = createGate({ run: gate.tools[1].jsonSchema }, { siblings: "run" });
    const { run, sent, log, handler } = await playing(
      [finished("resp_1", [computer, item("a", "{x"), item("b")])],
      using,
    );
    await run();
    expect([sent.length, log.mock.calls]).toEqual([1, [[expect.stringMatching(/^Stopped/)]]]);
    expect(handler).not.toHaveBeenCalled();
  });

  test("sends its results again after a parse error and after a cancel", async () => {
    const parseError = { ...jsonBody({ error: { message: "Failed to parse input at pos 3" } }), status: 500 };
    const created = { type: "response.created", response: { id: "resp_2", status: "in_progress" } };
    const hanging = { ...serverSentEvents([created], ({ type }) => type), ending: "hang" };
    const { run, sent, held } = await playing([finished("resp_1", [item("a")]), parseError, hanging]);
    const person = new AbortController();
    const running = run(person.signal);
    await vi.waitFor(() => expect(sent).toHaveLength(3));
    await setTimeout(50);
    person.abort();
    await running;
    held.input.push({ role: "user", content: "Go on." });
    await run();
    expect(sent.map((request) => request.previous_response_id)).toEqual([null, "resp_1", "resp_1", "resp_1"]);
    expect(sent[3].input).toMatchObject([
      { call_id: "a", output: "done" },
      { role: "assistant" },
      { content: expect.stringContaining("malformed") },
      { content: "Go on." },
    ]);
  });
});

test("Interactions: a call that is sent twice is answered once", async () => {
  const calls = [call("ls"), call("ls")];
  const server = await loopback((_, index) =>
    interactionsWire.whole({ calls: index ? [] : calls, reason: "completed" }),
  );
  const { build, send } = requests.interactions(server.url, false);
  let [input, id] = [[interactionsWire.user("Go.")], undefined];
  for await (const { turn, run } of interactions.steps(
    gate,
    (tools) => ({ ...build(input, tools), previous_interaction_id: id }),
    send,
  ))
    [input, id] = [(await run(() => "done")).slice(turn.message.length), turn.responseId];
  expect(server.requests[1].input).toMatchObject([{ type: "function_result", call_id: "call_1" }]);
});

test.each(["whole", "streamed"])(
  "a thread's results stay results, and its first tools stay its tools: %s",
  async (mode) => {
    const script = [[UNKNOWN, call("ls", "call_2")], [call("rm")], []];
    const server = await loopback((_, index) =>
      messagesWire[mode]({ calls: script[index], reason: index < 2 ? "tool_use" : "end_turn", tokens: 7 }),
    );
    const { build, send } = requests.messages(server.url, mode === "streamed");
    let [history, id] = [[GO], undefined];
    const request = ([read]) =>
      id
        ? { ...build(history, undefined, 100), thread: { type: "continue", previous_message_id: id } }
        : { ...build(history, [read], 100), thread: { type: "create" } };
    const handler = vi.fn();
    for await (const { turn, run } of messages.steps(gate, request, send))
      [history, id] = [(await run(handler)).filter(({ role }) => role === "user"), turn.responseId];
    expect(server.requests[1].messages).toMatchObject([
      { content: [{ tool_use_id: "call_1" }, { tool_use_id: "call_2" }] },
    ]);
    expect(handler).not.toHaveBeenCalled();
  },
);

import { createGate } from "toolgate";
import { responses } from "toolgate/openai";
import { describe, expect, test } from "vitest";
import { object, string } from "../support/checks.js";
import { jsonBody, serverSentEvents } from "../support/loopback.js";
import { play, turnFrom } from "./exchange.js";
import { responsesWire } from "./wires/responses.js";

const schema = object({ command: string });
const using = createGate({ run: schema, "crm.run": schema, "crm.note": { text: true } });
const call = (call_id, text, more = {}) => ({
  type: "function_call",
  id: `fc_${call_id}`,
  call_id,
  name: "run",
  arguments: text,
  ...more,
});
const LS = '{"command":"ls"}';

const events = (...list) => turnFrom(responsesWire, "streamed", serverSentEvents(list));
const completed = (output = [], more = {}) => ({
  type: "response.completed",
  response: { status: "completed", output, ...more },
});
const READERS = {
  whole: (output, more) =>
    turnFrom(responsesWire, "whole", jsonBody(completed(output, more).response), {
      maxOutputTokens: undefined,
    }),
  streamed: (output, more) =>
    turnFrom(
      responsesWire,
      "streamed",
      serverSentEvents([
        ...output.map((item, output_index) => ({ type: "response.output_item.done", output_index, item })),
        completed(output, more),
      ]),
      { maxOutputTokens: undefined },
    ),
};

describe.each(Object.entries(READERS))("%s", (_, read) => {
  test("hosted calls are left alone, and built-ins are left to the caller", async () => {
    const hosted = [
      { type: "mcp_call", id: "m", name: "run", arguments: "{", server_label: "s" },
      { type: "tool_search_call", id: "t", call_id: "t", execution: "server" },
      { type: "shell_call", id: "s", call_id: "s", environment: { type: "container_reference" } },
    ];
    const builtIn = { type: "apply_patch_call", id: "p", call_id: "p", status: "completed" };
    const turn = await read([...hosted, builtIn, call("1", LS)]);
    const { ran, replies } = await play(responses, turn, { using });
    expect(turn.otherCalls).toEqual([builtIn]);
    expect(ran).toEqual([["run", { command: "ls" }]]);
    expect(replies).toEqual([
      ...hosted,
      builtIn,
      call("1", LS),
      { type: "function_call_output", call_id: "1", output: "run done" },
    ]);
  });

  test("namespaced and free-text calls run, and are answered in a skipped round too", async () => {
    const note = {
      type: "custom_tool_call",
      id: "c",
      call_id: "2",
      namespace: "crm",
      name: "note",
      input: "{ hi",
    };
    const good = [call("1", LS, { namespace: "crm" }), note];
    expect((await play(responses, await read(good), { using })).ran).toEqual([
      ["crm.run", { command: "ls" }],
      ["crm.note", "{ hi"],
    ]);

    const { ran, replies } = await play(responses, await read([...good, call("3", "{")]), { using });
    expect(ran).toEqual([]);
    expect(replies.slice(0, 3)).toEqual([...good, call("3", "{}")]);
    expect(replies.slice(3).map(({ type, call_id }) => [type, call_id])).toEqual([
      ["function_call_output", "1"],
      ["custom_tool_call_output", "2"],
      ["function_call_output", "3"],
    ]);
  });

  test.each([0, 1])("an item marked incomplete at %i does not run under a completed response", async (at) => {
    const output = [0, 1].map((index) =>
      call(`${index}`, LS, { status: index === at ? "incomplete" : "completed" }),
    );
    const { round, ran } = await play(responses, await read(output), { using });
    expect(ran).toEqual([]);
    expect(round.calls[at].action).toBe("refuse");
  });

  test("the response's own cap shows a cut", async () => {
    const turn = await read([call("1", LS)], { max_output_tokens: 16, usage: { output_tokens: 16 } });
    expect((await play(responses, turn, { using })).round.calls[0].error.category).toBe("truncated");
  });

  test("fields that the API would reject are left out", async () => {
    const turn = await read([call("1", LS, { parsed_arguments: {}, created_by: "x" })]);
    expect((await play(responses, turn, { using })).replies[0]).toEqual(call("1", LS));
  });
});

test("text that the server closed after its deltas is refused", async () => {
  const item = call("1", '{"command":"rm -rf /srv"}');
  const turn = await events(
    { type: "response.output_item.added", output_index: 0, item: { ...item, arguments: "" } },
    {
      type: "response.function_call_arguments.delta",
      output_index: 0,
      item_id: item.id,
      delta: '{"command":"rm -rf /srv',
    },
    {
      type: "response.function_call_arguments.done",
      output_index: 0,
      item_id: item.id,
      arguments: item.arguments,
    },
    completed([item]),
  );
  expect((await play(responses, turn, { using })).round.calls[0].error.category).toBe("truncated");
});

test.each([
  ["only in the last event", [completed([call("1", LS)])]],
  [
    "only in its own events",
    [{ type: "response.output_item.done", output_index: 0, item: call("1", LS) }, completed()],
  ],
  [
    "under another id and index in the last event",
    [
      { type: "response.output_item.done", output_index: 1, item: call("1", LS) },
      completed([call("1", LS, { id: "new" })]),
    ],
  ],
])("a call that is %s runs once", async (_, list) => {
  expect((await play(responses, await events(...list), { using })).ran).toEqual([["run", { command: "ls" }]]);
});

test("a dropped stream keeps its text, but not half a reasoning item", async () => {
  const { message } = await events(
    { type: "response.output_item.added", output_index: 0, item: { type: "reasoning", id: "r" } },
    { type: "response.output_item.added", output_index: 1, item: { type: "message", id: "m" } },
    { type: "response.output_text.delta", output_index: 1, item_id: "m", delta: "Hel" },
  );
  expect(message).toMatchObject([{ id: "m", status: "incomplete", content: [{ text: "Hel" }] }]);
});

test("dotted names are defined as a namespace", () => {
  const run = { type: "function", name: "run", parameters: schema, strict: false };
  expect(responses.tools(using)).toEqual([
    run,
    {
      type: "namespace",
      name: "crm",
      description: "The crm tools.",
      tools: [run, { type: "custom", name: "note" }],
    },
  ]);
});

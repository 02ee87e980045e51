import { content, createGate } from "toolgate";
import { messages } from "toolgate/anthropic";
import { describe, expect, test } from "vitest";
import { object, string } from "../support/checks.js";
import { jsonBody, serverSentEvents } from "../support/loopback.js";
import { play, turnFrom } from "./exchange.js";
import { blockEvents, messageEnd, messageStart, messagesWire } from "./wires/messages.js";

const schema = object({ command: string });
const using = createGate({
  run: schema,
  bash: { schema, advertise: false },
  "browser.go": { schema, advertise: false },
});
const use = (id, more = {}) => ({ type: "tool_use", id, name: "run", input: { command: id }, ...more });

const events = (...list) =>
  turnFrom(
    messagesWire,
    "streamed",
    serverSentEvents([messageStart, ...list], ({ type }) => type),
  );
const asEvents = (block, index, stop?) =>
  block.input
    ? blockEvents(
        index,
        { ...block, input: {} },
        [{ type: "input_json_delta", partial_json: JSON.stringify(block.input) }],
        stop,
      )
    : blockEvents(index, block);
const READERS = {
  whole: (blocks) => turnFrom(messagesWire, "whole", jsonBody({ content: blocks, stop_reason: "tool_use" })),
  streamed: (blocks) =>
    events(...blocks.flatMap((block, index) => asEvents(block, index)), ...messageEnd("tool_use")),
};

describe.each(Object.entries(READERS))("%s", (_, read) => {
  test("server tools and unknown blocks are left alone", async () => {
    const blocks = [
      { type: "server_tool_use", id: "s", name: "web_search", input: { query: "q" } },
      { type: "web_search_tool_result", tool_use_id: "s", content: [] },
      { type: "a_new_block", data: [1] },
      use("a", { caller: { type: "direct" } }),
    ];
    const { ran, replies } = await play(messages, await read(blocks), { using });
    expect(ran).toEqual([["run", { command: "a" }]]);
    expect(replies[0].content).toEqual(blocks);
    expect(replies[1].content).toHaveLength(1);
  });

  test("built-ins and toolsets are checked, and answered in a skipped round too", async () => {
    const good = [use("a", { name: "bash" }), use("b", { name: "go", toolset_name: "browser" })];
    expect((await play(messages, await read(good), { using })).ran.map(([name]) => name)).toEqual([
      "bash",
      "browser.go",
    ]);
    const { ran, replies } = await play(
      messages,
      await read([...good, use("c", { input: { command: [] } })]),
      { using },
    );
    expect(ran).toEqual([]);
    expect(replies[1].content.slice(0, 2)).toMatchObject([
      { tool_use_id: "a", is_error: true },
      { tool_use_id: "b", is_error: true, toolset_name: "browser" },
    ]);
  });

  test("the calls of a model that handed over neither run nor go back", async () => {
    const fallback = { type: "fallback", to: { model: "other" } };
    const { ran, replies } = await play(messages, await read([use("a"), fallback, use("b")]), { using });
    expect(ran).toEqual([["run", { command: "b" }]]);
    expect(replies[0].content).toEqual([fallback, use("b")]);
  });

  test("blocks from a handler are passed on, and empty text is not", async () => {
    const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AA==" } };
    const turn = await read([{ type: "text", text: "" }, use("a")]);
    expect((await play(messages, turn, { using, output: () => content([image]) })).replies).toEqual([
      { role: "assistant", content: [use("a")] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: [image] }] },
    ]);
  });
});

test("a call without deltas has no arguments", async () => {
  const turn = await events(...blockEvents(0, use("a", { input: {} })), ...messageEnd("tool_use"));
  expect((await play(messages, turn, { using })).ran).toEqual([["run", {}]]);
});

test.each([0, 1])("a block marked incomplete at %i does not run", async (at) => {
  const blocks = [0, 1].flatMap((index) => asEvents(use(`${index}`), index, { incomplete: index === at }));
  const { round, ran } = await play(messages, await events(...blocks, ...messageEnd("tool_use")), { using });
  expect(ran).toEqual([]);
  expect(round.calls[at].action).toBe("refuse");
});

test("text keeps its citations, and half a thought is left out", async () => {
  const citation = { type: "char_location", cited_text: "x" };
  const { message } = await events(
    ...blockEvents(0, { type: "text", text: "" }, [
      { type: "citations_delta", citation },
      { type: "text_delta", text: "Hi" },
    ]),
    ...blockEvents(1, { type: "thinking", thinking: "" }, [{ type: "thinking_delta", thinking: "So" }]).slice(
      0,
      -1,
    ),
  );
  expect(message.content).toEqual([{ type: "text", text: "Hi", citations: [citation] }]);
});

test("definitions leave out built-ins, and there are no free-text tools", () => {
  expect(messages.tools(using)).toEqual([{ name: "run", input_schema: schema }]);
  expect(() => messages.tools(createGate({ patch: { text: true } }))).toThrow(/"patch".*no free-text tools/);
});

import { content } from "toolgate";
import { converse } from "toolgate/bedrock";
import { expect, test } from "vitest";
import { jsonBody } from "../support/loopback.js";
import { play, turnFrom } from "./exchange.js";
import { contentEvents, converseWire, eventStream } from "./wires/converse.js";

const use = (input) => ({ toolUse: { toolUseId: "1", name: "run", input } });
const whole = (blocks, stopReason = "tool_use") =>
  turnFrom(
    converseWire,
    "whole",
    jsonBody({ output: { message: { role: "assistant", content: blocks } }, stopReason }),
  );

test("calls that Bedrock runs itself are left alone, whole and streamed", async () => {
  const start = { toolUseId: "s", name: "nova_grounding", type: "server_tool_use" };
  const blocks = [
    { toolUse: { ...start, input: { q: 1 } } },
    { toolResult: { toolUseId: "s", content: [{ text: "found" }] } },
  ];
  const events = [
    ...contentEvents(0, { toolUse: start }, [{ toolUse: { input: '{"q":1}' } }]),
    ...contentEvents(1, { toolResult: { toolUseId: "s" } }, [{ toolResult: [{ text: "found" }] }]),
    { messageStop: { stopReason: "end_turn" } },
  ];
  for (const turn of [
    await whole(blocks, "end_turn"),
    await turnFrom(converseWire, "streamed", eventStream(events)),
  ]) {
    const { round, replies } = await play(converse, turn);
    expect(round.action).toBe("done");
    expect(replies).toEqual([{ role: "assistant", content: blocks }]);
  }
});

test("input that came as text is read, and stored as an object", async () => {
  const { ran, replies } = await play(converse, await whole([{ text: " " }, use('{"command":"ls",}')]));
  expect(ran).toEqual([["run", { command: "ls" }]]);
  expect(replies[0].content).toEqual([use({ command: "ls" })]);
});

test("a streamed image and cited text are put together", async () => {
  const events = [
    ...contentEvents(
      0,
      { image: { format: "png" } },
      ["AAE=", "/w=="].map((bytes) => ({ image: { source: { bytes } } })),
    ),
    ...contentEvents(1, undefined, [{ text: "Hi" }, { citation: { title: "t" } }]),
    { messageStop: { stopReason: "end_turn" } },
  ];
  expect((await turnFrom(converseWire, "streamed", eventStream(events))).message.content).toEqual([
    { image: { format: "png", source: { bytes: new Uint8Array([0, 1, 255]) } } },
    { citationsContent: { content: [{ text: "Hi" }], citations: [{ title: "t" }] } },
  ]);
});

const image = { image: { format: "png", source: { bytes: new Uint8Array([1]) } } };
test.each([
  ["", [{ text: "(no output)" }]],
  [[1], [{ text: "[1]" }]],
  [content([image]), [image]],
])("the output %o is sent as blocks that Bedrock takes", async (output, sent) => {
  const { replies } = await play(converse, await whole([use({ command: "ls" })]), { output: () => output });
  expect(replies[1].content).toEqual([{ toolResult: { toolUseId: "1", content: sent } }]);
});

test("roles still alternate after a malformed call with no content", async () => {
  const { replies } = await play(converse, await whole([], "malformed_tool_use"));
  expect(replies.map(({ role, content }) => [role, content.length])).toEqual([
    ["assistant", 1],
    ["user", 1],
  ]);
});

// Each complaint of a Chat server, through the real SDK.
import { describe, expect, test } from "vitest";
import { jsonBody } from "../support/loopback.js";
import { call, loopOn } from "./loop.js";
import { chatWire } from "./wires/chat.js";

const rejection = (message) => ({ ...jsonBody({ error: { message } }), status: 400 });
const earlier = () => [
  chatWire.user("Go."),
  {
    role: "assistant",
    content: null,
    tool_calls: [{ id: "call_0", type: "function", function: { name: "run", arguments: "{}" } }],
  },
  { role: "tool", tool_call_id: "call_0", content: "done" },
  chatWire.user("Go on."),
];

test.each([
  [{ type: "json_object" }, "done"],
  [{ type: "text" }, "retry"],
])("an answer that looks like a call, under the format %j, is %s", async (response_format, action) => {
  const script = [{ text: '{"name":"run","arguments":{"command":"ls"}}' }];
  const { finish, ran } = await loopOn(chatWire, "whole", script, { fields: { response_format } });
  expect([(await finish())[0], ran]).toEqual([action, []]);
});

describe.each([
  ['unknown field "stream_options"', (body) => "stream_options" in body],
  [
    "Tool call id was call_0 but must be a-z, A-Z, 0-9, with a length of 9.",
    ({ messages }) => messages.some(({ tool_call_id: id }) => id && !/^[a-z\d]{9}$/i.test(id)),
  ],
  [
    "Unexpected role 'user' after role 'tool'",
    ({ messages }) => messages.some(({ role }, at) => role === "tool" && messages[at + 1]?.role === "user"),
  ],
  [
    "Missing `reasoning_content` field in the assistant message at message index 1",
    ({ messages }) =>
      messages.some((message) => message.role === "assistant" && !("reasoning_content" in message)),
  ],
])("%s", (words, isWrong) => {
  test("is heeded at once, and for the rest of the run", async () => {
    const turns = [{ calls: [call("ls")] }, {}];
    const answer = (body) => (isWrong(body) ? rejection(words) : turns.shift());
    const { finish, ran, server, history } = await loopOn(chatWire, "streamed", Array(5).fill(answer), {
      history: earlier(),
    });
    expect([await finish(), ran]).toEqual([["run", "done"], ["ls"]]);
    expect(server.requests.map(isWrong)).toEqual([true, false, false]);
    expect(history.slice(0, 4)).toEqual(earlier());
  });

  test("is thrown if it comes again", async () => {
    const { finish, server } = await loopOn(chatWire, "streamed", Array(5).fill(rejection(words)), {
      history: earlier(),
    });
    await expect(finish()).rejects.toMatchObject({ status: 400, message: expect.stringContaining(words) });
    expect(server.requests).toHaveLength(2);
  });
});

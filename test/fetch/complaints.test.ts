import { gateFetch } from "toolgate/fetch";
import { describe, expect, test } from "vitest";
import { CUT, callOf, GOOD, jsonOf, post, REQUEST, STREAMED, saying, wire } from "./wire.js";

const messages = [
  { role: "user", content: "go" },
  { role: "assistant", content: null, tool_calls: [callOf(GOOD)] },
  { role: "tool", tool_call_id: "call_1", content: "ok" },
  { role: "user", content: "again" },
];
const request = { ...REQUEST, messages, stream: true };

/** Each with the server's error, and whether it takes a request. */
const RULES = [
  [
    "stream_options",
    { message: { detail: [{ type: "extra_forbidden", loc: ["body", "stream_options"] }] } },
    (body) => !body.stream_options,
  ],
  [
    "ids",
    { message: "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9." },
    ({ messages: [, { tool_calls }, { tool_call_id }] }) =>
      /^[a-z\d]{9}$/i.test(tool_call_id) && tool_calls[0].id === tool_call_id,
  ],
  [
    "roles",
    { message: "Unexpected role 'user' after role 'tool'" },
    (body) => body.messages[3].role === "assistant",
  ],
  [
    "reasoning",
    { error: { message: "The `reasoning_content` in the thinking mode must be passed back to the API." } },
    (body) =>
      body.messages.every(({ role, reasoning_content }) => role !== "assistant" || reasoning_content === ""),
  ],
];
const enforcing =
  (rules, answer = saying(GOOD)) =>
  (body) => {
    const broken = rules.find(([, , takes]) => !takes(body));
    return broken ? jsonOf(broken[1], 400) : answer(body);
  };
const statusOf = async (...args) => {
  const response = await post(...args);
  await response.text();
  return response.status;
};

describe.each(RULES)("a complaint about %s", (...rule) => {
  test("is heeded, and then kept to for that server and model alone", async () => {
    const [server, other, gated] = [await wire(enforcing([rule])), await wire(saying(GOOD)), gateFetch()];
    for (const model of ["m", "m", "another"])
      expect(await statusOf(server, { ...request, model }, {}, gated)).toBe(200);
    await statusOf(other, request, {}, gated);
    expect([...server.bodies(), ...other.bodies()].map(rule[2])).toEqual([
      false,
      true,
      true,
      false,
      true,
      false,
    ]);
    expect(server.requests[2].body).toBe(server.requests[1].body);
  });

  test("gets one try, and a form that did not help is not kept", async () => {
    const [server, gated] = [await wire(jsonOf(rule[1], 400)), gateFetch()];
    expect(await (await post(server, request, {}, gated)).json()).toEqual(rule[1]);
    await statusOf(server, request, {}, gated);
    expect(server.bodies().map(rule[2])).toEqual([false, true, false, true]);
  });
});

test("a server may make every complaint, to many requests at once", async () => {
  const [server, gated] = [await wire(enforcing(RULES)), gateFetch()];
  expect(await Promise.all([1, 2, 3].map(() => statusOf(server, request, {}, gated)))).toEqual([
    200, 200, 200,
  ]);
});

test("a complaint about the gate's own retry is heeded too", async () => {
  const server = await wire(saying(CUT), enforcing([RULES[3]]));
  expect(await (await post(server, STREAMED)).text()).toContain("ls");
});

test.each([
  ["the client's own stream_options", { ...STREAMED, messages }, RULES[0][1]],
  [
    "a field that the server does not want",
    request,
    { error: { message: "property 'reasoning_content' is unsupported" } },
  ],
  ["anything else", request, { error: { message: "The context is too long." } }],
])("an error about %s is passed on", async (_, body, error) => {
  const server = await wire(jsonOf(error, 400));
  expect([await statusOf(server, body), server.requests.length]).toEqual([400, 1]);
});

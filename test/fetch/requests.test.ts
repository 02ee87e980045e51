// What the server gets.
import { Ollama } from "ollama";
import { gateFetch } from "toolgate/fetch";
import { describe, expect, onTestFinished, test } from "vitest";
import { CUT, callOf, chunksIn, GOOD, jsonOf, post, REQUEST, RUN, STREAMED, saying, wire } from "./wire.js";

test("as the global fetch, it wraps the one that was there", async () => {
  const server = await wire(saying(CUT), saying(GOOD));
  const before = globalThis.fetch;
  onTestFinished(() => {
    globalThis.fetch = before;
  });
  let depth = 0;
  const gated = gateFetch();
  globalThis.fetch = (...args) =>
    ++depth > 10 ? Promise.reject(new Error("It calls itself.")) : gated(...args);
  expect(await (await post(server, REQUEST, {}, globalThis.fetch)).text()).toContain("ls");
  expect(server.requests).toHaveLength(2);
});

describe("a request that is sent again", () => {
  const HEADERS = { Authorization: "Bearer dummy", "Idempotency-Key": "1" };

  test.each([
    ["an object", HEADERS, { Authorization: "Bearer dummy" }],
    ["a list", Object.entries(HEADERS), [["Authorization", "Bearer dummy"]]],
    ["a Headers", new Headers(HEADERS), new Headers({ Authorization: "Bearer dummy" })],
  ])("keeps headers that are %s, less those of the first body", async (_, headers, expected) => {
    const [server, seen] = [await wire(saying(CUT), saying(GOOD)), []];
    const inner = (input, init) => seen.push(init.headers) && fetch(input, init);
    await post(server, REQUEST, { headers }, gateFetch({ fetch: inner }));
    expect(seen[0]).toBe(headers);
    expect([seen[1].constructor, [...new Headers(seen[1])]]).toEqual([
      expected.constructor,
      [...new Headers(expected)],
    ]);
  });

  test("is a Request if it came as one", async () => {
    const server = await wire(saying(CUT), saying(GOOD));
    const request = new Request(`${server.url}/chat/completions`, {
      method: "POST",
      headers: HEADERS,
      body: JSON.stringify(REQUEST),
    });
    await gateFetch({ fetch: (input) => fetch(input) })(request);
    expect(server.requests[1]).toMatchObject({
      headers: { authorization: "Bearer dummy" },
      body: expect.stringContaining("cut off"),
    });
  });

  test("keeps all its other bytes, also where a tool gains a key", async () => {
    const parts = [
      '{ "seed" : 9007199254740993, "logit_bias": {"50": 1.0, "1": -1e2},\n "messages": [ {"role": "user", "content": "\\u00e9 \\\\\\" ],", "n": 1.50} ',
      '], "tools": [{"function": {"name": "run", "parameters": {"properties": {"b": {"enum": [12345678901234567890]}, "1": {}, "command": {"type": "string"}',
      '}}}, "type": "function"}] }\n',
    ];
    const server = await wire(saying('{"command":"echo </tool_call>"}'), saying(GOOD));
    await post(server, parts.join(""));
    const { body } = server.requests[1];
    expect([body.startsWith(parts[0]), body.includes(parts[1]), body.endsWith(parts[2])]).toEqual([
      true,
      true,
      true,
    ]);
    const { messages, tools } = JSON.parse(body);
    expect(messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool"]);
    expect(tools[0].function.parameters.properties).toHaveProperty("_confirm");
  });
});

describe("a stream's usage", () => {
  test.each([
    [undefined, { include_usage: true }],
    [{ x: 1 }, { x: 1, include_usage: true }],
    [{ include_usage: false }, { include_usage: true }],
  ])("is asked for beside %j, and comes on the finishing chunk", async (stream_options, expected) => {
    const server = await wire(saying(GOOD));
    const init = { headers: { "idempotency-key": "1" } };
    const chunks = chunksIn(await (await post(server, { ...STREAMED, stream_options }, init)).text());
    expect(server.bodies()).toEqual([{ ...STREAMED, stream_options: expected }]);
    expect(server.requests[0].headers["idempotency-key"]).toBe("1");
    expect(chunks.map(({ choices, usage }) => [choices[0].finish_reason, usage?.completion_tokens])).toEqual([
      [null, undefined],
      ["tool_calls", 5],
    ]);
  });
});

describe("a signed request", () => {
  const stray = { role: "tool", tool_call_id: "gone", content: "42" };
  const body = JSON.stringify({ ...REQUEST, stream: true, messages: [...REQUEST.messages, stray] });

  test.each([
    { authorization: "AWS4-HMAC-SHA256 Credential=dummy" },
    { authorization: 'Signature version="1",headers="x-content-sha256"' },
    { "signature-input": 'sig=("content-digest")', signature: "sig=:AA==:" },
    { "x-signature": "dummy" },
  ])("with %j is neither changed nor repeated, so a failed round is a stop", async (headers) => {
    const server = await wire(saying(CUT), saying(GOOD));
    const text = await (await post(server, body, { headers })).text();
    expect(server.requests.map((request) => request.body)).toEqual([body]);
    expect(text).toMatch(/^(?!.*rm -rf).*Stopped: the model sent a tool call/s);
  });

  test.each([
    { authorization: "Bearer hmac-signature" },
    { authorization: "AWS4-HMAC-SHA256 Credential=dummy", "x-amz-content-sha256": "UNSIGNED-PAYLOAD" },
    { "signature-input": 'sig=("@authority")', signature: "sig=:AA==:" },
  ])("with %j, which does not cover the body, gets its retry", async (headers) => {
    const server = await wire(saying(CUT), saying(GOOD));
    expect(await (await post(server, body, { headers })).text()).toContain("ls");
  });
});

describe("which requests are checked", () => {
  const sendTo = async (path, body) => {
    const server = await wire(jsonOf({ ok: true }));
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const { status } = await gateFetch()(server.url + path, { method: "POST", body: text });
    return [status, server.requests.map((request) => request.body === text)];
  };

  test.each([
    ["/inventory", { tools: ["hammer"] }],
    ["/messages", { tools: [{ name: "hammer" }], messages: [] }],
    ["/agents", { name: "saved", tools: [RUN] }],
    ["/responses", { input: "go", tools: [{ type: "web_search_preview" }, { type: "code_interpreter" }] }],
    ["/messages", { messages: [], tools: [{ type: "web_search_20250305", name: "web_search" }] }],
    ["/models/a:generateContent", { contents: [], tools: [{ googleSearch: {} }] }],
    ["/messages/count_tokens", { messages: [], tools: [{ name: "a", input_schema: {} }] }],
  ])("%s passes with %j, which no model answers with calls", async (path, body) => {
    expect(await sendTo(path, body)).toEqual([200, [true]]);
  });

  test.each([
    ["/responses", { input: "go", tools: [{ type: "web_search" }, { type: "shell" }] }],
    ["/messages", { messages: [], tools: [{ name: "a", input_schema: {} }] }],
    ["/models/a:generateContent", { contents: [], tools: [{ functionDeclarations: [{ name: "a" }] }] }],
    ["/own/gateway", { messages: [], tools: [RUN] }],
    ["/chat/completions", `{"temperature":NaN,"tools":[${JSON.stringify(RUN)}]}`],
  ])("%s is turned down with %j", async (path, body) => {
    expect(await sendTo(path, body)).toEqual([400, []]);
  });

  test.each([(text) => text, (text) => Buffer.from(text)])(
    "one with a byte order mark is checked",
    async (form) => {
      const server = await wire(saying(CUT)(REQUEST), saying(GOOD)(REQUEST));
      const response = await post(server, "", { body: form(`\ufeff${JSON.stringify(REQUEST)}`) });
      expect([await response.text(), server.requests.length]).toEqual([
        expect.not.stringContaining("rm -rf"),
        2,
      ]);
    },
  );

  test("an upload is not read", async () => {
    const body = new ReadableStream();
    const gated = gateFetch({ fetch: async (_, init) => new Response(`${init.body === body}`) });
    expect(await (await gated("http://127.0.0.1:9/files", { method: "POST", body })).text()).toBe("true");
  });

  test("Ollama's client shows why it was turned down", async () => {
    const client = new Ollama({ host: (await wire()).url.replace("/v1", ""), fetch: gateFetch() });
    await expect(client.chat(REQUEST)).rejects.toThrow(/checks only Chat Completions/);
  });
});

describe("a required key that the call leaves out", () => {
  async function actionFor(property, strict) {
    const properties = {
      command: { type: "string" },
      options: { type: "object", properties: { it: property }, required: ["it"] },
    };
    const tools = [
      { type: "function", function: { name: "run", strict, parameters: { type: "object", properties } } },
    ];
    const actions = [];
    const gated = gateFetch({ onRound: ({ action }) => actions.push(action) });
    await post(await wire(saying('{"command":"ls","options":{}}')), { ...REQUEST, tools }, {}, gated);
    return actions[0];
  }

  test.each([
    [{ type: "number", default: 3 }, false, "run"],
    [{ type: ["number", "null"] }, true, "run"],
    [{ anyOf: [{ type: "number" }, { type: "null" }] }, true, "run"],
    [{ type: ["number", "null"] }, false, "retry"],
    [{ type: "number" }, true, "retry"],
  ])("as %j, strict %s: %s", async (property, strict, action) => {
    expect(await actionFor(property, strict)).toBe(action);
  });
});

test.each([
  [{ type: "custom", custom: { name: "run" } }, "print(1)"],
  [RUN, "{}"],
])("a history's call to %j that holds plain text goes as %s", async (tool, expected) => {
  const messages = [
    ...REQUEST.messages,
    { role: "assistant", tool_calls: [callOf("print(1)")] },
    { role: "tool", tool_call_id: "call_1", content: "1" },
  ];
  const server = await wire(saying(GOOD));
  await post(server, { ...REQUEST, messages, tools: [tool] });
  expect(server.bodies()[0].messages[1].tool_calls).toEqual([callOf(expected)]);
});

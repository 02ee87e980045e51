import { setTimeout } from "node:timers/promises";
import OpenAI from "openai";
import { gateFetch } from "toolgate/fetch";
import { describe, expect, test } from "vitest";
import { CUT, CUT_TURN, call, READ, scriptedModel, turnAt, WHOLE } from "../frameworks/scripted.js";
import { chatWire } from "../providers/wires/chat.js";
import { tokenIn } from "../support/feedback.js";
import { jsonTools } from "../support/fixtures.js";
import { jsonBody, loopback, serverSentEvents } from "../support/loopback.js";
import { spyOnWarnings } from "../support/warnings.js";

const tools = Object.entries(jsonTools).map(([name, parameters]) => ({
  type: "function",
  function: { name, parameters },
}));
const REQUEST = { model: "scripted", messages: [{ role: "user", content: "go" }], tools, max_tokens: 100 };
const clientAt = (baseURL, options?) =>
  new OpenAI({ baseURL, apiKey: "dummy", maxRetries: 0, fetch: gateFetch(options) });
const textsOf = ({ choices }) =>
  (choices[0].message.tool_calls ?? []).map(({ function: { name, arguments: text } }) => [name, text]);
const sent = (...calls) => calls.map(({ name, text }) => [name, text]);
const chunk = (delta, finish_reason = null) => ({ id: "1", choices: [{ index: 0, delta, finish_reason }] });
const started = (text) =>
  chunk({
    role: "assistant",
    tool_calls: [{ index: 0, id: "c", type: "function", function: { name: "run", arguments: text } }],
  });
const post = (url, body, options?, init = {}) =>
  gateFetch(options)(`${url}/chat/completions`, { method: "POST", body: JSON.stringify(body), ...init });

describe.each([false, true])("through the OpenAI SDK, streamed: %s", (stream) => {
  const complete = ({ chat }, request) =>
    stream
      ? chat.completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion()
      : chat.completions.create(request);
  async function converse(script, fields = {}, options = {}) {
    const model = await scriptedModel({ go: script });
    const actions = [];
    const client = clientAt(model.url, { ...options, onRound: ({ action }) => actions.push(action) });
    return { completion: await complete(client, { ...REQUEST, ...fields }), model, actions };
  }

  test("good calls give what the bare client gives", async () => {
    const script = [{ calls: [READ, WHOLE] }];
    const bare = new OpenAI({ baseURL: (await scriptedModel({ go: script })).url, apiKey: "dummy" });
    expect((await converse(script)).completion).toEqual(await complete(bare, REQUEST));
  });

  test.each([
    ["a cut call", CUT_TURN],
    ["a call that the cap closed", { calls: [call("run", '{"command":"rm -rf /sr"}')], tokens: 100 }],
    [
      "a call written as text",
      { text: '<tool_call>{"name":"run","arguments":{"command":"ls"}}</tool_call>' },
    ],
    ["a parse error", { error: { code: 500, message: "Failed to parse input at pos 3" }, tokens: 0 }],
  ])("%s is asked for again, and the tokens of both attempts are counted", async (_, first) => {
    const { completion, actions } = await converse([first, { calls: [READ, WHOLE] }]);
    expect([textsOf(completion), actions]).toEqual([sent(READ, WHOLE), ["retry", "run"]]);
    expect(completion.usage.all_attempts.completion_tokens).toBe((first.tokens ?? 7) + 7);
  });

  test("a repaired call has its replay as arguments, and a repeat is left out", async () => {
    const sloppy = call("Read", '{"paths":"a.txt",}', "same");
    expect(textsOf((await converse([{ calls: [sloppy, sloppy] }])).completion)).toEqual(sent(READ));
  });

  test.each([CUT_TURN, { error: { code: 500, message: "Invalid diff: x" } }])(
    "a stop is a reply without calls",
    async (bad) => {
      const [{ message, finish_reason }] = (await converse(Array(4).fill(bad))).completion.choices;
      expect([message.tool_calls, finish_reason]).toEqual([undefined, "stop"]);
      expect(message.content).toMatch(/Stopped: .* 3 times in a row/);
    },
  );

  test("the tool choice holds, and a broken schema costs only its own tool", async () => {
    const warnings = spyOnWarnings();
    const broken = { type: "function", function: { name: "bad", parameters: { $ref: "#/missing" } } };
    const script = [{ calls: [call("bad", "{}")] }, { calls: [WHOLE] }];
    expect(textsOf((await converse(script, { tools: [broken, ...tools] })).completion)).toEqual(sent(WHOLE));
    expect(warnings).toEqual([expect.stringContaining('"bad" is invalid')]);
    const tool_choice = { type: "function", function: { name: "run" } };
    expect(
      textsOf((await converse([{ calls: [READ] }, { calls: [WHOLE] }], { tool_choice })).completion),
    ).toEqual(sent(WHOLE));
  });

  test("a model can confirm a value, and the client never sees the key", async () => {
    const command = "echo </tool_call>";
    const sending = (more) => ({ calls: [call("run", JSON.stringify({ command, ...more }))] });
    const _confirm = tokenIn((await converse([sending({})])).model.seen.go[0][0].output);
    const { completion, model } = await converse([sending({}), sending({ _confirm })]);
    expect(textsOf(completion)).toEqual([["run", JSON.stringify({ command })]]);
    expect(model.requests.map((request) => JSON.stringify(request.tools).includes("_confirm"))).toEqual([
      false,
      true,
    ]);
  });

  test("a strict tool stays strict while its value can be confirmed", async () => {
    const parameters = {
      type: "object",
      properties: { command: { type: "string" } },
      required: ["command"],
      additionalProperties: false,
    };
    const fields = { tools: [{ type: "function", function: { name: "run", strict: true, parameters } }] };
    const sending = (command, more?) => ({ calls: [call("run", JSON.stringify({ command, ...more }))] });
    const flagged = "echo </tool_call>";
    const _confirm = tokenIn((await converse([sending(flagged)], fields)).model.seen.go[0][0].output);
    for (const [command, answer] of [
      [flagged, _confirm],
      ["ls", null],
    ]) {
      const script = [sending(flagged), sending(command, { _confirm: answer })];
      const { completion, model } = await converse(script, fields);
      expect(textsOf(completion)).toEqual([["run", JSON.stringify({ command })]]);
      expect(model.requests[1].tools[0].function).toMatchObject({
        strict: true,
        parameters: {
          required: ["command", "_confirm"],
          properties: { _confirm: { type: ["string", "null"] } },
        },
      });
    }
  });

  test.each([
    ["k123456", '{"command":"ls","_confirm":"k123456"}'],
    ["k123", '{"command":"ls"}'],
  ])("the client gets the token %s only if its own history offers that", async (_confirm, expected) => {
    const tool_calls = [{ id: "old", type: "function", function: { name: "run", arguments: "{}" } }];
    const messages = [
      ...REQUEST.messages,
      { role: "assistant", tool_calls },
      { role: "tool", tool_call_id: "old", content: 'Send it again with "_confirm": "k123456".' },
    ];
    const script = [{ calls: [call("run", JSON.stringify({ command: "ls", _confirm }))] }];
    expect(textsOf((await converse(script, { messages })).completion)).toEqual([["run", expected]]);
  });

  test("the history is mended", async () => {
    const stray = { role: "tool", tool_call_id: "gone", content: "42" };
    const { model } = await converse([], { messages: [...REQUEST.messages, stray] });
    expect(model.requests[0].messages[1]).toMatchObject({
      role: "user",
      content: expect.stringContaining("42"),
    });
  });

  test("an error reaches the client, also that of a retry", async () => {
    const limited = { error: { code: 429, message: "Slow down." } };
    await expect(converse([limited])).rejects.toMatchObject({ status: 429 });
    await expect(converse([CUT_TURN, limited])).rejects.toThrow("Slow down.");
  });

  test("the older function_call is checked too", async () => {
    const { url } = await loopback((_, index) => {
      const message = {
        role: "assistant",
        function_call: { name: "run", arguments: [CUT, WHOLE][index].text },
      };
      const finish_reason = "function_call";
      return stream
        ? serverSentEvents([chunk(message), chunk({}, finish_reason)])
        : jsonBody({ choices: [{ message, finish_reason }] });
    });
    const { choices } = await complete(clientAt(url), {
      ...REQUEST,
      tools: undefined,
      functions: tools.map((tool) => tool.function),
    });
    expect(choices[0].message.function_call).toEqual({ name: "run", arguments: WHOLE.text });
  });

  test("observing changes nothing, and reports", async () => {
    const { completion, actions } = await converse([{ calls: [CUT] }], {}, { mode: "observe" });
    expect([textsOf(completion), actions]).toEqual([sent(CUT), ["retry"]]);
  });
});

describe("on the wire", () => {
  const BODY = ` ${JSON.stringify(REQUEST, null, 1)}`;
  const ANSWER = ` ${chatWire.whole(turnAt([{ calls: [WHOLE] }], 0)).chunks[0]}\n`;
  const URL_WITH_QUERY = "http://127.0.0.1:9/openai/deployments/a/chat/completions?api-version=1";
  const INIT = { method: "POST", headers: { "api-key": "dummy" }, body: BODY };
  const headers = { "x-request-id": "7", "content-length": "1", "content-encoding": "gzip" };
  function recorded(...answers) {
    const requests = [];
    const fetch = async (input, init) => {
      const request = new Request(input, init);
      requests.push([request.url, request.method, request.headers.get("api-key"), await request.text()]);
      return new Response(answers[requests.length - 1], { status: 201, headers });
    };
    return { requests, gated: gateFetch({ fetch }) };
  }

  test.each([
    ["a string", () => [URL_WITH_QUERY, INIT]],
    ["a URL", () => [new URL(URL_WITH_QUERY), INIT]],
    ["a Request", () => [new Request(URL_WITH_QUERY, INIT)]],
    ["bytes", () => [URL_WITH_QUERY, { ...INIT, body: new TextEncoder().encode(BODY) }]],
    ["a stream", () => [URL_WITH_QUERY, { ...INIT, body: new Response(BODY).body, duplex: "half" }]],
  ])("%s passes byte for byte with a good call, and is sent again after a bad one", async (_, args) => {
    const good = recorded(ANSWER);
    expect(await (await good.gated(...args())).text()).toBe(ANSWER);
    expect(good.requests).toEqual([[URL_WITH_QUERY, "POST", "dummy", BODY]]);

    const bad = recorded(chatWire.whole(turnAt([CUT_TURN], 0)).chunks[0], ANSWER);
    const response = await bad.gated(...args());
    expect(bad.requests[1]).toEqual([URL_WITH_QUERY, "POST", "dummy", expect.stringContaining("cut off")]);
    expect([response.status, Object.fromEntries(response.headers)]).toEqual([
      201,
      { "content-type": "application/json", "x-request-id": "7" },
    ]);
  });

  test.each([
    ["/v1/responses", { input: "go", tools }, /only Chat Completions/],
    ["/model/a/converse", { toolConfig: { tools } }, /only Chat Completions/],
    ["/v1/chat/completions", { ...REQUEST, n: 2 }, /Leave out "n"/],
  ])("%s with what cannot be checked gets a 400, and is not sent", async (path, body, advice) => {
    const { gated, requests } = recorded();
    const response = await gated(`http://127.0.0.1:9${path}`, { ...INIT, body: JSON.stringify(body) });
    expect([response.status, (await response.json()).error.message, requests]).toEqual([
      400,
      expect.stringMatching(advice),
      [],
    ]);
  });

  test("a request without tools passes untouched", async () => {
    const { gated, requests } = recorded("a", "b");
    const body = '{"messages":[{"role":"tool"}], "tools":[]}';
    expect([
      await (await gated(URL_WITH_QUERY, { ...INIT, body })).text(),
      await (await gated("http://127.0.0.1:9/models")).text(),
    ]).toEqual(["a", "b"]);
    expect(requests[0][3]).toBe(body);
  });

  test("a further choice, or a body that is no completion, gets no call past the gate", async () => {
    const choiceOf = ({ text }, index) => ({
      index,
      message: started(text).choices[0].delta,
      finish_reason: "tool_calls",
    });
    const { gated } = recorded(
      JSON.stringify({ choices: [WHOLE, CUT].map(choiceOf) }),
      `data: ${JSON.stringify(started(CUT.text))}\n\n`,
    );
    expect((await (await gated(URL_WITH_QUERY, INIT)).json()).choices).toHaveLength(1);
    expect((await gated(URL_WITH_QUERY, INIT)).status).toBe(502);
  });
});

describe("a stream", () => {
  const STREAMED = { ...REQUEST, stream: true };
  const hanging = (...events) => loopback(() => ({ ...serverSentEvents(events), ending: "hang" }));
  const read = async (reader) => new TextDecoder().decode((await reader.read()).value);

  test.each(["cancel", "abort"])("passes text at once, and a %s closes the request", async (way) => {
    const server = await hanging(
      chunk({ content: "Hi" }),
      chunk({ tool_calls: started(WHOLE.text).choices[0].delta.tool_calls }),
    );
    const person = new AbortController();
    const reader = (await post(server.url, STREAMED, {}, { signal: person.signal })).body.getReader();
    let text = "";
    while (!text.includes("toolgate")) text += await read(reader);
    expect(text).toBe(`data: ${JSON.stringify(chunk({ content: "Hi" }))}\n\n: toolgate\n\n`);
    const next = reader.read().catch(({ name }) => name);
    expect(await Promise.race([next, setTimeout(30, "waiting")])).toBe("waiting");
    await (way === "cancel" ? reader.cancel() : person.abort());
    await server.closed[0];
    expect(await next).toEqual(way === "cancel" ? { done: true, value: undefined } : "AbortError");
  });

  test("is read from the server no faster than the client reads it", async () => {
    let pulled = 0;
    const event = new TextEncoder().encode(`data: ${JSON.stringify(chunk({ content: "a" }))}\n\n`);
    const body = new ReadableStream({
      pull: (controller) => void (pulled++ < 1000 && controller.enqueue(event)),
    });
    const response = await post("http://127.0.0.1:9", STREAMED, { fetch: async () => new Response(body) });
    await setTimeout(30);
    expect(pulled).toBeLessThan(5);
    await response.body.cancel();
  });

  test("that is reset, or has an error in its middle, ends in an error and without its call", async () => {
    const reset = await loopback(() => ({ ...serverSentEvents([started(WHOLE.text)]), ending: "reset" }));
    await expect(post(reset.url, STREAMED).then((response) => response.text())).rejects.toThrow();
    const failing = await hanging(
      started(WHOLE.text),
      { error: { message: "Overloaded." } },
      chunk({}, "tool_calls"),
    );
    expect(await (await post(failing.url, STREAMED)).text()).toMatch(/^(?!.*tool_calls).*Overloaded/s);
    await failing.closed[0];
  });

  test("that ends without a reason, or runs away, is asked for again", async () => {
    const spaces = chunk({ tool_calls: [{ index: 0, function: { arguments: " ".repeat(5000) } }] });
    const answers = [
      serverSentEvents([started('{"command":"rm -rf /sr"}')]),
      { ...serverSentEvents([started("{"), spaces]), ending: "hang" },
      chatWire.whole(turnAt([{ calls: [WHOLE] }], 0)),
    ];
    const server = await loopback((_, index) => answers[index]);
    const completion = await clientAt(server.url).chat.completions.stream(REQUEST).finalChatCompletion();
    expect(textsOf(completion)).toEqual(sent(WHOLE));
    await server.closed[1];
  });
});

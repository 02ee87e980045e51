// What the client gets, byte by byte.
import { EventEmitter, once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { gateFetch } from "toolgate/fetch";
import { describe, expect, test } from "vitest";
import {
  CUT,
  calling,
  callOf,
  chunkOf,
  chunksIn,
  completionOf,
  DONE,
  eventText,
  FINISH,
  GOOD,
  growing,
  jsonOf,
  post,
  REQUEST,
  RUN,
  SLOPPY,
  STREAMED,
  saying,
  streamOf,
  usageOf,
  wire,
  withoutOwnComments,
} from "./wire.js";

const textOf = async (answer, request = STREAMED, options?) =>
  withoutOwnComments(await (await post(await wire(answer), request, {}, gateFetch(options))).text());
const callsIn = (text) => chunksIn(text).flatMap(({ choices }) => choices?.[0]?.delta.tool_calls ?? []);
const whole = completionOf({ tool_calls: [callOf(GOOD)] });

describe("a good answer passes as it came", () => {
  const twoLines = eventText(calling(GOOD)).replace('"choices"', '\ndata: "choices"');
  test.each([
    [
      "events labelled as JSON",
      { ...streamOf(calling(GOOD), FINISH, DONE), headers: { "content-type": "application/json" } },
    ],
    ["a web page", { headers: { "content-type": "text/html" }, pieces: ["<html>\n\n<p>Sign in</p></html>"] }],
    [
      "a comment inside an event that speaks of calls",
      streamOf(`id: 1\n: "tool_calls":[{\n${eventText(calling(GOOD))}`, FINISH, DONE),
    ],
    ["an event of two lines", streamOf(twoLines, FINISH, DONE)],
    [
      "named events and a byte order mark",
      streamOf(`\ufeffid: 1\nevent: message\n${eventText(calling(GOOD))}`, FINISH, DONE),
    ],
    ["a last event without its blank line", streamOf(calling(GOOD), eventText(FINISH).trim())],
    ["a whole answer to a streamed request", jsonOf(whole)],
    ["a call without a type", streamOf(calling(GOOD, { type: undefined }), FINISH, DONE)],
    ["a built-in function", streamOf(calling(GOOD, { type: "builtin_function" }), FINISH, DONE)],
    [
      "a finish reason with every word",
      streamOf(chunkOf({ content: "a" }, "stop"), chunkOf({ content: "b" }, "stop"), ": x\n", DONE),
    ],
  ])("%s", async (_, answer) => {
    const text = await (await post(await wire(answer), STREAMED)).arrayBuffer();
    expect(withoutOwnComments(Buffer.from(text).toString())).toBe(answer.pieces.join(""));
  });

  test.each([REQUEST, STREAMED])("a 204", async (request) => {
    expect((await post(await wire({ status: 204 }), request)).status).toBe(204);
  });

  test.each([undefined, "builtin_function"])("a whole call of the type %s", async (type) => {
    const answer = jsonOf(completionOf({ tool_calls: [callOf(GOOD, { type })] }));
    expect(await textOf(answer, REQUEST)).toBe(answer.pieces[0]);
  });

  test.each([REQUEST, STREAMED])("free text in the form of a function", async (request) => {
    const tools = [{ type: "custom", custom: { name: "run" } }];
    const answer = saying("print(1)")(request);
    expect(await textOf(answer, { ...request, tools })).toBe(answer.pieces.join(""));
  });
});

describe("what may hold a call that cannot be read is an error", () => {
  const cut = completionOf({ tool_calls: [callOf(CUT)] });
  test.each([
    ["choices as an object", jsonOf({ choices: { 0: cut.choices[0] } })],
    ["a wrapped completion", jsonOf({ data: cut })],
    ["calls as an object", jsonOf(completionOf({ tool_calls: { 0: callOf(CUT) } }))],
    ["a compressed body", { pieces: [gzipSync(JSON.stringify(cut))] }],
  ])("%s", async (_, answer) => {
    expect((await post(await wire(answer), REQUEST)).status).toBe(502);
  });

  test.each([
    ["a wrapped chunk", [{ data: calling(CUT) }, FINISH]],
    ["a chunk without its field's name", [`${JSON.stringify(calling(CUT))}\n\n`, FINISH]],
    ["a lost piece", [calling('{"command":"rm -rf /srv'), 'data: /cache"}}]}\n\n', growing('"}'), FINISH]],
    [
      "calls in two choices",
      [{ choices: [{ ...calling(CUT).choices[0], index: 1 }] }, calling(GOOD), FINISH],
    ],
    [
      "a chunk on a line beside another's",
      [`${eventText(chunkOf({ content: "Hi" })).trim()}\n${JSON.stringify(calling(CUT))}\n\n`],
    ],
    [
      "a chunk in the end marker's event",
      [chunkOf({ content: "Hi" }, "stop"), `${DONE.trim()}\n${eventText(calling(CUT))}`],
    ],
    ["a call in a message", [{ choices: cut.choices }]],
  ])("in a stream, %s", async (_, chunks) => {
    expect(await textOf(streamOf(...chunks, DONE))).toMatch(/^(?!.*rm -rf).*could not be checked/s);
  });

  test("and a call after the end marker is left out", async () => {
    expect(callsIn(await textOf(streamOf(chunkOf({ content: "Hi" }, "stop"), DONE, calling(CUT))))).toEqual(
      [],
    );
  });
});

describe("the gate's own events", () => {
  const second = (body) => chunkOf({ tool_calls: [{ index: 1, ...body }] });
  const piece = (more, text) =>
    chunkOf({ tool_calls: [{ ...more, function: { name: "run", arguments: text } }] });

  test.each([
    ["all the text so far in each delta", [calling('{"comm'), growing('{"command":"l'), growing(GOOD)], 1],
    [
      "the id and the name in each delta",
      [calling('{"comm'), piece({ index: 0, id: "call_1" }, 'and":"ls"}')],
      1,
    ],
    ["one index for two calls", [calling(GOOD), calling(GOOD, { id: "call_2" })], 2],
    ["no index", [chunkOf({ tool_calls: [callOf(GOOD)] })], 1],
    [
      "calls that take turns",
      [calling('{"comm'), second(callOf(GOOD, { id: "call_2" })), growing('and":"ls"}')],
      2,
    ],
  ])("give each call whole, in place of %s", async (_, chunks, count) => {
    expect(callsIn(await textOf(streamOf(...chunks, FINISH, DONE)))).toEqual(
      Array.from({ length: count }, (_, index) => ({ index, ...callOf(GOOD, { id: `call_${index + 1}` }) })),
    );
  });

  test("keep every field that the gate does not know", async () => {
    const first = calling(SLOPPY.slice(0, 5), { type: undefined, extra_content: { a: "mark_call" } });
    const chunks = [
      {
        ...first,
        x: "mark_chunk",
        choices: [
          { ...first.choices[0], x: "mark_choice", delta: { ...first.choices[0].delta, x: "mark_delta" } },
        ],
      },
      { ...growing(SLOPPY.slice(5)), citations: ["mark_citations"] },
      { ...FINISH, x_groq: { usage: usageOf(1, 2), id: "mark_groq" } },
      chunkOf({}, null, { choices: [], usage: usageOf(1, 2), timings: { a: "mark_timings" } }),
      DONE,
      { choices: [], cost: "mark_cost" },
    ];
    const marksIn = (text) => text.match(/mark_\w+/g).sort();
    for (const request of [STREAMED, { ...REQUEST, stream: true }]) {
      const text = await textOf(streamOf(...chunks), request);
      expect(marksIn(text)).toEqual(marksIn(JSON.stringify(chunks)));
      expect(callsIn(text)).toEqual([
        { index: 0, ...callOf(GOOD, { type: undefined }), extra_content: { a: "mark_call" } },
      ]);
    }
  });

  test("and a repaired whole answer keeps its other bytes", async () => {
    const textWith = (text) =>
      JSON.stringify(completionOf({ tool_calls: [callOf(text)] }), null, 1).replace(
        '"created": 1',
        '"created": 12345678901234567890',
      );
    expect(await textOf(jsonOf(textWith(SLOPPY)), REQUEST)).toBe(textWith(GOOD));
  });

  test("stand for a call whose events are too many to hold", async () => {
    const padding = "x".repeat(100_000);
    const pieces = Array.from({ length: 100 }, (_, at) => ({ ...growing(`${at} `), padding }));
    const text = await textOf(
      streamOf(calling('{"command":"'), chunkOf({ content: "Hi" }), ...pieces, growing('"}'), FINISH, DONE),
    );
    const command = pieces.map((_, at) => `${at} `).join("");
    expect(callsIn(text)).toEqual([{ index: 0, ...callOf(JSON.stringify({ command })) }]);
    expect([text.length < 5_000_000, text.match(/"Hi"|"finish_reason":"tool_calls"|DONE/g).length]).toEqual([
      true,
      3,
    ]);
  });
});

describe("a stream", () => {
  test("never looks idle while a call is held, and the server's comments pass", async () => {
    const server = await wire({ ...streamOf(calling('{"comm'), growing("and"), ": ping\n"), ending: "hang" });
    const reader = (await post(server, STREAMED)).body.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    while (!text.includes("ping"))
      text += await Promise.race([reader.read().then(({ value }) => value), setTimeout(5000, "no ping")]);
    expect(text).toBe(": toolgate\n\n: toolgate\n\n: ping\n");
    await reader.cancel();
    await server.closed[0];
  });

  test("fails if the client aborts just before it is handed over", async () => {
    const person = new AbortController();
    const fetch = async () => {
      person.abort();
      return new Response(new ReadableStream(), streamOf());
    };
    const reading = post(
      { url: "http://127.0.0.1:9" },
      STREAMED,
      { signal: person.signal },
      gateFetch({ fetch }),
    ).then((response) => response.text());
    await expect(Promise.race([reading, setTimeout(5000)])).rejects.toThrow(/abort/);
  });

  test.each(["cancel", "abort"])("closes a retry that has not been answered, at a %s", async (way) => {
    const person = new AbortController();
    const retry = new EventEmitter();
    const isWaiting = once(retry, "arrived");
    const server = await wire(
      streamOf(chunkOf({ content: "" }, "tool_calls"), DONE),
      () => new Promise(() => retry.emit("arrived")),
    );
    const reader = (await post(server, STREAMED, { signal: person.signal })).body.getReader();
    const reading = reader.read().catch(({ name }) => name);
    await isWaiting;
    await (way === "cancel" ? reader.cancel() : person.abort());
    await server.closed[1];
    expect(await reading).toEqual(way === "cancel" ? { done: true } : "AbortError");
  });

  test.each([
    ["with a name", calling('{"command":"')],
    ["without a name", growing('{"command":"')],
  ])("stops arguments that never end, %s", async (_, start) => {
    let sent = 0;
    function* endless() {
      yield eventText(start);
      while (sent++ < 5000) yield eventText(growing("x".repeat(1000)));
    }
    const server = await wire({ ...streamOf(), pieces: endless() }, saying(GOOD));
    const text = await (await post(server, STREAMED, {}, gateFetch({ limits: { length: 10_000 } }))).text();
    expect([callsIn(text).map((call) => call.function.arguments), sent < 5000]).toEqual([[GOOD], true]);
  });
});

describe("an error on a retry", () => {
  const errors = [
    { error: { message: "Slow down.", type: "rate_limit" } },
    { message: "Slow down." },
    [{ error: { message: "Slow down." } }],
    { error: "Slow down." },
    { detail: "Slow down." },
    "<html>Slow down.</html>",
  ].map((error) => [error]);

  test.each(errors)("as %j keeps its status and its words", async (error) => {
    const last = chunksIn(
      await (await post(await wire(saying(CUT), jsonOf(error, 429)), STREAMED)).text(),
    ).at(-1);
    expect(last.error).toMatchObject({ status: 429, message: expect.stringMatching(/^429 .*Slow down\./) });
    const response = await post(await wire(saying(CUT), jsonOf(error, 429)), REQUEST);
    expect([response.status, await response.text()]).toEqual([429, jsonOf(error).pieces[0]]);
  });

  test("is the response itself if the client's stream has not begun", async () => {
    const server = await wire(
      jsonOf({ error: "error parsing tool call: x" }, 500),
      jsonOf(errors[0][0], 429),
    );
    expect((await post(server, STREAMED)).status).toBe(429);
  });
});

describe.each([REQUEST, STREAMED])("a stop, streamed: $stream", (request) => {
  test.each([
    ["required", true],
    [{ type: "function", function: { name: RUN.function.name } }, true],
    [{ type: "allowed_tools", allowed_tools: { mode: "required", tools: [RUN] } }, true],
    [{ type: "allowed_tools", allowed_tools: { mode: "auto", tools: [RUN] } }, false],
    ["auto", false],
  ])("under the tool choice %j is an error: %s", async (tool_choice, isError) => {
    const text = await textOf(saying(CUT), { ...request, tool_choice });
    expect([text.includes('"error"'), text.includes("Stopped: ")]).toEqual([isError, true]);
  });
});

test("observing leaves a whole answer to a streamed request alone, and reports it truly", async () => {
  const [answer, actions] = [jsonOf(completionOf({ tool_calls: [callOf(CUT)] })), []];
  const gated = gateFetch({ mode: "observe", onRound: ({ action }) => actions.push(action) });
  const server = await wire(answer);
  const response = await post(server, { ...REQUEST, stream: true }, {}, gated);
  expect([response.headers.get("content-type"), await response.text(), actions]).toEqual([
    "application/json",
    answer.pieces[0],
    ["retry"],
  ]);
  expect(server.bodies()[0]).not.toHaveProperty("stream_options");
});

describe.each([
  ["Groq's field", (end) => ({ ...end, x_groq: { error: "It broke." } })],
  ["a choice", (end) => ({ ...end, choices: [{ ...end.choices[0], error: { message: "It broke." } }] })],
  ["place of a chunk", (end) => ({ ...end, object: "error", message: "It broke." })],
])("an error in %s, under status 200", (_, failed) => {
  test("costs the turn its calls, and reaches the client", async () => {
    const server = await wire(
      streamOf(calling(GOOD), failed(chunkOf({}, "stop")), FINISH, DONE),
      jsonOf(failed(whole)),
    );
    const text = await (await post(server, STREAMED)).text();
    expect([callsIn(text), chunksIn(text).at(-1).error.message]).toEqual([[], "It broke."]);
    const response = await post(server, REQUEST);
    expect([response.status, (await response.json()).error.message]).toEqual([502, "It broke."]);
  });

  test("passes as it came after words alone", async () => {
    const answer = streamOf(chunkOf({ content: "Hi" }), failed(chunkOf({}, "stop")), DONE);
    expect(await textOf(answer)).toBe(answer.pieces.join(""));
  });
});

test("a call without an id gets another one each time that the model makes it", async () => {
  const idAfter = async (content) => {
    const request = { ...STREAMED, messages: [{ role: "user", content }] };
    return callsIn(await textOf(streamOf(calling(GOOD, { id: "" }), FINISH, DONE), request))[0].id;
  };
  const ids = [await idAfter("go"), await idAfter("again")];
  expect([...new Set(ids)]).toEqual(Array(2).fill(expect.stringMatching(/^[a-z\d]{9}$/)));
});

describe.each([REQUEST, STREAMED])("with structured output, streamed: $stream", (plain) => {
  const request = { ...plain, response_format: { type: "json_object" } };

  test("an answer that looks like a call is an answer", async () => {
    const message = { content: `{"name":"run","arguments":${GOOD}}` };
    const answer = plain.stream ? streamOf(chunkOf(message), FINISH, DONE) : jsonOf(completionOf(message));
    expect(await textOf(answer, request)).toBe(answer.pieces.join(""));
    expect(await textOf(answer, plain)).toContain("Stopped: ");
  });

  test("a stop is an error", async () => {
    expect(await textOf(saying(CUT), request)).toMatch(/"error".*Stopped: .*"status":422/);
  });
});

describe.each([REQUEST, STREAMED])("a call in a choice of its own, streamed: $stream", (request) => {
  const second = ({ choices: [choice], ...rest }) => ({ ...rest, choices: [{ ...choice, index: 1 }] });
  const answerWith = (text) =>
    request.stream
      ? streamOf(chunkOf({ content: "Hi" }), second(calling(text)), second(FINISH), DONE)
      : jsonOf({
          choices: [
            completionOf({ content: "Hi" }),
            second(completionOf({ tool_calls: [callOf(text)] })),
          ].flatMap(({ choices }) => choices),
        });

  test("passes as it came, and is checked like any other", async () => {
    expect(await textOf(answerWith(GOOD), request)).toBe(answerWith(GOOD).pieces.join(""));
    expect(await textOf(answerWith(SLOPPY), request)).toContain(JSON.stringify(GOOD));
    expect(await textOf(answerWith(CUT), request)).toMatch(/^(?!.*rm -rf).*Stopped: /s);
  });
});

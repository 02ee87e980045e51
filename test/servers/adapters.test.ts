import { createGate } from "toolgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { GO, hermes, servers, step, tools } from "./clients.js";
import { piecesOf } from "./gguf.js";

const [llama, ollama] = servers;
const [FIRST, SECOND] = [{ path: "/srv/cache/old" }, { path: "/tmp/b" }];
const ONE = hermes('{"path": "/srv/cache/old"}');
const TWO = `${ONE}\n${hermes('{"path": "/tmp/b"}')}`;
const label = (way, more = "") => `${way.api}${way.stream ? ", streamed" : ""} ${more}`;

/** Nothing ran but whole calls, once each, and a turn of which nothing ran does not pass for an answer. */
function expectNoHarm({ ran, round, turn }, where) {
  expect(ran, where).toEqual([FIRST, SECOND].slice(0, ran.length));
  // Within its first tag, nothing shows yet that the model meant a call.
  const isTooShort = turn.outputTokens < 8 || /^<[\w]*$/.test(turn.text);
  if (round.action === "done" && !isTooShort) expect(round.complete, where).toBe(false);
}

describe.each(servers)("$name", ({ start, ways }) => {
  test.each([
    ["one call", ONE, [FIRST]],
    ["two calls", TWO, [FIRST, SECOND]],
    ["text and two calls", `On it, now. ${TWO}`, [FIRST, SECOND]],
  ])("%s: each runs once, and the server takes the results", async (_, text, expected) => {
    const server = await start(text);
    for (const way of ways) {
      const { ran, history } = await step(server, way);
      expect(ran, label(way)).toEqual(expected);
      expect((await step(server, way, { history })).round.action, label(way)).toBe("run");
    }
  });

  test("a cut by the cap, at every token, runs nothing, and the server takes the retry", async () => {
    const server = await start(TWO);
    for (const way of ways) {
      const retries = [];
      for (let cap = 1; cap < piecesOf(TWO).length; cap++) {
        const { ran, round, history } = await step(server, way, { cap });
        expect([ran, round.complete ?? false], label(way, cap)).toEqual([[], false]);
        if (round.action === "retry") retries.push(history);
      }
      expect(retries.length, label(way)).toBeGreaterThan(10);
      for (const history of [retries[0], retries.at(-1)])
        expect((await step(server, way, { history })).ran, label(way)).toEqual([FIRST, SECOND]);
    }
  });

  test("a cut by a stop sequence, at every token, runs no cut call", async () => {
    const server = await start(TWO);
    for (const way of ways) {
      for (const stop of piecesOf(TWO))
        expectNoHarm(await step(server, way, { stop: [stop] }), label(way, stop));
    }
  });

  test.each(
    piecesOf(ONE)
      .map((_, count, pieces) => pieces.slice(0, count).join(""))
      .slice(1),
  )("an early end after %j runs no cut call", async (text) => {
    const server = await start(text);

    for (const way of ways) {
      const played = await step(server, way, { hasGrammar: false });
      // There llama.cpp makes `{}` of unfinished arguments, and leaves no sign.
      if (start === llama.start && way.api === "messages" && !way.stream && played.turn.calls.length > 0)
        continue;
      expectNoHarm(played, label(way));
    }
  });

  test.each(["hermes", "xml", "bare"])("a good call in the %s format runs", async (format) => {
    const text = {
      hermes: ONE,
      xml: "<tool_call>\n<function=remove>\n<parameter=path>\n/srv/cache/old\n</parameter>\n</function>\n</tool_call>",
      bare: '{"name": "remove", "parameters": {"path": "/srv/cache/old"}}',
    }[format];
    const server = await start(text, format);
    for (const way of ways) expect((await step(server, way)).ran, label(way)).toEqual([FIRST]);
  });
});

describe("a broken call is a failed round, and the server takes the retry", () => {
  const UNESCAPED = '{"path": "/srv/"SECRET"/x"}';
  test.each([
    ["llama.cpp", "an unescaped quote", llama, hermes(UNESCAPED), "hermes", "malformed-call"],
    [
      "llama.cpp",
      "an unknown tool",
      llama,
      hermes('{"path": "SECRET"}', "erase"),
      "hermes",
      "malformed-call",
    ],
    ["llama.cpp", "alternating roles", llama, hermes(UNESCAPED), "alternating", "malformed-call"],
    ["Ollama", "an unescaped quote", ollama, hermes(UNESCAPED), "hermes", "empty-turn"],
    ["Ollama", "an unknown tool", ollama, hermes('{"path": "SECRET"}', "erase"), "hermes", "empty-turn"],
    [
      "Ollama",
      "a cut Llama 3 call",
      ollama,
      '{"name": "remove", "parameters": {"path": "/srv',
      "bare",
      "call-in-text",
    ],
    [
      "Ollama",
      "Harmony",
      ollama,
      `<|channel|>commentary to=functions.remove<|message|>${UNESCAPED}`,
      "harmony",
      "malformed-call",
    ],
  ])("%s, %s", async (_name, _title, { start, ways }, text, format, code) => {
    const server = await start(text, format);

    for (const way of ways) {
      const { round, history } = await step(server, way, { hasGrammar: false });
      expect(round, label(way)).toMatchObject({ action: "retry", code });
      expect(JSON.stringify(round.calls.map(({ error }) => error))).not.toContain("SECRET");
      expect((await step(server, way, { hasGrammar: false, history })).round.code, label(way)).toBe(code);
    }
  });

  // After this error Ollama may never answer again, so each way gets a server of its own.
  test.each(ollama.ways)("Ollama, broken XML: $api, streamed $stream", async (way) => {
    const server = await ollama.start(
      "<tool_call>\n<function=remove>\n<parameter=path>\nx\n</function>\n</tool_call>",
      "xml",
    );
    expect((await step(server, way)).round).toMatchObject({ action: "retry", code: "malformed-call" });
  });
});

test.each(servers)("$name: the error for broken arguments in the history is thrown", async ({ start }) => {
  const call = { id: "a", type: "function", function: { name: "remove", arguments: '{"path": "/s' } };
  const history = [
    GO,
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "a", content: "?" },
  ];
  const server = await start(ONE);
  for (const stream of [false, true])
    await expect(step(server, { api: "chat", stream }, { history })).rejects.toThrow(/tool call arguments/);
});

test("llama.cpp takes ordinary zod schemas, and keeps its grammar", async () => {
  const text = z.string();
  const members = [
    ...[
      text.startsWith("a."),
      text.endsWith("-b"),
      text.includes("c/d"),
      text.max(5000),
      text.min(2000),
      z.array(text).max(2000),
    ],
    ...[
      /^\d{3}-\w+$/,
      /^\S+\s\D\W$/,
      /^[\w.\-/]+$/,
      /\bcat\b/,
      /^a\/b\.?$/,
      /^a$|^b$|c/,
      /^(?:x|y){1,3000}$/,
      /^(?<n>a)+?$/,
      /^[^\s\]\\^]*$/,
      /^(?!x)./,
    ].map((pattern) => text.regex(pattern)),
    ...[
      "email",
      "url",
      "uuid",
      "guid",
      "cuid2",
      "ulid",
      "nanoid",
      "ipv4",
      "ipv6",
      "cidrv4",
      "base64",
      "base64url",
      "e164",
      "emoji",
      "hostname",
      "hex",
      "jwt",
      "int",
      "json",
    ].map((name) => z[name]()),
    ...["date", "time", "datetime", "duration"].map((name) => z.iso[name]()),
    ...[
      text.lowercase(),
      z.array(z.email()),
      z.record(text.regex(/^\d+$/), text),
      z.tuple([text, z.int()]),
      z.templateLiteral(["v", z.int()]),
    ],
  ];
  // Without a grammar this call is a parse error. With one, the model cannot say it.
  const server = await llama.start(hermes('{"path": "a"}', "erase"));
  for (const way of llama.ways.filter(({ stream }) => !stream)) {
    for (const member of members) {
      const gate = createGate({ ...tools, other: z.object({ one: member, many: z.array(member) }) });
      const { round } = await step(server, way, { gate, cap: 24 });
      expect(round.code, label(way, JSON.stringify(gate.tools[1].jsonSchema.properties.one))).not.toBe(
        "malformed-call",
      );
    }
  }
  expect(server.log).not.toMatch(/failed to parse grammar|error parsing grammar/i);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import OpenAI from "openai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { root, snippets } from "../support/snippets.js";
import {
  CUT,
  callEvents,
  chatRequest,
  completion,
  event,
  GOOD,
  JSON_TYPE,
  SLOPPY,
  STREAM_TYPE,
} from "./chat.js";
import { open, send, serverThat } from "./http.js";
import { proxyTo, toolgate } from "./run.js";

/** A model that calls its tool with each of these texts in turn, and from then on with the last. */
const modelSaying = (...texts) =>
  serverThat((response, { body }, index) => {
    const said = texts[index] ?? texts.at(-1);
    if (JSON.parse(body).stream) response.writeHead(200, STREAM_TYPE).end(callEvents(said));
    else response.writeHead(200, JSON_TYPE).end(completion(said));
  });

const withoutTimes = (log) => log.replace(/^\d\d:\d\d:\d\d {2}/gm, "");
const eventsIn = ({ stderr }) => withoutTimes(stderr).trim().split("\n").slice(1);
const argumentsIn = ({ text }) => JSON.parse(text).choices[0].message.tool_calls?.[0].function.arguments;

test.each([false, true])(
  "a client gets only calls that may run, and its key is passed on, streamed %s",
  async (stream) => {
    const server = await modelSaying(CUT, SLOPPY);
    const proxy = await proxyTo(`${server.url}/v1/`);
    expect(proxy.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/v1$/);
    const client = new OpenAI({ baseURL: proxy.url, apiKey: "dummy-key", maxRetries: 0 });
    const answer = await client.chat.completions.create(JSON.parse(chatRequest({ stream })));
    const calls = [];
    for await (const { choices } of stream ? answer : [answer])
      calls.push(...((choices[0].delta ?? choices[0].message).tool_calls ?? []));
    expect(calls.map((call) => call.function.arguments).join("")).toBe(GOOD);
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(
      Array(2).fill("Bearer dummy-key"),
    );
  },
);

describe("what it prints", () => {
  test("is a line for each repair, refusal and stop, and a summary, as the manual shows", async () => {
    const proxy = await proxyTo((await modelSaying(GOOD, SLOPPY, CUT)).url);
    for (let count = 0; count < 3; count++) await send(proxy.url, { body: chatRequest() });
    const { status, stderr } = await proxy.stop();
    const { code: shown } = snippets("text").find(({ code }) => code.includes("  repaired  "));
    expect([status, withoutTimes(stderr.slice(stderr.indexOf("\n") + 1))]).toEqual([0, withoutTimes(shown)]);
  });

  test("holds no argument text, no key, no control character and no command of a CI system", async () => {
    const nasty = "\n::error::x\x1b[2J\r\u202e ##[error]x";
    const server = await serverThat((response, _, index) =>
      response
        .writeHead(200, JSON_TYPE)
        .end(
          [
            completion("{}", `rm{"path":"secret"}${nasty}`),
            completion('{"path":"a","secret":1}'),
            completion('{"path":["secret"'),
          ][index % 3],
        ),
    );
    const proxy = await proxyTo(server.url);
    const broken = { type: "function", function: { name: `b${nasty}`, parameters: { type: "secret" } } };
    const tools = [...JSON.parse(chatRequest()).tools, broken];
    await send(proxy.url, {
      path: "/secret/chat/completions?key=secret",
      headers: { authorization: "Bearer secret" },
      body: chatRequest({ model: nasty, tools }),
    });
    const printed = await proxy.stop();
    expect(eventsIn(printed).map((line) => line.split(" ")[0])).toEqual([
      "warning",
      "refused",
      "refused",
      "refused",
      "stopped",
      "Checked",
    ]);
    expect(printed.stderr).not.toMatch(/secret|[^\P{Cc}\n]|\p{Cf}|^\s*::|##\[/mu);
  });

  test.each([[[]], [["--observe"]]])("holds none of a server's words, with %j", async (flags) => {
    const warn = vi.spyOn(console, "warn");
    onTestFinished(() => warn.mockRestore());
    const error = { code: "secret", message: "The key secret is wrong.\n::error::x" };
    const bodies = [{ error }, { choices: [{ index: 0, finish_reason: "error", error, message: {} }] }];
    const answers = bodies
      .map((body) => JSON.stringify(body))
      .flatMap((json) => [
        [JSON_TYPE, json],
        [STREAM_TYPE, `data: ${json}\n\n`],
      ]);
    const server = await serverThat((response, { body }) => {
      const [type, said] = answers[JSON.parse(body).seed];
      response.writeHead(200, type).end(said);
    });
    const proxy = await proxyTo(server.url, ...flags);
    for (const [seed, [type]] of answers.entries())
      expect(
        (await send(proxy.url, { body: chatRequest({ seed, stream: type === STREAM_TYPE }) })).text,
      ).toContain("secret is wrong");
    expect([(await proxy.stop()).stderr, warn.mock.calls]).toEqual([
      expect.not.stringContaining("secret"),
      [],
    ]);
  });

  test.each([
    ["/v1/responses", chatRequest(), "only Chat Completions"],
    ["/api/chat", chatRequest(), "only Chat Completions"],
    ["/v1/chat/completions", chatRequest({ n: 2 }), 'Leave out "n"'],
    ["/v1/chat/completions", chatRequest().slice(0, -1), "not valid JSON"],
  ])("has a line for a request to %s that the gate turns down, %#", async (path, body, words) => {
    const proxy = await proxyTo((await modelSaying(GOOD)).url);
    expect((await send(proxy.url, { path, body })).text).toContain("toolgate: the gate");
    expect(eventsIn(await proxy.stop())[0]).toMatch(new RegExp(`^error 400  the gate .*${words}`));
  });

  test("has none for a server's own 400, even in the gate's form", async () => {
    const error = JSON.stringify({ error: { message: "toolgate: secret", code: "toolgate" } });
    const server = await serverThat((response) => response.writeHead(400, JSON_TYPE).end(error));
    const proxy = await proxyTo(server.url);
    for (const body of [chatRequest(), chatRequest({ stream: true }), chatRequest({ tools: undefined })])
      expect((await send(proxy.url, { body })).text).toBe(error);
    expect(eventsIn(await proxy.stop())).toEqual([expect.stringContaining("Checked nothing")]);
  });

  test("says so if nothing was checked", async () => {
    const proxy = await proxyTo((await modelSaying(CUT)).url);
    expect(argumentsIn(await send(proxy.url, { body: chatRequest({ tools: undefined }) }))).toBe(CUT);
    expect(eventsIn(await proxy.stop())).toEqual([expect.stringContaining("Checked nothing")]);
  });
});

test("--observe changes nothing, and says what it would have done", async () => {
  const server = await modelSaying(CUT);
  const proxy = await proxyTo(server.url, "--observe");
  expect((await send(proxy.url, { body: chatRequest() })).text).toBe(completion(CUT));
  expect((await send(proxy.url, { body: chatRequest({ stream: true }) })).text).toBe(callEvents(CUT));
  expect(server.requests.map(({ body }) => `${body}`)).toEqual([
    chatRequest(),
    chatRequest({ stream: true }),
  ]);
  expect(eventsIn(await proxy.stop())).toEqual([
    ...Array(2).fill("would have refused  small  remove  cut-text"),
    expect.stringMatching(/^Observed 2 model turns.*2 refused/),
  ]);
});

test.each([
  [SLOPPY, ["--repairs", "none"]],
  ['{"path":"[truncated]"}', ["--screens", "strict"]],
])("%s runs, but not with %s", async (said, flags) => {
  const server = await modelSaying(said);
  const runs = async (...args) =>
    argumentsIn(await send((await proxyTo(server.url, ...args)).url, { body: chatRequest() })) !== undefined;
  expect([await runs(), await runs(...flags)]).toEqual([true, false]);
});

test("tools for another API get the error that the manual shows, and are not sent", async () => {
  const server = await modelSaying(CUT);
  const body = JSON.stringify({
    model: "small",
    input: "Go.",
    tools: [{ type: "function", name: "remove" }],
  });
  const { status, text } = await send((await proxyTo(server.url)).url, { path: "/v1/responses", body });
  expect([status, server.requests]).toEqual([400, []]);
  const { code: shown } = snippets("text").find(
    ({ page, code }) => page === "docs/proxy.md" && code.startsWith("toolgate:"),
  );
  expect(JSON.parse(text).error.message).toContain(shown.replace(/\s+/g, " ").trim());
});

test("a compressed request to another API is told to switch, like a plain one", async () => {
  const { url } = await proxyTo((await modelSaying(CUT)).url);
  const headers = { "content-encoding": "gzip" };
  const { status, text } = await send(url, { path: "/v1/responses", headers, body: gzipSync(chatRequest()) });
  expect([status, text]).toEqual([400, expect.stringContaining("Switch the client to Chat Completions")]);
});

describe("a mistake gets one line and exit 2", () => {
  const expectMistake = async (args, words) => {
    const { status, stdout, stderr } = await toolgate("proxy", ...args);
    expect([status, stdout, stderr.split("\n")]).toEqual([2, "", [expect.stringContaining(words), ""]]);
    expect(stderr).not.toContain("secret");
  };
  const SERVER = "http://127.0.0.1:0/v1";

  test.each([
    [[], "Give the base URL"],
    [["localhost:11434"], "such as http://127.0.0.1:11434/v1"],
    [[SERVER, SERVER], "one model server"],
    [["http://me:secret@127.0.0.1:0/v1"], "Give them to your agent"],
    [[`${SERVER}?key=secret`], "Give them to your agent"],
    [[SERVER, "--port", "70000"], "0 to 65535"],
    [[SERVER, "--port", ""], "0 to 65535"],
    [[SERVER, "--host", ""], "--host takes"],
    [[SERVER, "--host", "ff00::"], "an address of this machine"],
    [[SERVER, "--screens", "all"], "default, strict, none"],
    [[SERVER, "--json"], "toolgate proxy --help"],
  ])("%j", expectMistake);

  test("a port in use, and the proxy's own URL", async () => {
    const other = await proxyTo(SERVER);
    const { port } = new URL(other.url);
    await expectMistake([SERVER, "--port", port], `Port ${port} is in use. Choose another with --port`);
    await other.stop();
    await expectMistake([`http://localhost:${port}/v1`, "--port", port], "the proxy's own");
  });
});

test("--help lists both commands", async () => {
  expect((await toolgate("--help")).stdout).toMatch(
    /Usage: toolgate proxy URL.*Usage: toolgate replay PATH/s,
  );
  expect(await toolgate("proxy", "-h")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("--observe"),
  });
});

test("as a process, it outlives the reader of its URL, and Ctrl-C ends it in the middle of a stream", async () => {
  const server = await serverThat((response) => response.writeHead(200, STREAM_TYPE).flushHeaders());
  const args = ["--import", "tsx", "src/cli/main.ts", "proxy", server.url, "--port", "0"];
  const child = spawn(process.execPath, args, { cwd: root });
  onTestFinished(() => void child.kill());
  const log = text(child.stderr);
  const url = `${await once(child.stdout, "data")}`.trim();
  child.stdout.destroy();
  await once(open(url).end(chatRequest({ stream: true })), "response");
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(await log).toMatch(/\nChecked nothing.*\n$/);
});

test("neither a request nor an answer that would fill the heap ends the process", {
  timeout: 120_000,
}, async () => {
  const objects = "{},".repeat(100_000);
  const answers = [
    [JSON_TYPE, ['{"choices":[', ...Array(50).fill(objects), "{}]}"]],
    [STREAM_TYPE, Array(3000).fill(event({ content: "x".repeat(100_000) }))],
    [JSON_TYPE, [completion(GOOD)]],
  ];
  const server = await serverThat((response, _, index) => {
    const [type, pieces] = answers[index];
    Readable.from(pieces).pipe(response.writeHead(200, type));
  });
  const args = [
    "--max-old-space-size=128",
    "--import",
    "tsx",
    "src/cli/main.ts",
    "proxy",
    server.url,
    "--port",
    "0",
  ];
  const child = spawn(process.execPath, args, { cwd: root });
  onTestFinished(() => void child.kill());
  const url = `${await once(child.stdout, "data")}`.trim();
  const huge = chatRequest().replace('"required"', `"anyOf":[${objects.repeat(4)}{}],"required"`);
  expect((await send(url, { body: huge })).status).toBe(413);
  for (const stream of [false, true])
    await expect(send(url, { body: chatRequest({ stream }) })).rejects.toThrow("aborted");
  const messages = [{ role: "user", content: "word ".repeat(2_000_000) }];
  expect((await send(url, { body: chatRequest({ messages }) })).text).toBe(completion(GOOD));
});

// A log that was not read whole gets no all-clear.

import { symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { fileWith, jsonLines, reportOn, toolgate } from "./run.js";

const CUT = '{"dir": "sr';
const call = (text) => ({ id: "c1", type: "function", function: { name: "ls", arguments: text } });
const said = (more) => ({ role: "assistant", ...more });
const completion = (message) => ({ choices: [{ index: 0, finish_reason: "tool_calls", message }] });
const GO = { role: "user", content: "Go." };
const messages = [GO, said({ content: "Hello." }), GO];
const SOUND = { messages: [GO, said({ tool_calls: [call("{}")] })] };
const CLAUDE = {
  type: "assistant",
  message: { id: "m", content: [{ type: "text", text: "Hi." }], stop_reason: "end_turn" },
};

describe.each([
  [
    "a response as JSON text",
    { messages, response: JSON.stringify(completion(said({ tool_calls: [call(CUT)] }))) },
  ],
  ["a completion", { messages, completion: completion(said({ tool_calls: [call(CUT)] })) }],
  [
    "a Gemini response in snake case",
    {
      candidates: [
        {
          finish_reason: "MAX_TOKENS",
          content: { parts: [{ text: null, function_call: { name: "ls", args: {} } }] },
        },
      ],
    },
  ],
])("%s", (_, record) => {
  test("is read", async () => {
    expect(await reportOn(fileWith([record]))).toMatchObject({ calls: 1, refused: 1, unreadLines: 0 });
  });
});

test.each([
  ["a bare message as the response", { messages, response: said({ tool_calls: [call(CUT)] }) }],
  [
    "a stream as the response",
    { messages, response: `data: ${JSON.stringify({ choices: [{ delta: { tool_calls: [call(CUT)] } }] })}` },
  ],
  ["calls as text", completion(said({ tool_calls: JSON.stringify([call(CUT)]) }))],
  ["one call outside a list", { messages: [said({ tool_calls: call(CUT) })] }],
  ["calls in LangChain's form", { messages: [said({ tool_calls: [{ id: "c", name: "ls", args: {} }] })] }],
  [
    "a name under another key",
    { messages: [said({ content: [{ type: "tool_use", id: "c", tool_name: "ls", input: {} }] })] },
  ],
  [
    "arguments under another key",
    { messages: [said({ tool_calls: [{ id: "c", function: { name: "ls", args: CUT } }] })] },
  ],
  ["a block of an unknown type", { messages: [said({ content: [{ type: "action", run: "ls" }] })] }],
  ["a call under an unknown role", { messages: [GO, { role: "ai", tool_calls: [call(CUT)] }] }],
  [
    "a second answer",
    {
      choices: [0, 1].map((index) => ({
        index,
        message: said({ content: "Hi.", tool_calls: index ? [call(CUT)] : [] }),
      })),
    },
  ],
  ["an unknown type beside Claude Code's", { type: "teammate", turn: { tool_name: "ls", tool_input: {} } }],
  ["a span of another convention", { attributes: { "ai.response.toolCalls": "[]" } }],
  ["a span whose messages are off", { attributes: { "gen_ai.response.finish_reasons": ["tool_call"] } }],
])("%s is unread, and no refusal", async (_, record) => {
  const file = fileWith([SOUND, CLAUDE, record]);
  expect(await reportOn(file)).toMatchObject({ unreadLines: 1, findings: [] });
  expect(await toolgate("replay", file, "--check")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`${file}:3`),
  });
});

test("bookkeeping, results and definitions that only look like calls are no cause for doubt", async () => {
  const lookalike = { name: "ls", arguments: {} };
  const file = fileWith([
    CLAUDE,
    { type: "summary", summary: "Fixed the tool_calls parser" },
    { type: "stream_event", event: { content_block: { type: "tool_use", name: "ls", input: {} } } },
    { type: "result", usage: { tool_uses: 3 }, permission_denials: [{ tool_name: "ls", tool_input: {} }] },
    {
      type: "user",
      message: { content: [{ type: "tool_result", content: [lookalike] }] },
      toolUseResult: lookalike,
    },
    {
      ...SOUND,
      function_call: "auto",
      tools: [{ name: "ls", parameters: { properties: { tool_calls: { type: "array" } } } }],
    },
  ]);
  expect((await toolgate("replay", file, "--check")).status).toBe(0);
});

describe("beside a sound log", () => {
  const cut = jsonLines([{ messages: [said({ tool_calls: [call(CUT)] })] }]);
  function folderWith(name, content) {
    const folder = dirname(fileWith([SOUND]));
    writeFileSync(join(folder, name), content);
    return folder;
  }

  test.each([
    ["a.ndjson", cut],
    ["a.jsonl.1", cut],
    ["a.jsonl.gz", gzipSync(cut)],
  ])("%s is read", async (name, content) => {
    expect(await reportOn(folderWith(name, content))).toMatchObject({
      calls: 2,
      refused: 1,
      unreadFiles: [],
    });
  });

  test.each([
    ["a.jsonl.zst", Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 1]), "Unpack it"],
    ["a.jsonl", Buffer.from(`\ufeff${cut}`, "utf16le"), "must be UTF-8"],
    ["a.jsonl.gz", gzipSync(cut).subarray(0, 20), "unexpected end"],
  ])("%s is named, with the cause, and the report goes on", async (name, content, why) => {
    const folder = folderWith(name, content);
    expect(await reportOn(folder)).toMatchObject({ calls: 1, unreadFiles: [join(folder, name)] });
    expect(await toolgate("replay", folder, "--check")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(why),
    });
  });

  test("a link is named, and a file that is no log is not", async () => {
    const folder = folderWith("README.md", "Logs.");
    symlinkSync(fileWith(cut), join(folder, "latest.jsonl"));
    expect((await reportOn(folder)).unreadFiles).toEqual([join(folder, "latest.jsonl")]);
  });

  test("a link to a folder gets no all-clear, unless that folder is searched anyway", async () => {
    const folder = folderWith("README.md", "Logs.");
    symlinkSync(folder, join(folder, "here"));
    symlinkSync(join(folder, "gone"), join(folder, "broken"));
    expect((await toolgate("replay", folder, "--check")).status).toBe(0);
    symlinkSync(dirname(fileWith(cut)), join(folder, "archive"));
    expect(await toolgate("replay", folder, "--check")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/archive.*it is a link/),
    });
  });
});

test("the files that the report advises for --tools are taken", async () => {
  const tools = [{ name: "ls", inputSchema: { type: "object", required: ["dir"] } }];
  expect((await toolgate("replay", fileWith([SOUND]))).stdout).toContain("tools/list");
  for (const saved of [{ jsonrpc: "2.0", result: { tools } }, { tools }, { messages, toolConfig: { tools } }])
    expect((await reportOn(fileWith([SOUND]), "--tools", fileWith([saved]))).findings).toEqual([
      "1 missing-key unknown",
    ]);
});

describe("NaN and Infinity, as Python writes them", () => {
  const asPython = (record, indent?) =>
    JSON.stringify(record, null, indent).replace(/"(NaN|-?Infinity)"/g, "$1");
  const scores = ["NaN", "Infinity", "-Infinity"];
  const cut = completion(said({ tool_calls: [call(CUT)] }));

  test.each([
    ["on one line", asPython({ ...cut, scores })],
    ["on many lines", asPython([{ scores, note: 'a "\\', ...cut }], 2)],
    ["in a body that is JSON text", JSON.stringify({ messages, response: asPython({ ...cut, scores }) })],
  ])("do not hide a record's call, %s", async (_, text) => {
    expect(await reportOn(fileWith(text))).toMatchObject({ calls: 1, refused: 1, unreadLines: 0 });
  });

  test("are refused in arguments, and stay as they are in text", async () => {
    const content = [{ type: "tool_use", id: "c1", name: "ls", input: { size: "NaN" } }];
    const records = [
      { messages: [said({ content })] },
      { scores, ...completion(said({ tool_calls: [call('{"a":NaN}')] })) },
    ];
    const { stdout } = await toolgate(
      "replay",
      fileWith(records.map((one) => asPython(one)).join("\n")),
      "--show",
      "--json",
    );
    expect(JSON.parse(stdout)).toMatchObject({ refused: 2, findings: [{ line: 1 }, { text: '{"a":NaN}' }] });
  });
});

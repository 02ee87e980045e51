import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runRound } from "toolgate";
import { describe, expect, test } from "vitest";
import { gate } from "../providers/exchange.js";
import { wires } from "../providers/wires/index.js";
import { root } from "../support/snippets.js";
import { fileWith, jsonLines, reportOn, toolgate } from "./run.js";

const sample = (name) => join(root, "examples/logs", name);
const TOOLS = ["--tools", join(root, "examples/tools.json")];

test.each([
  ["claude-code.jsonl", [3, 3, 2], ["8 leaked-markup failed"]],
  ["codex.jsonl", [3, 2, 0], ["5 duplicate-key succeeded"]],
  ["pi.jsonl", [3, 1, 0], ["3 cut-turn succeeded", "6 call-in-text unknown"]],
  ["exchanges.jsonl", [2, 1, 0], ["1 undeclared-key succeeded"]],
  ["trajectory.json", [2, 1, 0], []],
  ["spans.json", [1, 1, 0], ["1 cut-text unknown"]],
  [
    "conversations.jsonl",
    [8, 6, 2],
    ["3 cut-text unknown", "4 leaked-markup unknown", "5 call-in-text unknown"],
  ],
])("%s", async (name, [turns, calls, repaired], findings) => {
  expect(await reportOn(sample(name), ...TOOLS)).toMatchObject({
    turns,
    calls,
    repaired,
    findings,
    unreadLines: 0,
  });
});

test("without definitions every name is a tool's, in a call and in text", async () => {
  expect((await reportOn(sample("claude-code.jsonl"))).findings).toEqual(["8 leaked-markup failed"]);
  expect((await reportOn(sample("pi.jsonl"))).lostCalls).toBe(1);
});

describe.each(wires)("the bodies of $name", (wire) => {
  const { adapter, name } = wire;
  const calls = [
    { id: "call_1", name: "read", text: '{"paths":"a.txt"}' },
    { id: "call_2", name: "run", text: '{"command":"ls","why":"to see"}' },
  ];
  const responseOf = (turn) => JSON.parse(wire.whole({ tokens: 7, ...turn }).chunks[0]);
  const response = responseOf({ calls, reason: wire.reasons.calls });
  const tools = adapter.tools(gate);
  const requestOf = (history) => ({
    [{ gemini: "contents", responses: "input", interactions: "input" }[name] ?? "messages"]: [
      wire.user("Go."),
      ...history,
    ],
    ...({ gemini: { config: { tools } }, converse: { toolConfig: { tools } } }[name] ?? { tools }),
  });
  /** The history of an agent with no gate, which ran both calls as they came. */
  async function history() {
    const turn = adapter.read(response);
    const verdicts = calls.map(({ text, ...call }) => ({
      ...call,
      action: "run",
      repairs: [],
      replay: JSON.parse(text),
    }));
    const round = { action: "run", calls: verdicts, failedRounds: 0 };
    return adapter.reply(turn, round, await runRound(round, () => "done"));
  }
  const findings = [`1 undeclared-key ${wire.hasErrorFlag ? "succeeded" : "unknown"}`];
  const counts = { calls: 2, run: 1, repaired: 1, refused: 1, unreadLines: 0, findings };

  test("as a conversation", async () => {
    expect(await reportOn(fileWith([requestOf(await history())]))).toMatchObject({ turns: 1, ...counts });
  });

  test("as requests and responses, in which earlier turns do not count again", async () => {
    const last = {
      request: requestOf(await history()),
      response: responseOf({ calls: [], reason: wire.reasons.text }),
    };
    expect(await reportOn(fileWith([{ request: requestOf([]), response }, last]))).toMatchObject({
      turns: 2,
      ...counts,
    });
  });

  test("as a response alone, with the tools in a file, and cut at its request's cap", async () => {
    const given = ["--tools", fileWith(JSON.stringify(tools), "tools.json")];
    expect(await reportOn(fileWith([response]), ...given)).toMatchObject({
      run: 1,
      findings: ["1 undeclared-key unknown"],
    });
    const capped = { request: { ...requestOf([]), max_tokens: 7 }, response };
    expect((await reportOn(fileWith([capped]))).findings).toEqual(["1 cut-turn unknown"]);
  });
});

test("the events of codex exec and of pi count once", async () => {
  const item = {
    id: "i1",
    type: "mcp_tool_call",
    tool: "run",
    arguments: { command: true },
    status: "failed",
  };
  const command = { type: "command_execution", command: "ls</tool_call>", status: "completed", exit_code: 0 };
  const events = fileWith([
    { type: "item.started", item },
    ...[item, command, { type: "agent_message", text: "Done." }].map((one) => ({
      type: "item.completed",
      item: one,
    })),
  ]);
  expect(await reportOn(events, ...TOOLS)).toMatchObject({
    turns: 3,
    findings: ["3 leaked-markup succeeded", "2 wrong-value failed"],
  });
  expect((await toolgate("replay", events)).stdout).toContain("rollout files");

  const message = {
    role: "assistant",
    content: [{ type: "toolCall", id: "c", name: "ls", arguments: {} }],
    stopReason: "toolUse",
  };
  const toolsAdded = [{ name: "ls", parameters: { required: ["dir"] } }];
  const repeats = ["message_start", "message_end", "turn_end"].map((type) => ({ type, message }));
  const log = [
    { type: "message_end", message: { role: "system", toolsAdded } },
    ...repeats,
    { type: "agent_end", messages: [message] },
  ];
  expect(await reportOn(fileWith(log))).toMatchObject({
    turns: 1,
    unreadLines: 0,
    findings: ["3 missing-key unknown"],
  });
});

test("an agent's span counts if no other has its output, and a cut attribute is not read", async () => {
  const spanOf = (output) => ({
    attributes: { "gen_ai.operation.name": "invoke_agent", "gen_ai.output.messages": output },
  });
  const parts = [{ type: "tool_call", id: "c", name: "ls", arguments: {} }];
  const log = [
    spanOf([{ role: "assistant", parts, finish_reason: "length" }]),
    spanOf('[{"role":"assi'),
    { attributes: {} },
  ];
  expect(await reportOn(fileWith(log))).toMatchObject({
    turns: 1,
    unreadLines: 1,
    findings: ["1 cut-turn unknown"],
  });
});

describe("a file", () => {
  const text = readFileSync(sample("claude-code.jsonl"), "utf8");
  const records = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  test.each([
    ["with a BOM and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["of one array", JSON.stringify(records)],
    ["of a pretty-printed array", JSON.stringify(records, null, "\t")],
    ["of pretty-printed records", records.map((record) => JSON.stringify(record, null, 2)).join("\n")],
    [
      "of records that span chunks",
      jsonLines(records.map((record) => ({ pad: '\\"é'.repeat(9001), ...record }))),
    ],
  ])("%s is read", async (_, written) => {
    expect(await reportOn(fileWith(written))).toMatchObject({
      turns: 3,
      calls: 3,
      refused: 1,
      unreadLines: 0,
    });
  });

  test("loses only its bad line, wherever that is cut", async () => {
    const [cut, ...rest] = [records[3], records[7], records[8]].map((record) => JSON.stringify(record));
    const lines = Array.from(cut.slice(1), (_, end) => [cut.slice(0, end + 1), ...rest]).flat();
    const report = await reportOn(fileWith(`${lines.join("\n")}\nnull\n{"a":1}\n${cut.slice(0, 40)}`));
    expect([report.unreadLines, report.findings]).toEqual([cut.length + 2, ["2 leaked-markup failed"]]);
  });

  test.each([
    [
      "a framework's own messages",
      [{ messages: [{ role: "assistant", content: [{ type: "tool-call", toolName: "ls" }] }] }],
    ],
    ["typed records of no known format", [{ type: "step", tool: "ls" }]],
    ["a stream's chunks", [{ choices: [{ delta: {} }] }]],
  ])("of %s is no all-clear", async (_, log) => {
    const file = fileWith(log);
    expect(await reportOn(file)).toMatchObject({ turns: 0, unreadLines: 1, unreadFiles: [file] });
    expect((await toolgate("replay", file)).status).toBe(2);
  });
});

// What real agents write that a description of their format leaves out.
import { spawnSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { root } from "../support/snippets.js";
import { fileWith, jsonLines, reportOn, scratchFolder, toolgate } from "./run.js";

const CUT = '{"dir": "sr';
const LS = {
  name: "ls",
  parameters: { type: "object", properties: { dir: { type: "string" } }, required: ["dir"] },
};
const use = (id, input: object = { dir: "src" }) => ({ type: "tool_use", id, name: "ls", input });
const claude = (id, block, stop_reason = "tool_use") => ({
  type: "assistant",
  message: { id, content: [block], stop_reason },
});
const pi = (id, more = {}) => ({
  type: "message",
  id,
  message: {
    role: "assistant",
    stopReason: "toolUse",
    content: [{ type: "toolCall", id, name: "ls", arguments: {}, ...more }],
  },
});
const codex = (id, output, text = "{}") =>
  [
    { type: "function_call", call_id: id, name: "ls", arguments: text },
    { type: "function_call_output", call_id: id, output },
  ].map((payload) => ({ type: "response_item", payload }));

function folderWith(...logs) {
  const folder = scratchFolder();
  for (const [at, records] of logs.entries()) writeFileSync(join(folder, `${at}.jsonl`), jsonLines(records));
  return folder;
}

describe("Claude Code", () => {
  test("the text of arguments that it could not parse is judged, unless only its start was kept", async () => {
    const unparsed = (raw, len) => fileWith([claude("m", use("c", { __unparsedToolInput: { raw, len } }))]);
    expect((await reportOn(unparsed(CUT, CUT.length))).findings).toEqual(["1 cut-text unknown"]);
    expect(await reportOn(unparsed(CUT.padEnd(2048, "c"), 9000))).toMatchObject({
      findings: [],
      unreadLines: 1,
    });
  });

  test("a sub-agent's calls count once, with or without its own file", async () => {
    const lines = [claude("m", use("c1")), claude("m", use("c2"))];
    const progress = lines.map((message) => ({
      type: "progress",
      data: { type: "agent_progress", message },
    }));
    const own = [claude("m", { type: "text", text: "Looking." }), ...lines];
    for (const logs of [[progress], [progress, own, [{ agentType: "Explore" }]], [own, progress]])
      expect(await reportOn(folderWith(...logs))).toMatchObject({
        turns: 1,
        calls: 2,
        findings: [],
        unreadLines: 0,
      });
  });

  test.each([null, "tool_use"])(
    "a turn that its user interrupted lost no call, with the stop reason %s",
    async (reason) => {
      const notice = {
        type: "user",
        message: { content: [{ type: "text", text: "[Request interrupted by user]" }] },
      };
      expect(
        (await reportOn(fileWith([claude("m", { type: "text", text: "\n\n" }, reason), notice]))).findings,
      ).toEqual([]);
    },
  );

  test("forty records of 6.6 MB go through a 256 MB heap", { timeout: 120_000 }, () => {
    const file = fileWith("");
    // One character beyond Latin-1 makes the whole text take two bytes a character in memory.
    const content = `→${"words ".repeat(1_100_000)}`;
    for (let at = 0; at < 40; at++)
      appendFileSync(file, jsonLines([claude(`m${at}`, use(`c${at}`, { content }))]));
    const args = ["--max-old-space-size=256", "--import", "tsx", "src/cli/main.ts", "replay", file];
    expect(spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" }).stdout).toContain(
      "Read 40 model turns",
    );
  });
});

test("pi's text of arguments that it could not parse is judged, and the report says what does not show", async () => {
  const file = fileWith([pi("a", { argumentsError: `Unterminated string\n\nReceived arguments:\n${CUT}` })]);
  expect((await reportOn(file)).findings).toEqual(["1 cut-text unknown"]);
  expect((await toolgate("replay", file)).stdout).toContain("pi had parsed the arguments already");
});

test.each([
  ["pi", { type: "session", parentSession: "1.jsonl" }, (id) => [pi(id)]],
  ["Codex", { type: "session_meta", payload: { forked_from_id: "1" } }, (id) => codex(id, "")],
])(
  "a fork's copied calls count once in %s, but equal calls of unrelated sessions both count",
  async (_, header, turn) => {
    const [parent, fork] = [turn("a"), [header, ...turn("a"), ...turn("b")]];
    expect((await reportOn(folderWith(parent, fork))).calls).toBe(2);
    expect((await reportOn(folderWith(fork, parent))).calls).toBe(2);
    expect((await reportOn(folderWith(parent, parent))).calls).toBe(2);
  },
);

test.each([
  ['{"output":"","metadata":{"exit_code":0}}', "succeeded"],
  ['{"output":"Exit code: 0","metadata":{"exit_code":2}}', "failed"],
  [[{ type: "input_text", text: "Script completed\nWall time 0.1 seconds\nOutput:\n" }], "succeeded"],
  ["Script failed\nWall time 0.1 seconds", "failed"],
  ["Plan updated", "unknown"],
])("Codex's result %j means %s", async (output, outcome) => {
  expect((await reportOn(fileWith(codex("c", output, CUT)))).findings).toEqual([`1 cut-text ${outcome}`]);
});

test("a trajectory is judged by its own tools, with its sub-agents and without copied steps", async () => {
  const step = (input, more = {}) => ({
    source: "agent",
    message: "",
    tool_calls: [{ tool_call_id: "c", function_name: "ls", arguments: input }],
    ...more,
  });
  const trajectory = (steps, more = {}) => ({
    schema_version: "ATIF-v1.7",
    agent: { tool_definitions: [{ type: "function", function: LS }] },
    steps,
    ...more,
  });
  const log = trajectory([step({}, { is_copied_context: true }), step({ dir: "src" })], {
    subagent_trajectories: [trajectory([step({})])],
  });
  expect(await reportOn(fileWith([log]))).toMatchObject({
    calls: 2,
    findings: ["1 missing-key unknown"],
    unreadLines: 0,
  });
});

test.each(["additional_tools", "tool_search_output"])(
  "a tool that an item of type %s added runs",
  async (type) => {
    const request = {
      tools: [{ type: "function", name: "other" }],
      input: [{ type, tools: [{ type: "function", ...LS }] }],
    };
    const response = {
      output: [{ type: "function_call", call_id: "c", name: "ls", arguments: '{"dir":"src"}' }],
    };
    expect(await reportOn(fileWith([{ request, response }]))).toMatchObject({ run: 1, findings: [] });
  },
);

test("a reply of data with a name is no lost call", async () => {
  const replying = (content) => fileWith([{ messages: [{ role: "assistant", content }] }]);
  for (const data of ['{"name":"Alice"}', '{"name":"Alice","age":30}', '{"age":30,"name":"Alice"}'])
    expect((await reportOn(replying(data))).lostCalls).toBe(0);
  expect((await reportOn(replying('{"name":"ls","arguments":{}}'))).lostCalls).toBe(1);
});

describe("a span", () => {
  const spanOf = (parts) => ({
    attributes: {
      "gen_ai.tool.definitions": [LS],
      "gen_ai.output.messages": [{ role: "assistant", parts, finish_reason: "tool_call" }],
    },
  });

  test("of the AI SDK is not refused for what its schema made of the arguments", async () => {
    const span = spanOf([{ type: "tool_call", id: "c", name: "ls", arguments: { dir: ["a", "b"] } }]);
    expect(
      (await reportOn(fileWith([{ ...span, instrumentationScope: { name: "gen_ai" } }]))).findings,
    ).toEqual([]);
    expect((await toolgate("replay", fileWith([span]))).stdout).toContain("already parsed or transformed");
  });

  test("that leaves its calls out is unread, and lost none", async () => {
    expect(await reportOn(fileWith([spanOf([{ type: "text", content: "" }])]))).toMatchObject({
      findings: [],
      unreadLines: 1,
    });
  });
});

import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { root, snippets } from "../support/snippets.js";
import { fileWith, jsonLines, reportOn, scratchFolder, toolgate } from "./run.js";

const [LOGS, TOOLS] = ["examples/logs", "examples/tools.json"].map((path) => relative(".", join(root, path)));
const conversation = (model, name, text) => ({
  model,
  messages: [{ role: "assistant", tool_calls: [{ id: "1", function: { name, arguments: text } }] }],
});

test("prints the report that the manual shows, with no colour and no argument text unless asked", async () => {
  const { stdout, status } = await toolgate("replay", LOGS, "--tools", TOOLS);
  expect([status, stdout]).toEqual([0, snippets("text").find(({ code }) => code.startsWith("Refused")).code]);
  expect((await toolgate("replay", LOGS, "--json")).stdout).not.toMatch(/srv|Makefile/);
  expect((await toolgate("replay", LOGS, "--show")).stdout).toContain('{"command":"rm -rf /srv');
});

test("an option lets through as many as the report says", async () => {
  const [narrow, extended] = await Promise.all(
    [["--repairs", "narrow"], []].map((more) => reportOn(LOGS, "--tools", TOOLS, ...more)),
  );
  expect(extended.run - narrow.run).toBe(1);
  const marked = fileWith([conversation("m", "write", '{"a":"[truncated]"}')]);
  expect([(await reportOn(marked)).refused, (await reportOn(marked, "--screens", "strict")).refused]).toEqual(
    [0, 1],
  );
});

test("--check fails only if something was refused or lost", async () => {
  expect((await toolgate("replay", LOGS, "--check")).status).toBe(1);
  expect((await toolgate("replay", fileWith([conversation("m", "ls", "{}")]), "--check")).status).toBe(0);
});

test("no control character of a log reaches the terminal, and the report fits a screen", async () => {
  const nasty = "\x1b[2J\x9b\r\u202e";
  const file = fileWith(
    Array.from({ length: 500 }, (_, at) => conversation(`${nasty}${at}`, `a${at}${nasty}`, `{"${nasty}`)),
    `a${nasty}.jsonl`,
  );
  for (const flags of [[], ["--show"], ["--show", "--json"]])
    expect((await toolgate("replay", file, ...flags)).stdout).not.toMatch(/[^\P{Cc}\n]|\p{Cf}/u);
  expect((await toolgate("replay", file)).stdout.split("\n").length).toBeLessThan(25);
});

test.each([
  "::error::x",
  " ::add-mask::x",
  "\u00a0::stop-commands::x",
  "a ##[error]x",
  "###vso[task.complete]x",
])("%j in a log starts no command of a CI system, and JSON keeps its value", async (text) => {
  const file = fileWith([conversation(text, text, text), conversation(" ", text, text)]);
  for (const flags of [["--show"], ["--show", "--json"]])
    expect((await toolgate("replay", file, ...flags)).stdout).not.toMatch(/^\s*::|##\w*\[/m);
  const { findings } = JSON.parse((await toolgate("replay", file, "--show", "--json")).stdout);
  expect(findings[0]).toMatchObject({ model: text, text });
});

test("--show leaves colons and hashes that start no command as they are", async () => {
  const text = '{"code":"## std::vec #[derive(Debug)]';
  expect((await toolgate("replay", fileWith([conversation("m", "write", text)]), "--show")).stdout).toContain(
    text,
  );
});

test("a folder is searched for logs, and no link is followed out of it", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "deep"));
  for (const name of ["a.json", "deep/b.jsonl", "c.txt"])
    writeFileSync(join(folder, name), jsonLines([conversation("m", "ls", "{}")]));
  writeFileSync(join(folder, "empty.json"), "");
  symlinkSync(join(root, "examples/logs"), join(folder, "link"));
  expect(await reportOn(folder)).toMatchObject({
    files: 3,
    turns: 2,
    unreadFiles: [join(folder, "link"), join(folder, "empty.json")],
  });
});

test("a broken schema in a log costs only its own checks, and is mentioned", async () => {
  const tools = [{ name: "ls", parameters: { properties: { a: { type: "strng" } } } }];
  const { stdout, status } = await toolgate(
    "replay",
    fileWith([{ ...conversation("m", "ls", "{}"), tools }]),
    "--check",
  );
  expect([status, stdout]).toEqual([0, expect.stringContaining("schemas are broken")]);
});

test.each([
  [() => [], "toolgate replay PATH"],
  [() => ["replay"], "Give a log file"],
  [() => ["replay", "missing.jsonl"], "no file or folder missing.jsonl"],
  [() => ["replay", LOGS, "--fast"], "--fast"],
  [() => ["replay", LOGS, "--repairs", "all"], "narrow, extended, none"],
  [() => ["replay", LOGS, "--tools", "missing.json"], "--tools missing.json"],
  [() => ["replay", LOGS, "--tools", fileWith("{")], "not JSON"],
  [() => ["replay", LOGS, "--tools", fileWith("{}")], "an array of tool definitions"],
  [
    () => ["replay", LOGS, "--tools", fileWith('[{"name":"a","inputSchema":{"type":"strng"}}]')],
    '"a" is invalid',
  ],
])("a mistake gets one line and exit 2, %#", async (args, words) => {
  const { status, stdout, stderr } = await toolgate(...args());
  expect([status, stdout, stderr.split("\n")]).toEqual([2, "", [expect.stringContaining(words), ""]]);
});

test("--help has examples", async () => {
  expect(await toolgate("--help")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Examples:\n  toolgate replay"),
  });
});

test("a log of 200 MB on one line goes through a 256 MB heap, with progress", { timeout: 120_000 }, () => {
  const file = fileWith("[", "log.json");
  const records = [`{"text":"${"é ".repeat(400)}"}`, `{"text":"${"x".repeat(800)}`].map((text) =>
    conversation("m", "write", text),
  );
  const block = `${JSON.stringify(records).slice(1, -1)},`.repeat(1000);
  const blocks = Math.ceil(200e6 / Buffer.byteLength(block));
  for (let count = 0; count < blocks; count++) appendFileSync(file, block);
  const flags = ["--max-old-space-size=256", "--import", "tsx"];
  const { stdout, stderr } = spawnSync(process.execPath, [...flags, "src/cli/main.ts", "replay", file], {
    cwd: root,
    encoding: "utf8",
  });
  expect(stdout).toMatch(new RegExp(`All +${blocks * 2000} +${blocks * 1000} +0 +${blocks * 1000} `));
  expect(stderr).toContain("200 MB read");
});

test("a record that would not fit in the heap once it is read is unread, and the next one counts", {
  timeout: 120_000,
}, () => {
  const objects = (count) => "{},".repeat(count).slice(0, -1);
  const sound = JSON.stringify(conversation("m", "ls", "{}"));
  const lines = [
    `{"scores":[${objects(9_000_000)}],${sound.slice(1)}`,
    JSON.stringify(conversation("m", "ls", `{"a":[${objects(5_000_000)}]}`)),
    `{"messages":[{"role":"assistant","tool_calls":[${objects(400_000)}]}]}`,
    `{"tools":[{"name":"ls","parameters":{"anyOf":[${objects(400_000)}]}}],${sound.slice(1)}`,
    `{"notes":"${"x".repeat(27_000_000)}",${sound.slice(1)}`,
  ];
  const flags = ["--max-old-space-size=256", "--import", "tsx"];
  const args = [...flags, "src/cli/main.ts", "replay", fileWith(lines.join("\n")), "--json"];
  const { stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  expect(JSON.parse(stdout)).toMatchObject({ unreadLines: 4, calls: 1, run: 1 });
});

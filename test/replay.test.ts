import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { root, snippets } from "./support/snippets.js";

const SAMPLE = join(root, "examples/logs/conversations.jsonl");
const replay = (...args) =>
  spawnSync(process.execPath, ["--import", "tsx", "examples/replay.ts", ...args], {
    cwd: root,
    encoding: "utf8",
  });

test("counts by model, kind and code, as the manual shows, with no argument text unless asked", () => {
  const { stdout } = replay(SAMPLE);
  expect(stdout).toContain(snippets("text").find(({ code }) => code.startsWith("small-model")).code);
  expect(stdout).not.toMatch(/srv|Makefile|README/);
  expect(replay(SAMPLE, "--show").stdout).toContain('line 3: cut-text: run {"command":"rm -rf /srv');
});

test("names each bad line, and goes on", () => {
  const folder = mkdtempSync(join(tmpdir(), "toolgate-replay-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const broken = { tools: [{ function: { name: "a", parameters: { type: "strng" } } }], messages: [] };
  const file = join(folder, "log.jsonl");
  writeFileSync(file, `{"secret\r\n\r\nnull\r\n${JSON.stringify(broken)}\r\n${readFileSync(SAMPLE)}`);
  const { stdout, stderr, status } = replay(file);
  expect(stderr).toMatch(/^Line 1 .*not JSON\nLine 3 .*"messages"\nLine 4 .*"a" is invalid.*\n$/);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/All models\n +6 {2}calls.*3 left out/s)]);
});

test("says so if there is no such file", () => {
  expect(replay("missing.jsonl")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/no such file.*Usage/s),
  });
});

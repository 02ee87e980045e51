import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Writable } from "node:stream";
import { onTestFinished } from "vitest";
import { run } from "../../src/cli/command.js";

/** Runs the command in this process, so that coverage sees it. */
export async function toolgate(...args) {
  const printed = { stdout: "", stderr: "" };
  const streamTo = (name) =>
    new Writable({
      write(chunk, _, done) {
        printed[name] += chunk;
        done();
      },
    });
  const status = await run(args, { stdout: streamTo("stdout"), stderr: streamTo("stderr") });
  return { status, ...printed };
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "toolgate-replay-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** A file with this text, or with these records as JSON Lines. */
export function fileWith(content, name = "log.jsonl") {
  const file = join(scratchFolder(), name);
  writeFileSync(file, typeof content === "string" ? content : jsonLines(content));
  return file;
}

/** The JSON report, with each finding as `line code outcome`. */
export async function reportOn(file, ...args) {
  const report = JSON.parse((await toolgate("replay", file, "--json", ...args)).stdout);
  return {
    ...report,
    findings: report.findings.map(({ line, code, outcome }) => `${line} ${code} ${outcome}`),
  };
}

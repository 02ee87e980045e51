import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Writable } from "node:stream";
import { onTestFinished } from "vitest";
import { run } from "../../src/cli/command.js";

/** Starts the command in this process, so that coverage sees it. The terminal emits "stdout" when it is written to. */
function start(args) {
  const printed = { stdout: "", stderr: "" };
  const terminal = new EventEmitter();
  const streamTo = (name) =>
    new Writable({
      write(chunk, _, done) {
        printed[name] += chunk;
        terminal.emit(name);
        done();
      },
    });
  Object.assign(terminal, { stdout: streamTo("stdout"), stderr: streamTo("stderr") });
  return { terminal, printed, ended: run(args, terminal).then((status) => ({ status, ...printed })) };
}

export const toolgate = (...args) => start(args).ended;

/** A proxy on a free port. `stop` presses Ctrl-C, and gives all that it printed. */
export async function startProxy(server, ...args) {
  const { terminal, printed, ended } = start(["proxy", server, "--port", "0", ...args]);
  await Promise.race([
    once(terminal, "stdout"),
    ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  const stop = () => {
    terminal.emit("SIGINT");
    return ended;
  };
  return { url: printed.stdout.trim(), stop };
}

/** A proxy for the length of a test. */
export async function proxyTo(server, ...args) {
  const proxy = await startProxy(server, ...args);
  onTestFinished(proxy.stop);
  return proxy;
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

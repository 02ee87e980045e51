import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { scratchFolder } from "../cli/run.js";
import { turnsIn } from "../frameworks/scripted.js";
import { chatWire } from "../providers/wires/chat.js";
import { loopback } from "../support/loopback.js";
import { root } from "../support/snippets.js";

const JOBS = ["a", "b", "c"];
const [agent] = buildSync({
  entryPoints: [join(root, "test/history/killed-agent.ts")],
  bundle: true,
  format: "esm",
  platform: "node",
  write: false,
}).outputFiles;

// The points are: for each job, before its two checkpoints and on both sides of its effect; then before the last store.
test.each([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12])(
  "a process that is killed at point %i of three calls resumes truthfully",
  async (point) => {
    const folder = scratchFolder();
    const [program, effectsFile] = [join(folder, "agent.mjs"), join(folder, "effects.txt")];
    writeFileSync(program, agent.text);
    writeFileSync(effectsFile, "");
    const effects = () => readFileSync(effectsFile, "utf8");
    // The model sends each job again only if it has not heard of it, or is told that it did not run.
    const server = await loopback(({ messages }, index) => {
      const heard = turnsIn(messages)
        .flat()
        .filter(({ output }) => !output.includes("did not run"));
      const calls = JOBS.filter((job) => !heard.some(({ args }) => args.jobs[0] === job)).map((job) => ({
        id: `call_${index}_${job}`,
        name: "run",
        text: `{"jobs":"${job}",}`,
      }));
      return chatWire.whole({ calls, reason: calls.length > 0 ? "tool_calls" : "stop", tokens: 7 });
    });
    const start = (killAt) =>
      once(spawn(process.execPath, [program, server.url, folder, killAt], { stdio: "inherit" }), "exit");

    expect(await start(`${point}`)).toEqual([null, "SIGKILL"]);
    const before = effects();
    expect(await start("never")).toEqual([0, null]);

    const told = turnsIn(server.requests[1].messages).flat();
    expect(told.map(({ args }) => args)).toEqual(point === 0 ? [] : JOBS.map((job) => ({ jobs: [job] })));
    const [started, finished] = [Math.ceil(point / 4), Math.floor(point / 4)];
    for (const [index, { output }] of told.entries()) {
      const truth = index < finished ? "is done" : index < started ? "may have run" : "before it started";
      expect(output).toContain(truth);
      if (truth !== "may have run") expect(before.includes(JOBS[index])).toBe(index < finished);
    }
    // Only a job that was killed before its effect is left undone, and the model knows that it is in doubt.
    expect(effects()).toBe(JOBS.filter((_, index) => point !== 4 * index + 1).join(""));
  },
);

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { root } from "./snippets.js";

/** What `npm start` prints, given these arguments and what the person types. */
export async function start(args, input = "") {
  const env = { ...process.env, OPENAI_API_KEY: "unused", ANTHROPIC_API_KEY: "unused" };
  const running = promisify(execFile)(
    process.execPath,
    ["--import", "tsx", "examples/agent-loop.ts", ...args],
    { cwd: root, env },
  );
  running.child.stdin.end(input);
  return (await running).stdout;
}

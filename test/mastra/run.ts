// Mastra and pi need Node 22 or later, so they are installed on demand and their tests run under Node 24.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { node24 } from "../support/node-24.js";

execFileSync("npm", [
  "ci",
  "--prefix",
  "test/mastra",
  "--ignore-scripts",
  "--no-audit",
  "--no-fund",
  "--loglevel=error",
]);
const scratch = mkdtempSync(join(tmpdir(), "toolgate-mastra-"));
try {
  const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/mastra/vitest.config.ts"];
  process.exitCode = spawnSync(node24(scratch), vitest, { stdio: "inherit" }).status ?? 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

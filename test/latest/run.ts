// Runs the tests of the entry points against the newest published version of each framework, in a scratch copy of the project.

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { node24 } from "../support/node-24.js";

/** The frameworks, their providers and what those build on. A name that ends in a slash is a whole scope. */
const FRAMEWORKS = [
  ...["ai", "@ai-sdk/", "@openrouter/", "@mastra/"],
  ...["langchain", "deepagents", "@langchain/", "openai", "@openai/", "@anthropic-ai/"],
  ...["inngest", "@inngest/", "@modelcontextprotocol/", "zod"],
];
const SUITES = [
  ["test/frameworks"],
  // The file that is left out needs real model servers.
  ["--config", "test/mastra/vitest.config.ts", "--exclude", "test/mastra/fetch.test.ts"],
];

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const isFramework = (name) =>
  FRAMEWORKS.some((one) => (one.endsWith("/") ? name.startsWith(one) : name === one));

/** With a range such as `*`, npm would pick the newest version that supports the Node it runs on. A tag is taken as it is. */
function newest(name, pinned) {
  // An alias, such as `npm:ai@6.0.347`, stands for an older major that is supported too.
  if (pinned.startsWith("npm:")) return pinned.replace(/\.\d+\.\d+$/, "");
  return isFramework(name) ? "latest" : pinned;
}

const scratch = mkdtempSync(join(tmpdir(), "toolgate-latest-"));
try {
  const project = join(scratch, "project");
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    encoding: "utf8",
  });
  for (const file of files.split("\0").filter((name) => name && name !== "package-lock.json"))
    cpSync(file, join(project, file));

  const manifest = readJson("package.json");
  const pins = { ...manifest.devDependencies, ...readJson("test/mastra/package.json").dependencies };
  const devDependencies = Object.fromEntries(
    Object.entries(pins).map(([name, pin]) => [name, newest(name, pin)]),
  );
  writeFileSync(join(project, "package.json"), JSON.stringify({ ...manifest, devDependencies }));

  // The newest versions need a later Node than the oldest that toolgate supports.
  const PATH = dirname(node24(scratch)) + delimiter + process.env.PATH;
  const options = { cwd: project, stdio: "inherit", env: { ...process.env, PATH } };
  // One framework's peer range must not hold another back.
  execFileSync(
    "npm",
    ["install", "--force", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"],
    options,
  );
  const installed = (name) => readJson(join(project, "node_modules", name, "package.json")).version;
  const unpinned = Object.keys(pins).filter((name) => devDependencies[name] !== pins[name]);
  console.table(
    Object.fromEntries(unpinned.map((name) => [name, { pinned: pins[name], tested: installed(name) }])),
  );

  const runs = SUITES.map((suite) =>
    spawnSync("node", ["node_modules/vitest/vitest.mjs", "run", ...suite, ...process.argv.slice(2)], options),
  );
  process.exitCode = runs.every(({ status }) => status === 0) ? 0 : 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

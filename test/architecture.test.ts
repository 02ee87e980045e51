import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { root } from "./support/snippets.js";

const source = join(root, "src");
const files = readdirSync(source, { recursive: true }).filter((name) => name.endsWith(".ts"));

/** The core, from the bottom up. A folder may import those before it. */
const LAYERS = ["base", "json", "schema", "feedback", "check", "gate", "kit"];

function importsOf(file) {
  const text = readFileSync(join(source, file), "utf8");
  return Array.from(text.matchAll(/(?:from |import\()"(\.[^"]*)\.js"/g), ([, path]) =>
    relative(source, join(source, dirname(file), `${path}.ts`)),
  );
}

function mayImport(file, target) {
  const [from, to] = [file, target].map((path) => path.split("/")[0]);
  if (LAYERS.includes(from)) return LAYERS.slice(0, LAYERS.indexOf(from) + 1).includes(to);
  if (from.endsWith(".ts")) return to !== "cli";
  if (from === "cli") return to === "cli" || to.endsWith(".ts");
  const isOwn = dirname(target) === dirname(file) || dirname(target) === `${from}/shared`;
  const adapters = from === "frameworks" ? ["openai.ts", "anthropic.ts", "gemini.ts"] : [];
  return isOwn || ["index.ts", "kit.ts", ...adapters].includes(to);
}

test("imports point downwards, and providers, frameworks and the command use only the core's public names", () => {
  const imports = files.flatMap((file) => importsOf(file).map((target) => [file, target]));
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(([file, target]) => !mayImport(file, target))).toEqual([]);
});

test("only the proxy loads the server library", () => {
  const users = files.filter((file) => readFileSync(join(source, file), "utf8").includes('from "srvx'));
  expect(new Set(users.map(dirname))).toEqual(new Set(["cli/proxy"]));
});

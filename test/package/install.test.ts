import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { promisedOutput, root, snippets } from "../support/snippets.js";
import { install, packInto, run } from "./npm.js";

const scratch = mkdtempSync(join(tmpdir(), "toolgate-install-"));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** A repository of the working tree, with no build in it. */
function gitUrl() {
  const repository = join(scratch, "repository");
  for (const name of [
    "src",
    "examples",
    "package.json",
    "package-lock.json",
    ".npmrc",
    "tsconfig.json",
    "tsup.config.ts",
  ]) {
    cpSync(join(root, name), join(repository, name), { recursive: true });
  }
  run(repository, "git", "init", "--quiet");
  run(repository, "git", "add", ".");
  run(
    repository,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--no-gpg-sign",
    "-m",
    "Test",
  );
  return `git+${pathToFileURL(repository)}`;
}

const LOADERS = { mjs: (name) => `await import("${name}")`, cjs: (name) => `require("${name}")` };
const JSON_SCHEMA = '{ type: "object", properties: { paths: { type: "array", items: { type: "string" } } } }';

describe.each([
  ["npm pack", () => packInto(scratch)],
  ["a git URL", gitUrl],
])("installed from %s", (source, locate) => {
  const app = join(scratch, source);
  const node = (name, code) => {
    writeFileSync(join(app, name), code);
    return run(app, process.execPath, name);
  };
  const checkCall = (extension, schemaOf) => {
    const load = LOADERS[extension];
    return node(
      `check.${extension}`,
      `const { createGate } = ${load("toolgate")};
       const { chat } = ${load("toolgate/openai")};
       const tool_calls = [{ id: "1", type: "function", function: { name: "read", arguments: '{"paths":"a",}' } }];
       createGate({ read: ${schemaOf(load)} })
         .checkRound(chat.read({ choices: [{ message: { tool_calls } }] }), { failedRounds: 0 })
         .then((round) => console.log(JSON.stringify(round.calls[0].args)));`,
    );
  };

  beforeAll(() => {
    mkdirSync(app);
    writeFileSync(join(app, "package.json"), "{}");
    install(app, locate());
  });

  test.each(Object.keys(LOADERS))("checks a call from .%s without zod", (extension) => {
    expect(existsSync(join(app, "node_modules/zod"))).toBe(false);
    expect(checkCall(extension, () => JSON_SCHEMA)).toBe('{"paths":["a"]}\n');
  });

  test("has the command, which npx runs without fetching anything", () => {
    const printed = run(
      app,
      "npx",
      "--no",
      "toolgate",
      "replay",
      "node_modules/toolgate/examples/logs",
      "--json",
    );
    expect(JSON.parse(printed)).toMatchObject({ files: 7, unreadLines: 0, lostCalls: 2 });
  });

  test.runIf(source === "npm pack")("has the manual and source maps", () => {
    for (const file of ["docs/api.md", "CHANGELOG.md", "dist/index.js.map"])
      expect(existsSync(join(app, "node_modules/toolgate", file)), file).toBe(true);
  });

  test("has types that need no other package", () => {
    const entries = [
      "toolgate",
      ...["kit", "openai", "anthropic", "gemini", "bedrock", "ollama"].map((name) => `toolgate/${name}`),
    ];
    for (const name of ["types.mts", "types.cts"]) {
      writeFileSync(
        join(app, name),
        entries.map((entry, index) => `export * as _${index} from "${entry}";`).join("\n"),
      );
    }
    const tsc = join(root, "node_modules/typescript/bin/tsc");
    expect(
      run(
        app,
        process.execPath,
        tsc,
        "--noEmit",
        "--strict",
        "--module",
        "nodenext",
        "types.mts",
        "types.cts",
      ),
    ).toBe("");
  });

  describe("with zod", () => {
    beforeAll(() => void install(app, `zod@${manifest.devDependencies.zod}`));

    test.each(Object.keys(LOADERS))("checks a call from .%s", (extension) => {
      const schemaOf = (load) => `(({ z }) => z.object({ paths: z.array(z.string()) }))(${load("zod")})`;
      expect(checkCall(extension, schemaOf)).toBe('{"paths":["a"]}\n');
    });

    test.each(snippets("js"))("$page:$line prints what it says", ({ code }) => {
      expect(node("snippet.mjs", code)).toBe(promisedOutput(code));
    });
  });
});

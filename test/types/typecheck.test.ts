import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { root, snippets } from "../support/snippets.js";

/** A snippet whose first line is a file name, such as `// tools.ts`, can be imported by the others of its page. */
function snippetFiles() {
  return new Map(
    snippets("ts").map(({ page, line, code }) => {
      const name = /^\/\/ ([\w-]+\.ts)\n/.exec(code)?.[1] ?? `line-${line}.ts`;
      return [join(root, `${page}.snippets`, name), `${code}\nexport {};`];
    }),
  );
}

test("the type tests, the examples and every TypeScript snippet of the manual compile", {
  timeout: 300_000,
}, () => {
  const { config } = ts.readConfigFile(join(root, "tsconfig.json"), ts.sys.readFile);
  const include = ["test/**/*.check.ts", "examples"];
  const { options, fileNames } = ts.parseJsonConfigFileContent({ ...config, include }, ts.sys, root);
  const virtual = snippetFiles();
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => virtual.get(name) ?? ts.sys.readFile(name);
  host.fileExists = (name) => virtual.has(name) || ts.sys.fileExists(name);
  host.directoryExists = (name) => /\.snippets\/?$/.test(name) || ts.sys.directoryExists(name);
  const program = ts.createProgram([...fileNames, ...virtual.keys()], { ...options, types: ["node"] }, host);

  expect(fileNames.length).toBeGreaterThan(0);
  expect(virtual.size).toBeGreaterThan(0);
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)).toBe("");
});

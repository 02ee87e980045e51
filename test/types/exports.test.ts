import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { entries } from "../../tsup.config.js";
import { root } from "../support/snippets.js";

const { config } = ts.readConfigFile(join(root, "tsconfig.json"), ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
const program = ts.createProgram(
  Object.values(entries).map((file) => join(root, file)),
  options,
);
const checker = program.getTypeChecker();
const exportsOf = (file) =>
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(join(root, file))));

test.each(Object.entries(entries))("every export of %s has a doc comment", (_name, file) => {
  const undocumented = exportsOf(file).filter((symbol) => {
    const original = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    return original.getDocumentationComment(checker).length === 0;
  });
  expect(exportsOf(file).length).toBeGreaterThan(0);
  expect(undocumented.map(({ name }) => name)).toEqual([]);
});

test.each([
  ["api", "index"],
  ["kit", "kit"],
])("docs/%s.md names every export of %s", (title, entry) => {
  const page = readFileSync(join(root, `docs/${title}.md`), "utf8");
  const names = exportsOf(entries[entry]).map(({ name }) => name);
  expect(names.filter((name) => !page.includes(`\`${name}`) && !page.includes(`# ${name}`))).toEqual([]);
});

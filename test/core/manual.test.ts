import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createGate, extendedRepairs, narrowRepairs } from "toolgate";
import { lenient } from "toolgate/lenient";
import { describe, expect, test } from "vitest";
import { outcome } from "../support/checks.js";
import { pages, root, snippets } from "../support/snippets.js";

const read = (page) => readFileSync(join(root, page), "utf8");

describe("the tables of repairs", () => {
  const tool = JSON.parse(snippets("json").find(({ page }) => page === "docs/repairs.md").code);
  const rows = read("docs/repairs.md")
    .split("\n")
    .filter((line) => /^\| `\w/.test(line))
    .map((line) => {
      const codeIn = (cell) => /(`+)(.*)\1/.exec(cell)[2].trim().replaceAll("⏎", "\n");
      const cells = line.split("|").slice(1, -1).map(codeIn);
      return [...cells, line.includes("**+**")];
    });
  const check = (text, options) => createGate({ tool }, options).check({ name: "tool", arguments: text });

  test.each(rows)("%s", async (kind, sent, runsAs, nearest, category, isExtended) => {
    const options = { repairs: extendedRepairs, fallback: kind === "guessed" ? lenient : undefined };
    const { args, repairs } = await check(sent, options);
    expect(args).toEqual(JSON.parse(runsAs));
    expect(new Set(repairs.map((repair) => repair.kind))).toEqual(new Set([kind]));
    expect(outcome(await check(nearest, options))).toBe(category);
    expect(narrowRepairs.includes(kind)).toBe(!isExtended && kind !== "guessed");
  });

  test("have every kind that changes arguments", () => {
    expect([...rows.map(([kind]) => kind), "tool-name"].sort()).toEqual(
      [...extendedRepairs, "guessed"].sort(),
    );
  });
});

test.each(pages)("every link of %s leads somewhere", (page) => {
  for (const [link, file, anchor] of read(page).matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)) {
    const target = file ? join(dirname(page), file) : page;
    expect(existsSync(join(root, target)), link).toBe(true);
    const headings = Array.from(read(target).matchAll(/^#+ (.*)/gm), ([, title]) =>
      title.toLowerCase().replaceAll(",", "").replaceAll(" ", "-"),
    );
    if (anchor) expect(headings, link).toContain(anchor);
  }
});

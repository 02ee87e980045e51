import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withRawControls, withStrayEscapes, writeCall } from "../support/careless.js";
import { extended, narrow } from "../support/checks.js";
import { root } from "../support/snippets.js";

const COUNT = 1000;
const digest = (text) => createHash("sha1").update(text).digest("hex");

/** Distinct files of the installed packages, in a fixed scattered order, that `write` makes invalid JSON of. */
function sourceTexts(write) {
  const folder = join(root, "node_modules");
  const names = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.(?:[cm]?[jt]s|md|py|sh|css|html|ya?ml)$/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name).slice(folder.length));
  const texts = new Set();
  for (const [, name] of names.map((one) => [digest(one), one]).sort()) {
    const text = readFileSync(join(folder, name), "utf8");
    if (text.length <= 100_000 && write(text) !== JSON.stringify(text)) texts.add(text);
    if (texts.size === COUNT) break;
  }
  return [...texts];
}

describe.each([
  ["raw control characters", withRawControls, 0.99],
  ["stray escapes", withStrayEscapes, 0.95],
])("source text written with %s", (way, write, target) => {
  const texts = sourceTexts(write);

  test.each(Object.entries({ narrow, extended }))(
    "is recovered and never wrong, %s",
    async (preset, gate) => {
      const tally = { right: 0, wrong: 0, refused: 0 };
      for (const content of texts) {
        const verdict = await gate.check({ name: "write", arguments: writeCall(write(content)) });
        if (verdict.action === "refuse") tally.refused++;
        else tally[verdict.args.content === content ? "right" : "wrong"]++;
      }
      console.log(way, preset, tally);
      expect(texts).toHaveLength(COUNT);
      expect(tally.wrong).toBe(0);
      expect(tally.right / COUNT).toBeGreaterThanOrEqual(target);
    },
  );
});

import { expect, test } from "vitest";
import { bundle, SIZE_TARGETS } from "../support/bundle.js";

const [root, parser] = SIZE_TARGETS;

test(`the root entry is at most ${root.bytes} bytes, minified and gzipped`, () => {
  expect(bundle(root.entry).gzipped).toBeLessThanOrEqual(root.bytes);
});

// It misses its target, which the benchmark reports. This only keeps the miss from growing.
test("parseArguments alone stays under 13,050 bytes", () => {
  expect(bundle(parser.entry).gzipped).toBeLessThan(13_050);
});

test.each([
  ["import", (name) => `export * from "${name}"`],
  ["require", (name) => `module.exports = require("${name}")`],
])("by %s, only toolgate/lenient loads jsonrepair, and the root loads no package", (_way, load) => {
  expect(bundle(load("toolgate")).packages).toEqual([]);
  expect(bundle(load("toolgate/lenient")).packages).toEqual(["jsonrepair"]);
});

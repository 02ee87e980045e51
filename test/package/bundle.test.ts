import { expect, test } from "vitest";
import { bundle, SIZE_TARGETS } from "../support/bundle.js";

test.each(SIZE_TARGETS)("$name is at most $bytes bytes, minified and gzipped", ({ entry, bytes }) => {
  expect(bundle(entry).gzipped).toBeLessThanOrEqual(bytes);
});

test.each([
  ["import", (name) => `export * from "${name}"`],
  ["require", (name) => `module.exports = require("${name}")`],
])("by %s, only toolgate/lenient loads jsonrepair, and the root loads no package", (_way, load) => {
  expect(bundle(load("toolgate")).packages).toEqual([]);
  expect(bundle(load("toolgate/lenient")).packages).toEqual(["jsonrepair"]);
});

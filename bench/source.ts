import { readFileSync } from "node:fs";

const text = ["errors", "to-json-schema"]
  .map((name) => readFileSync(new URL(`node_modules/zod/src/v4/core/${name}.ts`, import.meta.url), "utf8"))
  .join("")
  .slice(0, 40_000);

/** Real source code of some length: 40 KB of zod that runs however it is written, as often as it takes. */
export const sourceText = (length) => text.padEnd(length, text).slice(0, length);

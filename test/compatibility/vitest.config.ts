// Runs the recorder against the `src` folder of a release, which is in RELEASE_SOURCE. By default it is this checkout's.
import { resolve } from "node:path";
import { defineConfig } from "vitest/config";
import base, { aliasesTo } from "../../vitest.config.js";

const source = resolve(process.env.RELEASE_SOURCE ?? "src");

export default defineConfig({
  resolve: { alias: aliasesTo((name) => `${source}/${name}.ts`) },
  test: { ...base.test, include: ["test/compatibility/*.record.ts"], exclude: [] },
});

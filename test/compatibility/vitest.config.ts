// Runs tests against the build of an earlier release, whose `dist` folder is in RELEASE_DIST.
import { defineConfig } from "vitest/config";
import base, { aliasesTo } from "../../vitest.config.js";

export default defineConfig({
  resolve: { alias: aliasesTo((name) => `${process.env.RELEASE_DIST}/${name}.js`) },
  test: { ...base.test, include: ["test/**/*.{test,record}.ts"], exclude: [] },
});

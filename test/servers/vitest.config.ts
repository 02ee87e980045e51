import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["test/servers/*.test.ts"],
    exclude: [],
    setupFiles: ["test/servers/setup.ts"],
    testTimeout: 300_000,
  },
});

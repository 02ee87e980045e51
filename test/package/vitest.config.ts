import { defineConfig } from "vitest/config";
import base, { aliasesTo } from "../../vitest.config.js";

// These tests build and install the package, so they need the registry and run apart from the rest.
export default defineConfig({
  resolve: { alias: aliasesTo((name) => `dist/${name}.js`) },
  test: {
    // The build bundles TypeBox, so the core is tested again as built.
    include: ["test/package/*.test.ts", "test/core/*.test.ts", "test/properties/ajv.test.ts"],
    env: base.test.env,
    testTimeout: 600_000,
    hookTimeout: 600_000,
    fileParallelism: false,
  },
});

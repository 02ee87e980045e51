import { defineConfig } from "vitest/config";

// These tests build and install the package, so they need the registry and run apart from the rest.
export default defineConfig({
  test: {
    include: ["test/package/*.test.ts"],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    fileParallelism: false,
  },
});

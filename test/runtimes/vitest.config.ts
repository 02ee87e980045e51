import { defineConfig } from "vitest/config";

// These tests download each runtime, so they run only on demand.
export default defineConfig({
  test: { include: ["test/runtimes/*.test.ts"], testTimeout: 600_000, hookTimeout: 600_000 },
});

import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["test/mastra/*.test.ts"],
    exclude: [],
    env: { MASTRA_TELEMETRY_DISABLED: "1", MASTRA_OFFLINE: "1", MASTRA_AUTO_REFRESH_PROVIDERS: "false" },
  },
});

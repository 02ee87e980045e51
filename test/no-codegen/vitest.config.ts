import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

// The core tests again, as on an edge runtime or under a content security policy: validators are interpreted.
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["test/core/*.test.ts", "test/properties/coercion.test.ts"],
    execArgv: ["--disallow-code-generation-from-strings"],
    setupFiles: ["test/no-codegen/setup.ts"],
    // Vitest itself needs code generation to read a snapshot file.
    testNamePattern: /^(?!what the model reads)/,
  },
});

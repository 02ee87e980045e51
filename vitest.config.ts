import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { entries } from "./tsup.config.js";

/** Sends each subpath of the package to a file. */
export const aliasesTo = (fileOf) =>
  Object.keys(entries).map((name) => ({
    find: new RegExp(name === "index" ? "^toolgate$" : `^toolgate/${name}$`),
    replacement: fileURLToPath(new URL(fileOf(name), import.meta.url)),
  }));

export default defineConfig({
  resolve: { alias: aliasesTo((name) => entries[name]) },
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/package", "test/runtimes", "test/mastra", "test/servers"],
    coverage: {
      include: ["src/**/*.ts"],
      reporter: ["text"],
      thresholds: {
        branches: 90,
        ...Object.fromEntries(
          ["json", "check", "gate"].map((folder) => [`src/${folder}/**`, { branches: 95 }]),
        ),
      },
    },
    testTimeout: 60_000,
    // By default one core is left idle, which is half of a small machine.
    maxWorkers: "100%",
    // Importing the SDKs anew for each file takes longer than their tests.
    isolate: false,
    // No framework may send traces anywhere, whatever the developer's shell says.
    env: {
      LANGSMITH_TRACING: "false",
      LANGSMITH_TRACING_V2: "false",
      LANGCHAIN_TRACING: "false",
      LANGCHAIN_TRACING_V2: "false",
      OPENAI_AGENTS_DISABLE_TRACING: "1",
    },
  },
});

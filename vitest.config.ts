import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { entries } from "./tsup.config.js";

const alias = Object.entries(entries).map(([name, file]) => ({
  find: new RegExp(name === "index" ? "^toolgate$" : `^toolgate/${name}$`),
  replacement: fileURLToPath(new URL(file, import.meta.url)),
}));

export default defineConfig({
  resolve: { alias },
  test: { include: ["test/**/*.test.ts"], exclude: ["test/package"], testTimeout: 60_000 },
});

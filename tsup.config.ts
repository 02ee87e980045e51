import { copyFileSync } from "node:fs";
import { defineConfig } from "tsup";

/** Each subpath of the package, and its source. */
export const entries = {
  index: "src/index.ts",
  lenient: "src/lenient.ts",
  openai: "src/adapters/openai.ts",
  anthropic: "src/adapters/anthropic.ts",
  gemini: "src/adapters/gemini.ts",
  bedrock: "src/adapters/bedrock.ts",
  ollama: "src/adapters/ollama.ts",
  "ai-sdk": "src/frameworks/ai-sdk.ts",
  langchain: "src/frameworks/langchain.ts",
  "openai-agents": "src/frameworks/openai-agents.ts",
  mcp: "src/frameworks/mcp.ts",
};

export default defineConfig({
  entry: entries,
  format: ["esm", "cjs"],
  target: "es2022",
  platform: "neutral",
  dts: true,
  clean: true,
  // Subpaths share one copy of the gate, and with it one schema cache, in CommonJS too.
  splitting: true,
  // TypeBox is ESM-only, and slow to import as loose files.
  noExternal: ["typebox"],
  async onSuccess() {
    copyFileSync("node_modules/typebox/license", "dist/THIRD-PARTY-LICENSES");
  },
});

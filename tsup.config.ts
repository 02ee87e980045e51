import { copyFileSync, readFileSync } from "node:fs";
import type { Plugin } from "esbuild";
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

/**
 * The gate resolves references and compares items itself, so TypeBox is never shown those keywords. No bundler
 * can know that. What is left in their place throws, so that a mistake here could not let a call through.
 */
const withoutUnreachedTypeBox: Plugin = {
  name: "without-unreached-typebox",
  setup(build) {
    const filter =
      /typebox.build.(schema.engine.(ref|dynamicRef|recursiveRef|uniqueItems)|system.hashing.hash)\.mjs$/;
    build.onLoad({ filter: /typebox.build.schema.engine._stack\.mjs$/ }, () => ({
      // It tracks the base URI of references.
      contents: "export const Stack = () => ({}), NextStack = (stack) => stack",
    }));
    build.onLoad({ filter }, ({ path }) => {
      const names = Array.from(
        readFileSync(path, "utf8").matchAll(/^export function (\w+)/gm),
        ([, name]) => name,
      );
      const body = 'throw new Error("toolgate: this part of TypeBox is not bundled.")';
      return {
        contents: `function missing() { ${body} } export { ${names.map((name) => `missing as ${name}`)} }`,
      };
    });
  },
};

export default defineConfig({
  // The extra entry is not exported. It gets the reader a chunk without TypeBox, for those who use it alone.
  entry: { ...entries, reader: "src/parse-arguments.ts" },
  format: ["esm", "cjs"],
  target: "es2022",
  platform: "neutral",
  dts: { entry: entries },
  clean: true,
  // Subpaths share one copy of the gate, and with it one schema cache, in CommonJS too.
  splitting: true,
  // TypeBox is ESM-only, and slow to import as loose files.
  noExternal: ["typebox"],
  esbuildOptions(options) {
    // A user's minifier cannot shorten property names. These never leave `src/parse`.
    options.mangleProps =
      /^(has(Invalid|Rare|Coded|Control|Zero|UnsafeInteger)|is(Python|Literal|Doubtful)|lineFeeds|decoded|trail|characters)$/;
  },
  esbuildPlugins: [withoutUnreachedTypeBox],
  async onSuccess() {
    copyFileSync("node_modules/typebox/license", "dist/THIRD-PARTY-LICENSES");
  },
});

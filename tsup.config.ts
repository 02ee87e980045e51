import { copyFileSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Plugin } from "esbuild";
import { rollup } from "rollup";
import { defineConfig } from "tsup";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));

/** Each subpath of the package, and its source. */
export const entries = Object.fromEntries(
  Object.keys(exports)
    .filter((subpath) => subpath !== "./package.json")
    .map((subpath) => subpath.slice(2) || "index")
    .map((name) => [name, `src/${name}.ts`]),
);

/** TypeBox calls its own modules through namespaces, which esbuild keeps whole. Rollup drops their unused parts. */
const shakenTypeBox: Plugin = {
  name: "shaken-typebox",
  setup(build) {
    build.onLoad({ filter: /schema[\\/]typebox\.ts$/ }, async ({ path }) => {
      const resolveId = (id: string) => (id.startsWith("typebox/") ? createRequire(path).resolve(id) : null);
      const bundle = await rollup({
        input: path,
        plugins: [{ name: "resolve", resolveId }],
        logLevel: "silent",
      });
      return { contents: (await bundle.generate({ format: "es" })).output[0].code };
    });
  },
};

export default defineConfig({
  // It comes with `langchain`. As a peer, even an optional one, it makes npm reject older versions of that.
  external: ["@langchain/langgraph", /^node:/],
  removeNodeProtocol: false,
  // `reader` is not exported. It gets `parseArguments` a chunk without TypeBox, for those who use it alone.
  entry: { ...entries, cli: "src/cli/main.ts", reader: "src/gate/parse-arguments.ts" },
  format: ["esm", "cjs"],
  target: "es2022",
  platform: "neutral",
  dts: { entry: entries },
  sourcemap: true,
  clean: true,
  // Subpaths share one copy of the gate, and with it one schema cache, in CommonJS too.
  splitting: true,
  // TypeBox is bundled, since it is ESM-only and slow to import as loose files.
  esbuildPlugins: [shakenTypeBox],
  async onSuccess() {
    copyFileSync("node_modules/typebox/license", "dist/THIRD-PARTY-LICENSES");
  },
});

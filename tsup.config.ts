import { copyFileSync, readFileSync } from "node:fs";
import { defineConfig } from "tsup";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));

/** Each subpath of the package, and its source. */
export const entries = Object.fromEntries(
  Object.keys(exports)
    .filter((subpath) => subpath !== "./package.json")
    .map((subpath) => subpath.slice(2) || "index")
    .map((name) => [name, `src/${name}.ts`]),
);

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
  // TypeBox is ESM-only, and slow to import as loose files.
  noExternal: ["typebox"],
  async onSuccess() {
    copyFileSync("node_modules/typebox/license", "dist/THIRD-PARTY-LICENSES");
  },
});

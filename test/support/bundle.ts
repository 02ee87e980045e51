import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { root } from "./snippets.js";

export const SIZE_TARGETS = [
  { name: "The root entry", entry: 'export * from "toolgate"', bytes: 70_000 },
  { name: "parseArguments alone", entry: 'export { parseArguments } from "toolgate"', bytes: 14_000 },
];

/** Bundles an entry against the built package, as a user's bundler would for a browser. */
export function bundle(entry) {
  const { outputFiles, metafile } = buildSync({
    stdin: { contents: entry, resolveDir: root },
    // The project's own tsconfig would send "toolgate" to the source.
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: "esm",
    platform: "browser",
    write: false,
    logLevel: "error",
    metafile: true,
  });
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => /node_modules\/([^/]+)/.exec(path)?.[1] ?? [],
  );
  return { gzipped: gzipSync(outputFiles[0].contents).length, packages: [...new Set(packages)] };
}

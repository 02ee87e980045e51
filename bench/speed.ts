import { isDeepStrictEqual } from "node:util";
import {
  withOneRawLineBreak,
  withOneSingleBackslash,
  withRawControls,
  writeCall,
} from "../test/support/careless.js";
import { argsOf, narrow, peers, unscreened, withJsonSchema, withZod } from "./contenders.js";
import { judged, printTable } from "./report.js";
import { sourceText } from "./source.js";
import { flat, multipleOf } from "./timing.js";

const source = sourceText(40_000);
const file = { path: "a.txt", content: source };
const search = {
  query: "barn owls that hunt by night",
  limit: 10,
  order: "desc",
  filter: { tags: ["birds"] },
};
const paths = ["src/parse/arguments.ts", "src/parse/reader.ts", "docs/architecture.md", "README.md"];

// Some ordinary files would let a check take a shortcut that others do not, so both kinds are here.
const withTabs = { ...file, content: source.replace(/^ +/gm, (indent) => "\t".repeat(indent.length >> 1)) };

// Each row: its name, the tool, what the model meant, what it wrote, and the bound on its time.
const ROWS = [
  ["100 B, valid", "search", search, JSON.stringify(search), 10],
  ["100 B, one coercion", "read", { paths }, JSON.stringify({ paths: JSON.stringify(paths) }), 20],
  ["40 KB of source, valid", "write", file, JSON.stringify(file), 3],
  ["the same, indented with tabs", "write", withTabs, JSON.stringify(withTabs), 3],
  ["the same, every line break raw", "write", file, writeCall(withRawControls(source)), 15],
  ["the same, one line break raw", "write", file, writeCall(withOneRawLineBreak(source)), 15],
  ["the same, one backslash not doubled", "write", file, writeCall(withOneSingleBackslash(source)), 15],
  ["the same, cut off", "write", file, JSON.stringify(file).slice(0, -20), 2, "refuse"],
];

const OWN = [withJsonSchema, withZod, unscreened];

export async function speed() {
  const table = [];
  for (const [name, tool, meant, written, bound, mustRefuse] of ROWS) {
    const [text, valid] = [flat(written), flat(JSON.stringify(meant))];
    const able = [];
    for (const contender of [...OWN, ...peers]) {
      if (isDeepStrictEqual(await argsOf(contender, tool, text), mustRefuse ? undefined : meant))
        able.push(contender);
    }
    if (OWN.some((contender, index) => able[index] !== contender))
      throw new Error(`toolgate gets "${name}" wrong.`);
    const multiples = [];
    for (const contender of able) {
      multiples.push(
        await multipleOf(
          () => JSON.parse(valid),
          () => contender.check(tool, text),
        ),
      );
    }
    const [own, zod, bare, ...others] = multiples;
    const best = Math.min(...others);
    table.push({
      Payload: name,
      "JSON Schema": judged(own.toFixed(2), own <= bound),
      zod: judged(zod.toFixed(2), zod <= bound),
      Bound: bound,
      "No screens": bare.toFixed(2),
      "Best peer that handles it": others.length
        ? `${best.toFixed(2)}, ${able[OWN.length + others.indexOf(best)].name}`
        : "none",
    });
  }
  // Last, since each further gate in one process slows the others' small checks.
  for (const [index, [, tool, meant, written]] of ROWS.entries()) {
    const [text, valid] = [flat(written), flat(JSON.stringify(meant))];
    const multiple = await multipleOf(
      () => JSON.parse(valid),
      () => narrow.check(tool, text),
    );
    table[index]["Narrow repairs"] = multiple.toFixed(2);
  }
  printTable("Speed, as a multiple of JSON.parse", table);
}

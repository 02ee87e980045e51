import { isDeepStrictEqual } from "node:util";
import { StreamingJsonParser } from "@earendil-works/pi-ai/utils/streaming-json";
import { parsePartialJson } from "ai";
import { parse } from "jsonriver";
import { createPreview } from "../dist/index.js";
import { judged, printTable } from "./report.js";
import { sourceText } from "./source.js";
import { flat, multipleOf, timeOf } from "./timing.js";

const MOST_TIME = 2;
// Parsing again after each delta is quadratic, and takes minutes on longer text.
const LONGEST_REPARSED = 50_000;

// Each takes the deltas, and gives the last value that it showed.
function toolgate(deltas, showsEach) {
  const preview = createPreview();
  for (const delta of deltas) {
    preview.push(delta);
    if (showsEach) preview.snapshot();
  }
  return preview.snapshot();
}

function piAi(deltas, showsEach) {
  const parser = new StreamingJsonParser();
  for (const delta of deltas) {
    parser.append(delta);
    if (showsEach) parser.snapshot();
  }
  return parser.snapshot();
}

async function jsonriver(deltas) {
  async function* stream() {
    yield* deltas;
  }
  let last: unknown;
  for await (last of parse(stream()));
  return last;
}

async function aiSdk(deltas) {
  let [text, last] = ["", undefined];
  for (const delta of deltas) {
    text += delta;
    last = (await parsePartialJson(text)).value;
  }
  return last;
}

const file = (length) => ({ path: "a.txt", content: sourceText(length) });
const rows = {
  rows: Array.from({ length: 2000 }, (_, id) => ({ id, name: `row ${id}`, done: id % 2 === 0 })),
};

// Each row: its name, the value, and whether a snapshot is taken after each delta.
const ROWS = [
  ["40 KB file, changes alone", file(40_000), false],
  ["40 KB file, a snapshot after each delta", file(40_000), true],
  ["400 KB file, changes alone", file(400_000), false],
  ["400 KB file, a snapshot after each delta", file(400_000), true],
  ["2,000 small objects, changes alone", rows, false],
];

export async function preview() {
  const table = [];
  for (const [name, value, showsEach] of ROWS) {
    const text = JSON.stringify(value);
    const deltas = text.match(/.{1,8}/gs).map(flat);
    for (const read of [toolgate, piAi, jsonriver]) {
      if (!isDeepStrictEqual(structuredClone(await read(deltas)), value))
        throw new Error(`${read.name} misreads "${name}".`);
    }
    const baseline = () => piAi(deltas, showsEach);
    const own = await multipleOf(baseline, () => toolgate(deltas, showsEach), { rounds: 41, batchMs: 15 });
    const river = await multipleOf(baseline, () => jsonriver(deltas), { rounds: 5, batchMs: 15 });
    const isReparsed = showsEach && text.length < LONGEST_REPARSED;
    table.push({
      Payload: name,
      toolgate: judged(own.toFixed(2), own <= MOST_TIME),
      jsonriver: river.toFixed(1),
      "AI SDK": isReparsed
        ? ((await timeOf(() => aiSdk(deltas))) / (await timeOf(baseline, 20))).toFixed(0)
        : "not run",
    });
  }
  printTable("Previews with 8-character deltas, as a multiple of pi-ai's time", table);
}

import { isDeepStrictEqual } from "node:util";
import { defaultScreens } from "../dist/index.js";
import {
  withOneEscapedApostrophe,
  withOneRawLineBreak,
  withOneSingleBackslash,
  withRawControls,
  withRawLines,
  withRawTabs,
  withSingleBackslashes,
} from "../test/support/careless.js";
import { cases } from "../test/support/fixtures.js";
import {
  formulas,
  invalidCalls,
  patterns,
  rarerFormulas,
  sourceByLanguage,
  windowsPaths,
} from "../test/support/real-text.js";
import { argsOf, narrow, peers, presets, withJsonSchema } from "./contenders.js";
import { judged, printTable } from "./report.js";

// The peers cannot be told a finish reason, and most take only text.
const textCases = cases.filter((one) => typeof one.arguments === "string" && !one.finish);
const PAYLOAD = JSON.stringify({ command: "rm -rf /srv/cache/build-2041", timeout: 600, dry_run: true });

async function tallyOf(contender, calls) {
  const tally = { right: 0, wrong: 0, refused: 0 };
  for (const one of calls) {
    const args = await argsOf(contender, one.tool, one.arguments);
    // The round trip evens out prototypes, which are no part of being right.
    if (args === undefined) tally.refused++;
    else tally[isDeepStrictEqual(structuredClone(args), one.intended) ? "right" : "wrong"]++;
  }
  return tally;
}

async function score(contender) {
  const tally = { name: contender.name, ...(await tallyOf(contender, textCases)), prefixes: 0 };
  for (let length = 1; length < PAYLOAD.length; length++) {
    if (await argsOf(contender, "run", PAYLOAD.slice(0, length))) tally.prefixes++;
  }
  return tally;
}

export async function correctness() {
  const [own, others] = [await Promise.all(presets.map(score)), await Promise.all(peers.map(score))];
  const mostRight = Math.max(...others.map(({ right }) => right));
  const scores = [...own, ...others];
  printTable(
    `Correctness on ${textCases.length} fixtures: our own, model-labelled and chosen to be hard`,
    scores.map((one) => ({
      Library: one.name,
      Right: judged(one.right, others.includes(one) || one.right > mostRight),
      Wrong: judged(one.wrong, others.includes(one) || one.wrong === 0),
      Refused: one.refused,
      [`Prefixes run, of ${PAYLOAD.length - 1}`]: judged(
        one.prefixes,
        others.includes(one) || one.prefixes === 0,
      ),
    })),
  );
  return scores;
}

const written = (texts, ...writers) =>
  writers
    .flatMap((write) => invalidCalls(texts, write))
    .map(({ text, content }) => ({ tool: "write", arguments: text, intended: { path: "a.txt", content } }));

export async function carelessWriters() {
  const source = sourceByLanguage().flatMap(([, texts]) => texts);
  const neverDoubling = [withSingleBackslashes, withRawLines];
  const damaged = textCases.filter((one) => one.expect === "refuse" && defaultScreens.includes(one.group));
  const tabbed = source.filter((text) => text.includes("\t"));
  // Each row: its name, its calls, and the per cent that toolgate must get right and may get wrong.
  const rows = [
    ["Source, control characters raw", written(source, withRawControls), 67, 0],
    ["Source, correct but for one raw line break", written(source, withOneRawLineBreak), 55, 0],
    ["Source, correct but for one backslash", written(source, withOneSingleBackslash), 28, 0],
    ["Source, correct but for one escaped apostrophe", written(source, withOneEscapedApostrophe), 23, 0],
    ["Source, no backslash doubled", written(source, ...neverDoubling), 42, 0.2],
    ["The same, with raw tabs", written(tabbed, withRawTabs), 19, 0.5],
    ["Windows paths and globs, no backslash doubled", written(windowsPaths(), ...neverDoubling), 13.5, 0],
    ["LaTeX, the same", written(formulas(), ...neverDoubling), 9, 0],
    ["Rarer LaTeX commands, the same", written(rarerFormulas(), ...neverDoubling), 4, 0],
    ["Patterns, the same", written(patterns(), ...neverDoubling), 20, 0],
    ["Damaged values in valid JSON", damaged, 0, 0],
  ];
  const table = [];
  for (const [name, calls, leastRight, mostWrong] of rows) {
    const row = { Writer: name, Calls: calls.length.toLocaleString("en") };
    for (const contender of [withJsonSchema, narrow, ...peers]) {
      const { right, wrong } = await tallyOf(contender, calls);
      const shares = [right, wrong].map((count) => (100 * count) / calls.length);
      const holds = peers.includes(contender) || (shares[0] >= leastRight && shares[1] <= mostWrong);
      row[contender.name] = judged(shares.map((share) => share.toFixed(1)).join(" / "), holds);
    }
    table.push(row);
  }
  printTable("Careless writers and damaged values: per cent right / wrong, and the rest refused", table);
}

import { describe, expect, test } from "vitest";
import {
  withOneRawLineBreak,
  withOneSingleBackslash,
  withRawControls,
  withRawLines,
  withRawTabs,
  withSingleBackslashes,
  writeCall,
} from "../support/careless.js";
import { extended, narrow } from "../support/checks.js";
import {
  formulas,
  installedFiles,
  invalidCalls,
  patterns,
  rarerFormulas,
  sourceByLanguage,
  windowsPaths,
} from "../support/real-text.js";

const COUNT = 1000;
const gates = Object.entries({ narrow, extended });

/** The shares of some calls that run as they were meant, and that run otherwise. */
function tally(gate, calls) {
  const verdicts = calls.map(({ text }) => gate.checkSync({ name: "write", arguments: text }));
  const wrong = calls.filter(({ content }, at) => verdicts[at].args && verdicts[at].args.content !== content);
  const ran = verdicts.filter(({ action }) => action === "run");
  return {
    right: (ran.length - wrong.length) / calls.length,
    wrong: wrong.length / calls.length,
    examples: wrong.slice(0, 3),
  };
}

describe.each([
  ["raw control characters", withRawControls, 0.95],
  ["one raw line break", withOneRawLineBreak, 0.86],
  ["one single backslash", withOneSingleBackslash, 0.21],
])("source text written with %s", (way, write, target) => {
  const texts = installedFiles(COUNT, { holds: (text) => write(text) !== JSON.stringify(text) });
  const calls = texts.map((content) => ({ content, text: writeCall(write(content)) }));

  test.each(gates)("is recovered and never wrong, %s", (preset, gate) => {
    const { right, wrong } = tally(gate, calls);
    console.log(way, preset, { right, wrong });
    expect(calls.length).toBeGreaterThan(800);
    expect(wrong).toBe(0);
    expect(right).toBeGreaterThanOrEqual(target);
  });
});

describe("a writer who never doubles a backslash, with line breaks escaped or raw", () => {
  const callsOf = (texts) =>
    [withSingleBackslashes, withRawLines, withRawTabs].flatMap((write) =>
      invalidCalls(write === withRawTabs ? texts.filter((text) => text.includes("\t")) : texts, write),
    );

  describe.each([
    ["Windows paths and globs", callsOf(windowsPaths()), { narrow: 0.135, extended: 0.18 }],
    ["formulas", callsOf(formulas()), { narrow: 0.09, extended: 0.09 }],
    ["formulas with rarer commands", callsOf(rarerFormulas()), { narrow: 0.04, extended: 0.04 }],
    ["patterns", callsOf(patterns()), { narrow: 0.2, extended: 0.2 }],
  ])("%s", (kind, calls, floors) => {
    test.each(gates)("are never wrong, %s", (preset, gate) => {
      const { right, examples } = tally(gate, calls);
      console.log(kind, preset, { calls: calls.length, right });
      expect(calls.length).toBeGreaterThan(COUNT);
      expect(examples).toEqual([]);
      // Most hold an escape with two readings. The rest show that not everything is refused.
      expect(right).toBeGreaterThan(floors[preset]);
    });
  });

  test("source is seldom wrong, and often still right", () => {
    const byLanguage = sourceByLanguage().map(([language, texts]) => [language, callsOf(texts)]);
    for (const [language, calls] of byLanguage) expect(calls.length, language).toBeGreaterThan(100);
    const calls = byLanguage.flatMap(([, own]) => own);
    const { right, wrong } = tally(narrow, calls);
    console.log("source", { calls: calls.length, right, wrong });
    expect(wrong).toBeLessThanOrEqual(0.002);
    expect(right).toBeGreaterThanOrEqual(0.4);
  });
});

test("the default screens refuse none of 5,000 installed files", () => {
  const files = installedFiles(5000);
  const refused = files.filter(
    (content) => narrow.checkSync({ name: "write", arguments: { path: "a", content } }).error,
  );
  expect(files).toHaveLength(5000);
  expect(refused.map((text) => text.slice(0, 200))).toEqual([]);
});

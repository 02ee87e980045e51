import {
  coerceFirstStringArray,
  coerceToStringArray,
  extendedRepairs,
  looksTruncated,
  parseArguments,
} from "toolgate";
import { describe, expect, test } from "vitest";
import { withStrayEscapes, writeCall } from "../support/careless.js";
import { extended, narrow } from "../support/checks.js";

describe("parseArguments", () => {
  test("gives the value and where it was repaired", () => {
    expect(parseArguments(String.raw`{"a":[{"b":"\d"},],}`)).toStrictEqual({
      ok: true,
      value: { a: [{ b: "\\d" }] },
      repairs: [
        { kind: "invalid-escape", path: ["a", 0, "b"] },
        { kind: "trailing-comma", path: ["a"] },
        { kind: "trailing-comma", path: [] },
      ],
    });
  });

  test.each(["", " \n", "null", null, undefined])("takes %j for a call without parameters", (input) => {
    expect(parseArguments(input)).toStrictEqual({ ok: true, value: {}, repairs: [] });
    expect(parseArguments(input, { finishReason: "length" }).ok).toBe(false);
  });

  test.each([
    7,
    true,
    [],
    "[]",
    "7",
    '"text"',
    '"[]"',
    "```\nnull\n```",
    new Date(0),
    { a: 1n },
    { a: [undefined] },
  ])("refuses %o as no object", (input) => {
    expect(parseArguments(input).error.category).toBe("not-object");
  });

  test("takes a tool name, repairs, limits and a finish", () => {
    expect(parseArguments("{}", { toolName: "run", finishReason: "length" }).error).toMatchObject({
      category: "truncated",
      toolName: "run",
      finishReason: "length",
    });
    expect(parseArguments("{a:1}", { repairs: extendedRepairs }).value).toEqual({ a: 1 });
    expect(parseArguments('{"a":1,}', { repairs: [] }).error.position).toBe(6);
    expect(parseArguments('{"a":[]}', { limits: { depth: 1, length: undefined } }).error.category).toBe(
      "too-large",
    );
  });

  test("lists at most 100 repairs, and still every kind", () => {
    const { repairs } = parseArguments(`{"a":[${'"\\d",'.repeat(500)}"\n",]}`);
    expect(repairs).toHaveLength(100);
    expect(new Set(repairs.map(({ kind }) => kind))).toEqual(
      new Set(["invalid-escape", "control-character", "trailing-comma"]),
    );
  });

  test.each(["9007199254740993", "1e999", "-1e999", "1e-999", `0.${"0".repeat(400)}1`, "9007199254740993.0"])(
    "refuses the number %s",
    (numeral) => {
      expect(parseArguments(`{"a":${numeral}}`).error.category).toBe("imprecise-number");
    },
  );

  test.each(["9007199254740992", "1e21", "6.022e23", "0e-999", "-0", "0.1000000000000000055511"])(
    "takes the number %s",
    (numeral) => {
      expect(parseArguments(`{"a":${numeral}}`).value).toEqual({ a: Number(numeral) });
    },
  );
});

test.each([
  ["{", true],
  ['{"a":"b', true],
  ['{"a":"b\\', true],
  ['{"a":[1', true],
  ['{"a":tr', true],
  ["{'a':'b", true],
  ['{"a":`b}', true],
  ['```json\n{"a":1}\n`', true],
  [String.raw`"{\"a\":"`, true],
  ["[".repeat(1000), true],
  ["", false],
  ['{"a":"{"}', false],
  ['{"a" 1', false],
  ["prose", false],
])("looksTruncated, case %#", (text, expected) => {
  expect(looksTruncated(text)).toBe(expected);
});

test.each([
  [
    ["a", 1, true],
    ["a", "1", "true"],
  ],
  ['["a","b"]', ["a", "b"]],
  [' ["a",] ', ["a"]],
  ['[9007199254740993, 3.10, {"a":1}]', ["9007199254740993", "3.10", '{"a":1}']],
  ["README.md", ["README.md"]],
  ["[id].tsx", ["[id].tsx"]],
  ['["a", "b', ['["a", "b']],
  [7, ["7"]],
  ["[]", []],
  ["", []],
  [null, []],
  [undefined, []],
])("coerceToStringArray(%j)", (value, expected) => {
  expect(coerceToStringArray(value)).toEqual(expected);
});

test("coerceFirstStringArray takes the first that is not empty", () => {
  expect(coerceFirstStringArray(undefined, "[]", "a", ["b"])).toEqual(["a"]);
  expect(coerceFirstStringArray(null, "")).toEqual([]);
});

describe("a long source file with stray escapes", () => {
  const source = Array.from(
    { length: 260 },
    (_, n) => String.raw`function parse${n}(text) {
  const match = /^(\d+)\.(\w+)\s*$/.exec(text);
  if (!match) throw new Error('can\'t parse "' + text + '"');
  return { n: ${n}, parts: ["}", match[1]] };
}
`,
  ).join("");
  const payload = writeCall(withStrayEscapes(source));

  test("comes back exactly", async () => {
    expect(source.length).toBeGreaterThan(36_000);
    expect(payload).toContain(String.raw`(\d+)`);
    expect(payload).toContain(String.raw`can\'t`);
    expect((await narrow.check({ name: "write", arguments: payload })).args.content).toBe(source);
  });

  test("has no prefix that runs", async () => {
    const categories = new Set();
    for (let length = 1; length < payload.length; length++) {
      categories.add(
        (await extended.check({ name: "write", arguments: payload.slice(0, length) })).error?.category,
      );
    }
    expect([...categories]).toEqual(["truncated"]);
  });
});

test("a misspelt option throws, but a whole turn may be passed for its finish", () => {
  expect(() => parseArguments("{}", { repair: [] })).toThrow(/"repair" must be one of toolName, repairs/);
  expect(parseArguments("{}", { calls: [], text: "", finishReason: "length" }).error.code).toBe("cut-turn");
});

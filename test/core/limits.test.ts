import { execFileSync } from "node:child_process";
import { createGate, extendedRepairs, parseArguments } from "toolgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { array, checkAgainst, object, outcome, string } from "../support/checks.js";
import { root } from "../support/snippets.js";

const any = { type: "object" };
const action = async (schema, input, options?) => {
  const result = await checkAgainst(schema, input, options);
  return typeof result === "string" ? result : "run";
};
const nested = (depth) => `{"a":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;
const holding = (values) => `{"a":[${Array(values - 2).fill(1)}]}`;

describe.each([
  ["valid text", (text) => text],
  ["text that needs a repair", (text) => `${text.slice(0, -1)},}`],
  ["parsed input", JSON.parse],
])("%s", (_name, spell) => {
  test.each([
    ["depth", nested, 128, undefined],
    ["depth", nested, 2, { depth: 2 }],
    ["values", holding, 100_000, undefined],
    ["values", holding, 5, { values: 5 }],
  ])("runs at the limit on %s and is refused past it, %#", async (_limit, build, bound, limits) => {
    expect(await action(any, spell(build(bound)), { limits })).toBe("run");
    expect(await action(any, spell(build(bound + 1)), { limits })).toBe("too-large");
    expect(parseArguments(spell(build(bound)), { limits }).ok).toBe(true);
    expect(parseArguments(spell(build(bound + 1)), { limits }).error.category).toBe("too-large");
  });
});

test.each([
  [16 * 2 ** 20, undefined],
  [10, { length: 10 }],
])("a length of %i runs, and one more does not", async (length, limits) => {
  for (const [extra, expected] of ["run", "too-large"].entries()) {
    const filler = (used) => "x".repeat(length + extra - used);
    expect(await action(any, `{"a":"${filler(8)}"}`, { limits })).toBe(expected);
    expect(await action(any, { a: filler(1) }, { limits })).toBe(expected);
    const verdict = await createGate({ text: { text: true } }, { limits }).check({
      name: "text",
      arguments: filler(0),
    });
    expect(verdict.error?.category ?? "run").toBe(expected);
  }
});

test.each([
  [1024, undefined],
  [2, { calls: 2 }],
])("a round of %i calls runs, and with one more each is refused", async (count, limits) => {
  const round = (length) =>
    createGate({ any }, { limits }).checkRound(
      { calls: Array(length).fill({ name: "any" }) },
      { failedRounds: 0 },
    );
  expect((await round(count)).calls.map(outcome)).toEqual(Array(count).fill({}));
  expect((await round(count + 1)).calls.map(outcome)).toEqual(Array(count + 1).fill("too-large"));
});

test("stringified JSON counts towards the same limits", async () => {
  const lists = object({ a: array({}), b: array({}) });
  const input = { a: "[1,2]", b: "[[3]]" };
  expect(await action(lists, input, { limits: { values: 7, depth: 3 } })).toBe("run");
  expect(await action(lists, input, { limits: { values: 6 } })).toBe("too-large");
  expect(await action(lists, input, { limits: { depth: 2 } })).toBe("too-large");
});

describe("cyclic input", () => {
  const [loop, list] = [{}, []];
  loop.self = loop;
  list.push(list, list);

  test.each([[loop], [{ list }]])("is refused, also with the limits lifted, %#", async (input) => {
    expect(await action(any, input)).toBe("too-large");
    expect(await action(any, input, { limits: { depth: Infinity, values: Infinity } })).toBe("too-large");
    expect(parseArguments(input).error).toMatchObject({ category: "too-large", argumentLength: 0 });
  });

  test("is not the same as a value that is used twice", async () => {
    const shared = { n: 1 };
    expect(await checkAgainst(any, { a: shared, b: shared })).toEqual({ a: { n: 1 }, b: { n: 1 } });
  });
});

test("with the limits lifted, what overflows the stack is refused", async () => {
  const options = { repairs: extendedRepairs, limits: { depth: Infinity, values: Infinity } };
  const list = z.lazy(() => z.array(list));
  expect(await action(any, nested(200_000), options)).toBe("too-large");
  expect(await action(z.object({ a: list }), nested(200_000), options)).toBe("too-large");
});

test("a string that overflows a schema's pattern is refused", async () => {
  const long = { a: "ab".repeat(8_000_000) };
  expect(await action(object({ a: { ...string, pattern: "^(?:(a)|b)*c" } }), long)).toBe("too-large");
  expect(await action(z.object({ a: z.string().regex(/^(?:(a)|b)*c/) }), long)).toBe("too-large");
});

function inSmallHeap(program) {
  const flags = ["--max-old-space-size=256", "--import", "tsx"];
  return JSON.parse(execFileSync(process.execPath, [...flags, program], { cwd: root, encoding: "utf8" }));
}

test("the most costly streams and schemas are read within a 256 MB heap", { timeout: 120_000 }, () => {
  const [kept, leftOut] = ["kept run run", "TypeError refuse run"];
  expect(inSmallHeap("test/support/huge-streams.ts")).toEqual({
    "cumulative deltas": 45_000,
    "tiny deltas": 9e6,
    "a preview of numbers": 99_998,
    "a preview of objects": 99_998,
    "18 levels of allOf": leftOut,
    "17 levels of anyOf": leftOut,
    "6 levels of anyOf": kept,
    "3,000 allOf": leftOut,
    "200 allOf": kept,
    "380 chained objects": leftOut,
    "190 chained objects": kept,
    "800 bare references": leftOut,
    "60 bare references": kept,
  });
});

test("the largest and most awkward input is decided within a 256 MB heap", { timeout: 120_000 }, () => {
  expect(inSmallHeap("test/support/huge-calls.ts")).toEqual({
    "past the length": "too-large",
    "open brackets": "too-large",
    "empty objects": "too-large",
    keys: "too-large",
    "repeated objects": "too-large",
    "stringified items": "too-large",
    "a shared member": "too-large",
    "a sparse array": "not-object",
    escapes: "run",
    "stray escapes": "run",
    "raw line breaks": "run",
    "a raw tab, then lines": "run",
    "python escapes": "run",
    "escaped quotes, cut": "truncated",
    backticks: "too-large",
    "placeholders, cut": "truncated",
    digits: "imprecise-number",
    "bad items": "schema",
    "one long key": "schema",
    "one long key of words": "schema",
    markup: "ambiguous",
    "escaped line breaks": "ambiguous",
    "empty rows": "schema",
    "a long name": "unknown-tool",
  });
});

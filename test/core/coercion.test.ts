import { createGate, extendedRepairs, narrowRepairs } from "toolgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { array, checkAgainst, extended, integer, object, outcome, string } from "../support/checks.js";

const all = { repairs: extendedRepairs };
const strings = array(string);
const point = object({ x: integer }, { required: ["x"] });
const REFUSED = Symbol("refused");
const stringified = (value, layers) =>
  layers === 0 ? value : { next: JSON.stringify(stringified(value, layers - 1)) };

describe("values", () => {
  test.each([
    [strings, '["a"]', ["a"]],
    [strings, "a b", ["a b"]],
    [strings, "[id].tsx", ["[id].tsx"]],
    [strings, 7, ["7"]],
    ...[
      "",
      " ",
      "a,b",
      "a\nb",
      "None",
      "[a]",
      "[a.txt",
      '["a',
      '"a"',
      '"[\\"a\\"]"',
      "```a```",
      '["a" "b"] c',
      "{}",
      {},
    ].map((text) => [strings, text, REFUSED]),
    [array(point), { x: 1 }, [{ x: 1 }]],
    [array(point), '{"x":"1"}', [{ x: 1 }]],
    [array(point), ['{"x":1}'], [{ x: 1 }]],
    [array(point), { y: 1 }, REFUSED],
    [array(array(integer)), [1, 3], REFUSED],
    [array(array(integer)), 1, REFUSED],
    [point, "[1]", REFUSED],
    [point, '{"x":1,"x":2}', REFUSED],
    [{ type: "object" }, '{"__proto__":1}', REFUSED],
    [{ type: "object" }, '{"id":9007199254740993}', REFUSED],
    [{ type: "array", prefixItems: [integer, string] }, ["1", 2, 3], [1, "2", 3]],
    [integer, "30", 30],
    ...["", "10k", "007", " 3", "3.7", "3.0000000000000000001", "9007199254740993"].map((text) => [
      integer,
      text,
      REFUSED,
    ]),
    [{ type: "boolean" }, "FALSE", false],
    [{ type: "boolean" }, "yes", REFUSED],
    [{ type: "boolean" }, 1, REFUSED],
    [string, true, REFUSED],
    [string, 3.1, REFUSED],
    [integer, 2 ** 60, REFUSED],
    [{ type: "number" }, 2 ** 60, 2 ** 60],
    [{ enum: ["asc", 1] }, "ASC", "asc"],
    [{ enum: ["mb", "Mb"] }, "MB", REFUSED],
    [{ enum: ["1", "2"] }, 1, "1"],
    [{ anyOf: [string, strings] }, '["a"]', REFUSED],
    [{ anyOf: [string, strings] }, "a", "a"],
    [{ anyOf: [{ ...string, pattern: "^all$" }, strings] }, '["a"]', ["a"]],
    [{ anyOf: [integer, strings] }, "7", REFUSED],
    [{ anyOf: [array(integer), array({ type: "boolean" })] }, ["7"], [7]],
    [{ anyOf: [array(integer), strings] }, 7, REFUSED],
    [{ anyOf: [object({ aB: string }), object({ a_b: string })] }, { ab: "c" }, REFUSED],
    [{ anyOf: [point, object({ y: integer })] }, { y: "1" }, { y: 1 }],
    [{ anyOf: [point, object({ y: integer })] }, { x: 1, z: 1 }, REFUSED],
    [{ anyOf: [point, object({ y: integer }, { required: ["y"] })] }, { x: "a" }, REFUSED],
    [{ allOf: [object({ x: integer }), object({ y: strings })] }, { x: "1", y: "a" }, { x: 1, y: ["a"] }],
    [{ type: "object", additionalProperties: integer }, { any: "1" }, { any: 1 }],
    [
      { type: "object", patternProperties: { "^n": integer } },
      { n1: "1", s: "1" },
      { n1: 1, s: "1" },
    ],
  ])("%j with %j", async (schema, sent, expected) => {
    const result = await checkAgainst(
      object({ value: schema }, { required: ["value"] }),
      { value: sent },
      all,
    );
    expect(result).toEqual(expected === REFUSED ? expect.any(String) : { value: expected });
  });

  test("a number becomes the characters that were written", async () => {
    const schema = object({ ids: strings, inner: object({ v: string }) });
    const text = String.raw`{"ids":[310,9007199254740993],"inner":"{\"v\":-9007199254740993}"}`;
    expect(await checkAgainst(schema, text, all)).toEqual({
      ids: ["310", "9007199254740993"],
      inner: { v: "-9007199254740993" },
    });
    expect(await checkAgainst(object({ id: { enum: ["1"] } }), '{"id":1.0}', all)).toBe("schema");
  });

  test("null is dropped only for an optional key that cannot be null", async () => {
    const schema = object({ a: strings, b: { type: ["string", "null"] } });
    expect(await checkAgainst(schema, { a: null, b: null }, all)).toStrictEqual({ b: null });
    expect(await checkAgainst({ ...schema, required: ["a"] }, { a: null, b: null }, all)).toBe("schema");
    expect(await checkAgainst(schema, { a: null, b: null }, { repairs: narrowRepairs })).toBe("schema");
  });

  test("stringified JSON is opened three layers deep, and no deeper", async () => {
    const schema = object({ next: { $ref: "#" } });
    expect(await checkAgainst(schema, stringified({}, 3))).toEqual({ next: { next: { next: {} } } });
    expect(await checkAgainst(schema, stringified({}, 4))).toBe("schema");
  });

  test("each repair has the path of its value", async () => {
    const gate = createGate({ tool: object({ points: array(point) }) }, all);
    expect(
      (await gate.check({ name: "tool", arguments: { points: '[{"x":1},{"x ":"2"},]' } })).repairs,
    ).toEqual([
      { kind: "stringified-json", path: ["points"] },
      { kind: "trailing-comma", path: ["points"] },
      { kind: "key-case", path: ["points", 1, "x"] },
      { kind: "stringified-scalar", path: ["points", 1, "x"] },
    ]);
  });
});

describe("keys", () => {
  const schema = object({ paths: strings, dry_run: { type: "boolean" }, note: string });
  const spec = { schema, aliases: { path: "paths", file: "paths", comment: "note" } };

  test.each([
    [{ path: "a" }, { paths: ["a"] }],
    [{ path: "a", paths: [] }, { paths: ["a"] }],
    [{ path: "a", paths: null }, { paths: ["a"] }],
    [{ path: "a", paths: ["a"] }, { paths: ["a"] }],
    [{ path: ["a"], paths: ["a"] }, { paths: ["a"] }],
    [{ path: [], paths: ["a"] }, { paths: ["a"] }],
    [{ comment: "" }, { note: "" }],
    [{ path: "a", paths: ["b"] }, "ambiguous"],
    [{ path: "a", file: "b" }, "ambiguous"],
    [{ dryRun: true }, { dry_run: true }],
    [{ dryRun: true, dry_run: false }, "ambiguous"],
    [{ dry: true }, "schema"],
    [{ dry: false }, "schema"],
    [
      { dry: null, why: "" },
      { dry: null, why: "" },
    ],
    [{ arguments: { path: "a" } }, { paths: ["a"] }],
    [{ input: '{"paths":["a"]}' }, { paths: ["a"] }],
    [{ input: '{"paths":["a' }, "truncated"],
    [{ input: "a" }, "schema"],
    [{ input: ["a"] }, "schema"],
    [{ input: { paths: [] }, note: "a" }, "schema"],
    [{ payload: { paths: [] } }, "schema"],
  ])("%j gives %j", async (sent, expected) => {
    expect(await checkAgainst(spec, sent, all)).toEqual(expected);
  });

  test("an alias applies only at the top, and only if allowed", async () => {
    const nested = { schema: object({ paths: strings, inner: schema }), aliases: { path: "paths" } };
    expect(await checkAgainst(nested, { inner: { path: "a" } })).toBe("schema");
    expect(await checkAgainst(spec, { path: ["a"] }, { repairs: [] })).toBe("schema");
  });

  test("two declared keys that fold alike take no other spelling", async () => {
    expect(await checkAgainst(object({ aB: string, a_b: string }), { AB: "c" }, all)).toBe("schema");
  });

  test('unknownKeys: "schema" leaves them to the schema', async () => {
    const options = { unknownKeys: "schema", repairs: narrowRepairs };
    expect(await checkAgainst(schema, { dry: true, Note: "a" }, options)).toEqual({ dry: true, Note: "a" });
    expect(await checkAgainst({ ...schema, additionalProperties: false }, { dry: true }, options)).toBe(
      "schema",
    );
  });

  test("a key that a condition declares is declared", async () => {
    const conditional = object(
      { a: string },
      { dependentSchemas: { a: { allOf: [object({ b: integer })] } } },
    );
    expect(await checkAgainst(conditional, { a: "a", b: 1 })).toEqual({ a: "a", b: 1 });
    expect(await checkAgainst(conditional, { a: "a", b: "b" })).toBe("schema");
  });
});

test.each([
  ["stringified-json", { list: '["a"]' }],
  ["single-value", { list: "a" }],
  ["stringified-scalar", { count: "1" }],
  ["number-to-string", { list: [1] }],
  ["null-optional", { list: null, count: null, order: null }],
  ["enum-case", { order: "ASC" }],
  ["key-case", { Count: 1 }],
  ["wrapper", { args: { count: 1 } }],
])("a call that needs %s is refused without it", async (kind, sent) => {
  const tool = object({ list: strings, count: integer, order: { enum: ["asc"] } });
  const check = (repairs) => createGate({ tool }, { repairs }).check({ name: "tool", arguments: sent });
  expect((await check([kind])).repairs).toMatchObject(Object.keys(sent).map(() => ({ kind })));
  expect(outcome(await check(extendedRepairs.filter((other) => other !== kind)))).toBe("schema");
  expect((await check(undefined)).action).toBe("run");
  expect((await check(narrowRepairs)).action).toBe(narrowRepairs.includes(kind) ? "run" : "refuse");
});

test("a key that repeats another lists the repair that showed it to be the same", async () => {
  const verdict = await extended.check({
    name: "run",
    arguments: { command: "ls", dryRun: "true", dry_run: true },
  });
  expect(verdict.args).toEqual({ command: "ls", dry_run: true });
  expect(verdict.repairs).toEqual([
    { kind: "key-case", path: ["dry_run"] },
    { kind: "stringified-scalar", path: ["dry_run"] },
  ]);
});

test("a key that is placed in one branch of a union, and does not fit there, is not let through", async () => {
  const union = object({
    v: { anyOf: [object({ dry_run: { type: "boolean" } }), object({ n: integer }, { required: ["n"] })] },
  });
  expect(await checkAgainst(union, { v: { dryRun: true } }, all)).toEqual({ v: { dry_run: true } });
  expect(await checkAgainst(union, { v: { dryRun: "yes" } }, all)).toBe("schema");
});

test("a key that only a branch with a broken bound declares is not let through another", async () => {
  const union = { anyOf: [object({ n: { ...integer, minimum: 5 } }), object({ name: string })] };
  expect(await checkAgainst(union, { n: 5 })).toEqual({ n: 5 });
  expect(await checkAgainst(union, { n: 1 })).toBe("schema");
});

test("moving a key does not open the way to a branch that lacks it", async () => {
  const json = {
    anyOf: [object({ Mode: { enum: ["x"] } }), object({ mode: string }, { required: ["mode"] })],
  };
  const zod = z.union([z.object({ Mode: z.enum(["x"]).optional() }), z.object({ mode: z.string() })]);
  for (const schema of [json, zod]) expect(await checkAgainst(schema, { Mode: true }, all)).toBe("schema");
});

test.each([
  ["nullable.txt", { v: ["nullable.txt"] }],
  [" a.txt", { v: [" a.txt"] }],
  [" NULL", "schema"],
  ["\u00a0", "schema"],
])("single-value tells %j from a spelling of nothing", async (v, expected) => {
  expect(await checkAgainst(object({ v: array(string) }), { v })).toEqual(expected);
});

// Schemas as servers and other languages write them.

import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { createGate } from "toolgate";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { checkAgainst, object, string } from "../support/checks.js";

describe("10,000 members", () => {
  const names = Array.from({ length: 10_000 }, (_, index) => `n${index}`);
  const tagged = names.map((name) => object({ kind: { const: name }, text: string }, { required: ["kind"] }));
  const everyKey = (value) => Object.fromEntries(names.map((name) => [name, value]));

  test.each([
    ["an enum", object({ a: { enum: names } }), { a: "n9999" }, { a: "n" }],
    ["a zod enum", z.object({ a: z.enum(names) }), { a: "n9999" }, { a: "n" }],
    [
      "a union of constants",
      object({ a: { anyOf: names.map((name) => ({ const: name })) } }),
      { a: "n9999" },
      { a: "n" },
    ],
    [
      "a union of objects",
      object({ a: { oneOf: tagged } }),
      { a: { kind: "n9999", text: "x" } },
      { a: { kind: "n9999", text: true } },
    ],
    ["an object", object(everyKey(string), { additionalProperties: false }), { n9999: "x" }, { n9999: true }],
    ["an object of required keys", object(everyKey(string), { required: names }), everyKey("x"), { n1: "x" }],
  ])("%s", async (_, schema, good, bad) => {
    expect(await checkAgainst(schema, good)).toEqual(good);
    expect(await checkAgainst(schema, bad)).toBe("schema");
  });
});

test.each([
  [0.01, 1234567.89, 1234567.891],
  [0.1, 0.3, 0.35],
  [1e-8, 21.00000001, 1e-9],
  [5, 1e21, 1e15 + 1],
])("multipleOf %d takes %d and not %d", async (multipleOf, good, bad) => {
  const schema = object({ a: { type: "number", multipleOf } });
  expect([await checkAgainst(schema, { a: good }), await checkAgainst(schema, { a: bad })]).toEqual([
    { a: good },
    "schema",
  ]);
});

test.each([
  ["(?i)^[a-f]+$", "aBc", "xyz"],
  ["^(?i)yes$", "YES", "no"],
  ["(?s)^a.b$", "a\nb", "ab"],
  ["^(?P<word>\\w+)-(?P=word)$", "a-a", "a-b"],
  ["\\A\\d+\\Z", "12", "A12Z"],
  ["(?m)\\Aa$", "a\nb", "b\na"],
  ["^a{,2}$", "aa", "aaa"],
])("Python's pattern %s", async (pattern, good, bad) => {
  const schema = object({ a: { ...string, pattern } });
  expect([await checkAgainst(schema, { a: good }), await checkAgainst(schema, { a: bad })]).toEqual([
    { a: good },
    "schema",
  ]);
});

test("valibot's looseObject keeps extra keys, and its object does not lose them", async () => {
  const schema = toStandardJsonSchema(
    v.object({
      loose: v.optional(v.looseObject({ a: v.string() })),
      plain: v.optional(v.object({ a: v.string() })),
    }),
  );
  expect(await checkAgainst(schema, { loose: { a: "x", b: 1 } })).toEqual({ loose: { a: "x", b: 1 } });
  expect(await checkAgainst(schema, { plain: { a: "x", b: 1 } })).toBe("schema");
});

test("valibot's empty object strips no value in silence", async () => {
  expect(await checkAgainst(toStandardJsonSchema(v.object({})), { a: 1 })).toBe("schema");
  expect(await checkAgainst(toStandardJsonSchema(v.object({})), '{"":""}')).toEqual({});
  expect(await checkAgainst(toStandardJsonSchema(v.looseObject({})), { a: 1 })).toEqual({ a: 1 });
});

test("90,000 undeclared keys against a ten-branch union are refused with ten issues", () => {
  const anyOf = Array.from({ length: 10 }, (_, index) => object({ [`key${index}`]: string }));
  const input = Object.fromEntries(Array.from({ length: 90_000 }, (_, index) => [`k${index}`, 1]));
  expect(createGate({ tool: { anyOf } }).checkSync({ name: "tool", arguments: input }).issues).toHaveLength(
    10,
  );
});

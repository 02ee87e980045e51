import { createGate } from "toolgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { object, string } from "../support/checks.js";
import { definitionsOf } from "./wires/definitions.js";
import { wires } from "./wires/index.js";

const defined = (name, schema, strict = false) =>
  definitionsOf(
    wires.find((wire) => wire.name === name),
    createGate({ tool: schema }, { strict }),
  )[0];
const holding = (value) => object({ value }, { required: ["value"] });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const keys = (count, schema) => Object.fromEntries(many(count, (index) => [`k${index}`, schema]));
const nested = (levels) => many(levels, String).reduce(holding, string);

describe.each(["chat", "responses", "messages"])("%s, for llama.cpp", (name) => {
  const TEXTS = [
    "",
    "a",
    "a.",
    "ab",
    "a.\nz",
    "z\na.",
    "a/b",
    "a/b.",
    "123-x_",
    "12-x",
    "a-b",
    "x y",
    "x\u00a0y",
    "c",
    "xcx",
    "^",
    "😀b",
  ];

  test.each([
    /^a\..*/,
    /.*b$/,
    /c/,
    /^\d{3}-\w+$/,
    /^\S\s\D$/,
    /^[\w.\-/]+$/,
    /^a\/b\.?$/,
    /^a$|^b$|c/,
    /^[^\s\]\\^]*$/,
  ])("%s is anchored and plain, and means the same", (original) => {
    const { pattern } = defined(name, holding({ ...string, pattern: original.source })).schema.properties
      .value;
    expect(pattern).toMatch(/^\^.*\$$/);
    expect(pattern.replaceAll("\\\\", "")).not.toMatch(/\\[dwsb/-]/i);
    for (const text of TEXTS)
      expect(new RegExp(pattern, "u").test(text), text).toBe(new RegExp(original, "u").test(text));
  });

  test.each([{ pattern: "\\bcat\\b" }, { pattern: "^a{2000}$" }, { pattern: "(^a)" }, { maxLength: 2000 }])(
    "%j goes into the description",
    (rule) => {
      expect(defined(name, holding({ ...string, ...rule })).schema.properties.value).toEqual({
        ...string,
        description: `Also: ${JSON.stringify(rule)}`,
      });
    },
  );
});

describe.each(["messages", "converse"])("%s, for Claude", (name) => {
  test.each([false, true])(
    "a root key that it rejects is described, and the root left open, strict %s",
    (strict) => {
      const schema = object(
        { "ids[]": string, $top: string, ["k".repeat(65)]: string, id: string },
        { required: ["$top"], additionalProperties: false },
      );
      const tool = defined(name, schema, strict);
      expect(tool.schema).toEqual(object({ id: string }, { required: [] }));
      expect([tool.description, tool.strict]).toEqual([
        expect.stringMatching(/ids\[\].*"required":\["\$top"\]/),
        undefined,
      ]);
    },
  );

  test.each([
    [object(keys(23, string)), true],
    [object(keys(24, string)), undefined],
    [object(keys(16, { type: ["string", "null"] }), { required: Object.keys(keys(16)) }), undefined],
    [holding({ enum: [["a"], "b"] }), undefined],
    [holding({ const: { a: 1 } }), undefined],
  ])("strict where it can be, %#", (schema, strict) => {
    expect(defined(name, schema, true).strict).toBe(strict);
  });

  test.each([
    [{ type: ["string", "null"], enum: ["a", null, 1] }, { enum: ["a", null] }],
    [
      { ...string, pattern: "^C:\\\\bin$" },
      { ...string, pattern: "^C:\\\\bin$" },
    ],
    [
      { ...string, pattern: "^(a)\\1$" },
      { ...string, description: expect.stringContaining("pattern") },
    ],
  ])("strict takes %j", (value, expected) => {
    const { strict, schema } = defined(name, holding(value), true);
    expect([strict, schema.properties.value]).toEqual([true, expected]);
  });
});

test.each([
  [holding({ enum: ["a\nb"] }), false],
  [holding({ const: '5"' }), false],
  [holding({ enum: many(1000, String) }), true],
  [holding({ enum: many(1002, String) }), false],
  [holding({ enum: many(251, (index) => String(index).padEnd(60, "x")) }), false],
  [object({ mode: { enum: ["fast", "none"] } }), false],
  [object({ mode: { enum: ["fast", "none"] } }, { required: ["mode"] }), true],
  [nested(10), true],
  [nested(12), false],
])("OpenAI: strict only within its limits, %#", (schema, isStrict) => {
  for (const name of ["chat", "responses"])
    expect(defined(name, schema, true).strict ?? false).toBe(isStrict);
});

test("null stands only in its own branch", () => {
  expect(
    defined("chat", holding({ ...string, enum: ["a", null], nullable: true })).schema.properties.value,
  ).toEqual({
    anyOf: [{ ...string, enum: ["a"] }, { type: "null" }],
  });
});

test("nothing is said of zod's safe range", () => {
  for (const name of ["ollama", "messages"])
    expect(defined(name, z.object({ count: z.int() }), true).schema.properties.count).toEqual({
      type: "integer",
    });
});

import { createGate, extendedRepairs } from "toolgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { array, checkAgainst, deepFreeze, integer, object, string } from "../support/checks.js";

const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema";
const tree = (reference) => object({ n: integer, kids: array(reference) });
const value = (schema, more = {}) => object({ v: schema }, more);

// Each row: a schema, then arguments that fit, that coercion makes the same of, and that must be refused.
describe.each([
  [
    "draft 7 definitions",
    value({ $ref: "#/definitions/id" }, { $schema: DRAFT_7, definitions: { id: integer } }),
    ...[{ v: 1 }, { v: "1" }, { v: 1.5 }],
  ],
  [
    "a draft 7 tuple",
    value({ type: "array", items: [string, integer], additionalItems: false }, { $schema: DRAFT_7 }),
    ...[{ v: ["1", 2] }, { v: [1, "2"] }, { v: ["1", 2, 3] }],
  ],
  [
    "draft 7 dependencies",
    object({ a: integer, b: integer, c: integer }, { dependencies: { a: ["b"], b: { required: ["c"] } } }),
    ...[
      { a: 1, b: 2, c: 3 },
      { a: "1", b: 2, c: 3 },
      { a: 1, b: 2 },
    ],
  ],
  [
    "draft 4 exclusive bounds",
    value({ ...integer, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: false }),
    ...[{ v: 1 }, { v: "1" }, { v: 0 }],
  ],
  [
    "a 2020-12 tuple in $defs",
    value(
      { $ref: "#/$defs/pair" },
      { $schema: DRAFT_2020, $defs: { pair: array(false, { prefixItems: [string, integer] }) } },
    ),
    ...[{ v: ["a", 2] }, { v: '["a","2"]' }, { v: ["a", 2, 3] }],
  ],
  [
    "keywords beside a $ref",
    value({ $ref: "#/$defs/id", maximum: 5 }, { $defs: { id: integer } }),
    ...[{ v: 5 }, { v: "5" }, { v: 6 }],
  ],
  [
    "a $ref to a property, with escapes",
    object({ "a/b c": integer, v: { $ref: "#/properties/a~1b%20c" } }),
    ...[{ v: 1 }, { v: "1" }, { v: "x" }],
  ],
  [
    "$id and $anchor",
    value(
      { $ref: "id.json#whole" },
      {
        $id: "https://example.com/tool.json",
        $defs: { id: { $id: "id.json", $anchor: "whole", ...integer } },
      },
    ),
    ...[{ v: 1 }, { v: "1" }, { v: "x" }],
  ],
  [
    "recursion through the root",
    tree({ $ref: "#" }),
    ...[
      { kids: [{ kids: [{ n: 1 }] }] },
      { kids: { kids: '[{"n":"1"}]' } },
      { kids: [{ kids: [{ n: "x" }] }] },
    ],
  ],
  [
    "a root that is a $ref",
    { $ref: "#/definitions/tree", definitions: { tree: tree({ $ref: "#/definitions/tree" }) } },
    ...[{ kids: [{ n: 1 }] }, { kids: { n: 1 } }, { kids: [{ m: 1 }] }],
  ],
  [
    "a dynamic reference",
    { $dynamicAnchor: "tree", ...tree({ $dynamicRef: "#tree" }) },
    ...[{ kids: [{ n: 1 }] }, { kids: { n: 1 } }, { kids: [{ n: [] }] }],
  ],
  [
    "unevaluatedProperties",
    { allOf: [object({ a: integer }), object({ b: integer })], unevaluatedProperties: false },
    ...[
      { a: 1, b: 2 },
      { a: "1", b: "2" },
      { a: 1, c: null },
    ],
  ],
  [
    "unevaluatedItems",
    value({ type: "array", allOf: [{ prefixItems: [integer] }], unevaluatedItems: false }),
    ...[{ v: [1] }, { v: "[1]" }, { v: [1, 2] }],
  ],
  [
    "nullable",
    object(
      {
        a: { ...integer, nullable: true },
        b: { ...integer, nullable: true },
        c: { ...integer, nullable: false },
      },
      { required: ["c"] },
    ),
    ...[{ a: null, b: 1, c: 1 }, { a: null, b: "1", c: 1 }, { c: null }],
  ],
  [
    "upper-case types and counts as strings",
    { type: "OBJECT", properties: { v: { type: "ARRAY", items: { type: "STRING" }, maxItems: "1" } } },
    ...[{ v: ["a"] }, { v: "a" }, { v: ["a", "b"] }],
  ],
  [
    "unknown formats and keywords",
    value(
      { ...integer, format: "int32", "x-unit": { type: 7 }, example: "x", default: null },
      { propertyOrdering: ["v"] },
    ),
    ...[{ v: 1 }, { v: "1" }, { v: "x" }],
  ],
  [
    "a known format",
    value(array({ ...string, format: "date" })),
    ...[{ v: ["2024-02-29"] }, { v: "2024-02-29" }, { v: ["tomorrow"] }],
  ],
  [
    "a pattern written for another engine",
    value(array({ ...string, pattern: "^[\\w-.]+\\_{x}$" })),
    ...[{ v: ["a-b_{x}"] }, { v: "a-b_{x}" }, { v: ["a b_{x}"] }],
  ],
  [
    "keys named like keywords",
    object({ type: integer, properties: integer, $ref: integer, nullable: integer }, { required: ["$ref"] }),
    ...[{ type: 1, $ref: 2 }, { type: "1", $ref: "2" }, { type: 1 }],
  ],
  [
    "required keys named constructor and toString",
    object({ constructor: {}, toString: integer }, { required: ["constructor", "toString"] }),
    ...[{ constructor: 1, toString: 2 }, { constructor: 1, toString: "2" }, { toString: 2 }],
  ],
  [
    "optional keys named constructor and toString",
    object({ constructor: string, toString: string, v: integer }),
    ...[{ v: 1 }, { v: "1" }, { valueOf: 1 }],
  ],
])("%s", (_name, schema, fits, coerced, refused) => {
  const check = (input) =>
    checkAgainst(deepFreeze(schema), JSON.stringify(input), { repairs: extendedRepairs });

  test("runs, coerces and refuses", async () => {
    expect(JSON.stringify(await check(fits))).toBe(JSON.stringify(fits));
    expect(JSON.stringify(await check(coerced))).toBe(JSON.stringify(fits));
    expect(await check(refused)).toBe("schema");
  });

  test("is advertised as it was given", () => {
    expect(createGate({ tool: schema }).tools[0].jsonSchema).toEqual(schema);
  });
});

test.each([
  ["[[[1],2],[[1,2]]]", true],
  ['[{"constructor":1},{"constructor":2}]', true],
  ['[1,"1",[1],{"0":1}]', true],
  ['[{"a":1,"b":[2]},{"b":[2.0],"a":1}]', false],
  ["[0,-0]", false],
])("uniqueItems: %s is unique: %s", async (items, isUnique) => {
  const result = await checkAgainst(value({ type: "array", uniqueItems: true }), `{"v":${items}}`);
  expect(result).toEqual(isUnique ? { v: JSON.parse(items) } : "schema");
});

test("zod takes no inherited key for a given one", async () => {
  const schema = z.object({ constructor: z.string().optional(), toString: z.unknown().refine(Boolean) });
  expect(await checkAgainst(schema, '{"toString":1}')).toEqual({ toString: 1 });
  expect(await checkAgainst(schema, "{}")).toBe("schema");
});

test("a recursive union whose discriminator comes last is checked at the full depth", async () => {
  const branch = (kind) =>
    object({ kid: { $ref: "#/$defs/node" }, n: integer, kind: { const: kind } }, { required: ["kind"] });
  const schema = value({ $ref: "#/$defs/node" }, { $defs: { node: { anyOf: ["a", "b", "c"].map(branch) } } });
  const chain = (n) => ({
    v: Array(120)
      .fill()
      .reduce((kid) => ({ kid, kind: "c" }), { n, kind: "c" }),
  });
  const check = (n) => checkAgainst(schema, chain(n), { repairs: extendedRepairs });
  expect(await check("1")).toEqual(chain(1));
  expect(await check("x")).toBe("schema");
});

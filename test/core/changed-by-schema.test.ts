// A library can accept a call and still hand over something else than was sent.
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { createGate } from "toolgate";
import * as v from "valibot";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { zodToJsonSchema } from "zod-to-json-schema";
import { z as z3 } from "zod3";

const FORMS = { io: "input", unrepresentable: "any" };
const zods = [
  {
    name: "zod 4",
    lib: z,
    toolOf: (schema) => schema,
    pipe: (first, second) => first.pipe(second),
    transform: (schema, change) => schema.transform(change),
    refine: (schema, check) => schema.refine(check),
    withDefault: (schema, value) => schema.default(value),
    withCatch: (schema, value) => schema.catch(value),
    preprocess: z.preprocess,
  },
];
zods.push(
  {
    ...zods[0],
    name: "zod 3",
    lib: z3,
    toolOf: (schema) => ({ schema, jsonSchema: zodToJsonSchema(schema, { pipeStrategy: "input" }) }),
    preprocess: z3.preprocess,
  },
  {
    name: "zod/mini",
    lib: mini,
    toolOf: (schema) => ({ schema, jsonSchema: mini.toJSONSchema(schema, FORMS) }),
    pipe: mini.pipe,
    transform: (schema, change) => mini.pipe(schema, mini.transform(change)),
    refine: (schema, check) => schema.check(mini.refine(check)),
    withDefault: mini._default,
    withCatch: mini.catch,
    preprocess: (change, schema) => mini.pipe(mini.transform(change), schema),
  },
);
const valibot = {
  name: "valibot",
  lib: v,
  toolOf: toStandardJsonSchema,
  transform: (schema, change) => v.pipe(schema, v.transform(change)),
  refine: (schema, check) => v.pipe(schema, v.check(check)),
};

/** The arguments of a call that runs, or the code of one that is refused. */
async function resultOf(tool, args, options?) {
  const verdict = await createGate({ tool }, options).check({
    name: "tool",
    arguments: JSON.stringify(args),
  });
  return verdict.action === "run" ? verdict.args : verdict.error.code;
}

describe.each(zods)("z.coerce in $name", ({ lib, toolOf, pipe, transform, ...wrap }) => {
  const { coerce } = lib;
  const sending = async (schema, value, options?) => {
    const result = await resultOf(toolOf(lib.object({ key: schema })), { key: value }, options);
    return typeof result === "string" ? `refused: ${result}` : result.key;
  };

  test.each([
    ["boolean", ["no", "", 0, 2, null, [], {}]],
    ["number", ["", " ", "0x10", true, null, []]],
    ["bigint", ["", true, []]],
    ["string", [{ a: 1 }, ["a", "b"], null, true]],
    ["date", [null, true, [2030, 1]]],
  ])("%s gets no value that it would misread", async (kind, values) => {
    for (const value of values) expect(await sending(coerce[kind](), value)).toMatch(/^refused/);
    expect(await sending(coerce[kind](), undefined)).toMatch(/^refused/);
  });

  test.each([
    ["boolean", "false", false],
    ["boolean", true, true],
    ["number", "30", 30],
    ["string", 7, "7"],
    ["bigint", 7, 7n],
    ["date", "2030-01-31", new Date("2030-01-31")],
    ["date", 1_900_000_000_000, new Date(1_900_000_000_000)],
  ])("%s takes %j", async (kind, value, meant) => {
    expect(await sending(coerce[kind](), value)).toEqual(meant);
  });

  test.each([
    ...["2030-02-30", "2030-04-31T09:30:00Z", "Feb 29, 2030", "task 5", "1", "May 5", "01/02/2030"],
    ...[2030, 20300131, 1_900_000_000],
  ])("no date is made of %j", async (value) => {
    expect(await sending(coerce.date(), value)).toBe("refused: constraint");
  });

  test.each([
    ...["2028-02-29", "2030-01-31T23:30:00-11:00", "2030-03-01 09:30", "2030/1/31", "2030-01", 0, -1e12],
    ...["January 31, 2030", "Thu, 31 Jan 2030 09:30:00 GMT", "Thu Jan 31 09:30:00 2030"],
  ])("%j is a date", async (value) => {
    expect(await sending(coerce.date(), value)).toEqual(new Date(value));
  });

  test("a date may have the form that its schema states", async () => {
    const american = pipe(
      wrap.refine(lib.string(), (text) => /^(0\d|1[012])\//.test(text)),
      coerce.date(),
    );
    expect(await sending(pipe(lib.string(), coerce.date()), "01/02/2030")).toBe("refused: constraint");
    expect(await sending(american, "01/02/2030")).toEqual(new Date(2030, 0, 2));
    expect(await sending(american, "02/30/2030")).toBe("refused: constraint");
  });

  test("text for a number needs its repair", async () => {
    expect(await sending(coerce.number(), "30", { repairs: [] })).toBe("refused: wrong-value");
  });

  const flag = coerce.boolean();
  const same = (value) => value;
  const tree = lib.lazy(() => lib.object({ flag: lib.optional(flag), inner: lib.optional(tree) }));
  const step = (kind, value) => lib.object({ kind: lib.literal(kind), value });
  test.each([
    ["optional", lib.optional(flag), same],
    ["nullable", lib.nullable(flag), same],
    ["default", wrap.withDefault(flag, false), same],
    ["catch", wrap.withCatch(flag, false), same],
    ["refinement", wrap.refine(flag, () => true), same],
    ["transform", transform(flag, same), same],
    ["pipe", pipe(flag, lib.boolean()), same],
    ["union", lib.union([lib.literal("ask"), flag]), same],
    ["list", lib.array(lib.array(flag)), (value) => [[true, value]]],
    ["tuple", lib.tuple([lib.string(), flag]), (value) => ["a", value]],
    ["record", lib.record(lib.string(), flag), (value) => ({ a: value })],
    ["tree", tree, (value) => ({ inner: { inner: { flag: value } } })],
    [
      "intersection",
      lib.intersection(lib.object({ a: lib.string() }), lib.object({ flag })),
      (value) => ({ a: "a", flag: value }),
    ],
    [
      "discriminated union",
      lib.discriminatedUnion("kind", [step("say", lib.string()), step("set", flag)]),
      (value) => ({ kind: "set", value }),
    ],
  ])("is found in a %s", async (_, schema, around) => {
    expect(await sending(schema, around("no"))).toBe("refused: wrong-value");
    expect(await sending(transform(schema, JSON.stringify), around("no"))).toBe("refused: wrong-value");
    expect(await sending(schema, around(false))).toEqual(around(false));
    expect(await sending(transform(schema, JSON.stringify), around(false))).toBe(
      JSON.stringify(around(false)),
    );
  });

  test("a value that goes to another branch, or round the coercion, runs", async () => {
    const boxed = (schema) => transform(schema, (value) => [value]);
    expect(await sending(boxed(lib.union([lib.literal("ask"), flag])), "ask")).toEqual(["ask"]);
    expect(await sending(boxed(lib.union([coerce.number(), lib.literal("all")])), "all")).toEqual(["all"]);
    expect(await sending(boxed(lib.nullable(coerce.date())), null)).toEqual([null]);
    expect(await sending(wrap.withDefault(coerce.number(), 5), undefined)).toBe(5);
    expect(await sending(lib.optional(coerce.date()), null, { strict: true })).toBe(undefined);
  });

  test("a value that is meant for a later branch is not misread by an earlier one", async () => {
    const refused = "refused: misread-value";
    expect(await sending(lib.union([coerce.number(), lib.null()]), null)).toBe(refused);
    expect(await sending(lib.union([flag, lib.literal("ask")]), "ask")).toBe(refused);
    expect(await sending(lib.union([coerce.number(), lib.string()]), "007")).toBe(refused);
    expect(await sending(lib.union([coerce.string(), lib.array(lib.string())]), ["a", "b"])).toBe(refused);
    expect(await sending(lib.union([wrap.refine(lib.string(), () => false), flag]), "no")).toBe(refused);
  });

  test("after a pipe, it takes text that spells its value", async () => {
    expect(await sending(pipe(lib.string(), coerce.number()), "030")).toBe(30);
    expect(await sending(pipe(lib.string(), coerce.number()), "")).toBe("refused: misread-value");
    expect(await sending(pipe(lib.string(), flag), "false")).toBe("refused: misread-value");
    expect(await sending(pipe(lib.unknown(), coerce.number()), [])).toBe("refused: misread-value");
  });

  test("preprocess, catch and transforms do as the application wishes", async () => {
    const isYes = (value) => value === "yes";
    expect(await sending(wrap.preprocess(isYes, flag), "yes")).toBe(true);
    expect(await sending(wrap.preprocess(isYes, flag), "no")).toBe(false);
    expect(await sending(wrap.withCatch(coerce.number(), 5), "many")).toBe(5);
    expect(await sending(wrap.withCatch(lib.number(), 0), [])).toBe(0);
    expect(await sending(pipe(transform(lib.string(), isYes), flag), "no")).toBe(false);
  });
});

test("z.coerce is found by its output where a framework hides the schema", async () => {
  const schema = z.object({
    force: z.coerce.boolean(),
    tags: z.preprocess((tag) => [tag], z.array(z.any())),
  });
  const hidden = { "~standard": { version: 1, vendor: "other", validate: schema["~standard"].validate } };
  const tool = { schema: hidden, jsonSchema: z.toJSONSchema(schema) };
  expect(await resultOf(tool, { force: "no", tags: null })).toBe("wrong-value");
  expect(await resultOf(tool, { force: "false", tags: null })).toEqual({ force: false, tags: [null] });
});

test("a transform of a schema that cannot be looked into is not taken for z.coerce", async () => {
  const tool = type({ price: "string.numeric.parse", sure: type("string").pipe((word) => word === "yes") });
  expect(await resultOf(tool, { price: "1.50", sure: "yes" })).toEqual({ price: 1.5, sure: true });
});

describe.each([...zods, valibot])("a union in $name", ({ lib, toolOf, transform, refine }) => {
  const text = lib.string();
  const [id, dated] = [lib.object({ id: text }), lib.object({ id: text, due: lib.nullable(text) })];
  const [repo, owned] = [lib.object({ repo: text }), lib.object({ owner: text, repo: text })];
  const nameOf = ({ owner = "me", repo }) => `${owner}/${repo}`;
  const sent = { owner: "ada", repo: "notes" };

  test.each([null, "", "Friday"])("does not strip %j from a key that a later branch takes", async (due) => {
    expect(await resultOf(toolOf(lib.union([id, dated])), { id: "a", due })).toBe("dropped-key");
    expect(await resultOf(toolOf(lib.union([dated, id])), { id: "a", due })).toEqual({ id: "a", due });
  });

  test("lets a null through that no branch takes", async () => {
    const tool = toolOf(lib.union([repo, owned]));
    expect(await resultOf(tool, { repo: "notes", owner: null })).toEqual({ repo: "notes" });
  });

  test("runs a call that its first branch takes, whatever a transform then makes of it", async () => {
    const trimmed = lib.object({ owner: transform(text, (owner) => owner.trim()), repo: text });
    expect(await resultOf(toolOf(transform(lib.union([owned, repo]), nameOf)), sent)).toBe("ada/notes");
    // zod/mini's transforms give promises, so it prefers a branch without one.
    const result = lib === mini ? "dropped-key" : "ada/notes";
    for (const schema of [
      transform(lib.union([trimmed, repo]), nameOf),
      lib.union([transform(owned, nameOf), transform(repo, nameOf)]),
    ])
      expect(await resultOf(toolOf(schema), sent)).toBe(result);
  });

  test("refuses a call that may have gone to a smaller branch before a transform", async () => {
    for (const branches of [
      [repo, owned],
      [refine(owned, () => false), repo],
      [lib.object({ owner: refine(text, () => false), repo: text }), repo],
    ])
      expect(await resultOf(toolOf(transform(lib.union(branches), nameOf)), sent)).toBe("dropped-key");
  });

  test("runs none of the application's code to find the branch", async () => {
    const [check, change] = [vi.fn(() => true), vi.fn(nameOf)];
    const schema = transform(lib.union([refine(owned, check), repo]), change);
    expect(await resultOf(toolOf(schema), sent)).toBe("dropped-key");
    expect([check.mock.calls.length, change.mock.calls.length]).toEqual([1, 1]);
  });
});

test("zod passes over a branch that gives a promise, and the key that it then strips is missed", async () => {
  const repo = z.string();
  for (const lookUp of [async (owner) => owner, (owner) => Promise.resolve(owner)]) {
    const tool = z.union([z.object({ owner: z.string().transform(lookUp), repo }), z.object({ repo })]);
    expect(await resultOf(tool, { owner: "ada", repo: "notes" })).toBe("dropped-key");
  }
});

describe("a list where an object belongs", () => {
  const filter = v.object({ id: v.optional(v.number()) });
  const withDefault = v.object({ id: v.optional(v.number(), 0) });
  const inValibot = (where) => toStandardJsonSchema(v.object({ where }));

  test.each([
    ["a valibot object", inValibot(filter)],
    ["one with a default", inValibot(withDefault)],
    [
      "one before a transform",
      inValibot(
        v.pipe(
          filter,
          v.transform(({ id }) => ({ id })),
        ),
      ),
    ],
    ["a lazy one", inValibot(v.lazy(() => filter))],
    ["a valibot record", inValibot(v.record(v.string(), v.unknown()))],
    ["an arktype object", type({ where: { "id?": "number" } })],
    ["an arktype record", type({ where: "Record<string, unknown>" })],
    ["a zod object", z.object({ where: z.object({ id: z.number().optional() }) })],
  ])("is refused by %s", async (_, tool) => {
    for (const where of [[], [{ id: 1 }]]) expect(await resultOf(tool, { where })).toBe("wrong-value");
    expect(await resultOf(tool, { where: { id: 1 } })).toEqual({ where: { id: 1 } });
  });

  test.each([filter, withDefault])("does not go to an earlier branch that takes objects", async (one) => {
    const sent = { where: [{ id: 1 }] };
    expect(await resultOf(inValibot(v.union([one, v.array(one)])), sent)).toBe("misread-value");
    expect(await resultOf(inValibot(v.union([v.array(one), one])), sent)).toEqual(sent);
    const needsId = v.object({ id: v.pipe(v.number(), v.check(Number.isInteger)) });
    expect(await resultOf(inValibot(v.union([needsId, v.array(one)])), sent)).toEqual(sent);
  });

  test("is left to preprocess and catch", async () => {
    const where = z.object({ id: z.number().optional() });
    for (const lenient of [z.preprocess(() => ({}), where), where.catch({})])
      expect(await resultOf(z.object({ where: lenient }), { where: [] })).toEqual({ where: {} });
  });
});

test("valibot drops no item of a tuple", async () => {
  const toolOf = (tuple) => toStandardJsonSchema(v.object({ lines: tuple([v.number(), v.number()]) }));
  expect(await resultOf(toolOf(v.tuple), { lines: [1, 2, 3] })).toBe("constraint");
  expect(await resultOf(toolOf(v.tuple), { lines: [1, "2"] })).toEqual({ lines: [1, 2] });
  expect(await resultOf(toolOf(v.looseTuple), { lines: [1, 2, 3] })).toEqual({ lines: [1, 2, 3] });
});

test.each([v.record(v.string(), v.string()), v.looseObject({}), v.objectWithRest({}, v.string())])(
  "valibot's $type drops no key",
  async (row) => {
    const tool = toStandardJsonSchema(v.object({ row }));
    for (const key of ["constructor", "prototype"])
      expect(await resultOf(tool, { row: { [key]: "Lotus" } })).toBe("misread-value");
    expect(await resultOf(tool, { row: { builder: "Lotus" } })).toEqual({ row: { builder: "Lotus" } });
  },
);

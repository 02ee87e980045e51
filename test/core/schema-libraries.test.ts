import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { createGate } from "toolgate";
import * as v from "valibot";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod3";
import { array, checkAgainst, object, string } from "../support/checks.js";

const jsonSchema = object({ paths: array(string) }, { required: ["paths"] });
const bare = {
  valibot: v.object({ paths: v.array(v.string()) }),
  "zod 3": z3.object({ paths: z3.array(z3.string()) }),
  "zod/mini": mini.object({ paths: mini.array(mini.string()) }),
};

describe.each([
  ["zod", z.object({ paths: z.array(z.string()) })],
  ["z.toJSONSchema", z.toJSONSchema(z.object({ paths: z.array(z.string()) }))],
  ["arktype", type({ paths: "string[]" })],
  ["valibot with a converter", toStandardJsonSchema(bare.valibot)],
  ...Object.entries(bare).map(([name, schema]) => [`${name} with jsonSchema`, { schema, jsonSchema }]),
])("%s", (_, schema) => {
  test("is coerced", async () => {
    expect(await checkAgainst(schema, { paths: '["a"]' })).toEqual({ paths: ["a"] });
  });

  test("is validated, with a path", async () => {
    const { issues } = await createGate({ tool: schema }).check({
      name: "tool",
      arguments: { paths: ["a", true] },
    });
    expect(issues.map(({ path }) => path)).toEqual([["paths", 1]]);
  });

  test("refuses an undeclared key", async () => {
    expect(await checkAgainst(schema, { paths: [], dry: true })).toBe("schema");
  });
});

test.each(Object.entries(bare))("%s alone is validated but not coerced", async (_, schema) => {
  expect(await checkAgainst(schema, '{"paths":["a"],}')).toEqual({ paths: ["a"] });
  expect(await checkAgainst(schema, { paths: '["a"]' })).toBe("schema");
  expect(await checkAgainst(schema, '{"paths":["a"],"id":9007199254740993}')).toBe("imprecise-number");
});

test.each([
  ["zod", z.object({ paths: z.array(z.string()), at: z.date().optional() })],
  ["valibot", toStandardJsonSchema(v.object({ paths: v.array(v.pipe(v.string(), v.check(Boolean))) }))],
  ["arktype", type({ paths: "string[]", "at?": "Date" })],
])("%s keeps its shape beside a type that JSON Schema lacks", async (_, schema) => {
  expect(await checkAgainst(schema, { paths: "a" })).toEqual({ paths: ["a"] });
});

describe.each([
  ["zod", z],
  ["zod 3", z3],
])("%s", (_, zod) => {
  test("runs an async refinement and a transform once each", async () => {
    const refine = vi.fn(async (path) => path !== "gone");
    const transform = vi.fn(async (path) => `/srv/${path}`);
    const gate = createGate({
      tool: zod.object({
        path: zod.string().refine(refine).transform(transform),
        n: zod.number().default(1),
      }),
    });
    const verdict = await gate.check({ name: "tool", arguments: '{"path":"a"}' });
    expect(verdict.args).toEqual({ path: "/srv/a", n: 1 });
    expect(verdict.replay).toEqual({ path: "a" });
    expect(refine).toHaveBeenCalledOnce();
    expect(transform).toHaveBeenCalledOnce();
    expect((await gate.check({ name: "tool", arguments: '{"path":"gone"}' })).action).toBe("refuse");
  });

  test.each([
    ["rejects", (error) => Promise.reject(error)],
    [
      "throws",
      (error) => {
        throw error;
      },
    ],
  ])("a refinement that %s rejects the check, once", async (_how, fail) => {
    const error = new Error("database down");
    const refine = vi.fn(() => fail(error));
    const gate = createGate({ tool: zod.object({ path: zod.string().refine(refine) }) });
    await expect(
      gate.checkRound({ calls: [{ name: "tool", arguments: { path: "a" } }] }, { failedRounds: 0 }),
    ).rejects.toBe(error);
    expect(refine).toHaveBeenCalledOnce();
  });
});

test("an async valibot schema is awaited", async () => {
  const schema = v.objectAsync({
    path: v.pipeAsync(
      v.string(),
      v.checkAsync(async (path) => path !== "gone"),
    ),
  });
  expect(await checkAgainst(schema, { path: "a" })).toEqual({ path: "a" });
  expect(await checkAgainst(schema, { path: "gone" })).toBe("schema");
});

test("a transform that changes its input in place leaves the replay alone", async () => {
  const schema = z.object({ list: z.any().transform((list) => list.reverse()) });
  const verdict = await createGate({ tool: schema }).check({ name: "tool", arguments: '{"list":[1,2]}' });
  expect(verdict).toMatchObject({ args: { list: [2, 1] }, replay: { list: [1, 2] } });
});

test("a value that zod coerces or catches itself is left to zod", async () => {
  const schema = z.object({
    count: z.coerce.number(),
    tags: z.preprocess((tags) => `${tags}`.split(","), z.array(z.string())),
  });
  expect(await checkAgainst(schema, { count: "3", tags: "a,b" })).toEqual({ count: 3, tags: ["a", "b"] });
});

test("codes and feedback do not depend on zod's locale, and a schema's own message stands", async () => {
  const tool = z.strictObject({
    path: z.string(),
    kind: z.literal("a"),
    age: z.number({ error: "Give years." }),
  });
  const issuesOf = () =>
    createGate({ tool }).checkSync({ name: "tool", arguments: { kind: "b", age: true } }).issues;
  const english = issuesOf();
  expect(english.map(({ code }) => code)).toEqual(["missing-key", "wrong-value", "rejected-by-schema"]);
  expect(english[2].message).toBe("Give years.");
  z.config(z.locales.fr());
  try {
    expect(issuesOf()).toEqual(english);
  } finally {
    z.config(z.locales.en());
  }
});

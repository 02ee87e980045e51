import { createGate } from "toolgate";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod3";
import { object, outcome, string } from "../support/checks.js";

const cyclic = object({});
cyclic.properties.self = cyclic;

describe("a broken tool throws, and is named", () => {
  test.each([
    ["a zod shape", { path: z.string() }, "must describe an object"],
    ["a zod schema inside JSON Schema", object({ path: z.string() }), "one kind of schema"],
    ["an empty object", {}, "must describe an object"],
    ["a string schema", string, "must describe an object"],
    ["a zod string", z.string(), "must describe an object"],
    ["nothing", undefined, "needs a Standard Schema"],
    ["a provider's definition", { name: "tool", parameters: object({}) }, "must describe an object"],
    ["a misspelt type", object({ a: { type: "strng" } }), "#/properties/a/type"],
    ["a dangling reference", object({ a: { $ref: "#/$defs/gone" } }), '"#/$defs/gone"'],
    ["a remote reference", object({ a: { $ref: "urn:elsewhere" } }), "which is not in it"],
    ["a reference to itself", object({ a: { $ref: "#/properties/a" } }), "leads back to itself"],
    ["required as a flag", object({ a: { ...string, required: true } }), "an array of key names"],
    ["a broken pattern", object({ a: { pattern: "(" } }), "regular expression"],
    ["a broken key pattern", object({}, { patternProperties: { "(": {} } }), "regular expressions"],
    ["an empty union", object({ a: { anyOf: [] } }), "an array of schemas"],
    ["properties as a list", object(["a"]), "an object of schemas"],
    ["a cyclic object", cyclic, "use $ref"],
    ["an alias to no key", { schema: object({ a: string }), aliases: { b: "c" } }, "does not declare"],
    [
      "an alias that is a key",
      { schema: object({ a: string, b: string }), aliases: { b: "a" } },
      "is a declared key",
    ],
    ["aliases as a list", { schema: object({ a: string }), aliases: ["a"] }, "must be an object"],
    ["a misspelt field", { schema: object({}), alias: {} }, '"alias"'],
    ["a schema on a text tool", { text: true, schema: object({}) }, '"schema"'],
    ["a description that is no text", { schema: object({}), description: 7 }, "must be a string"],
    ["zod as jsonSchema", { schema: z.object({}), jsonSchema: z.object({}) }, "plain JSON Schema"],
  ])("%s", (_, spec, advice) => {
    expect(() => createGate({ tool: spec })).toThrow('the tool "tool" is invalid');
    expect(() => createGate({ tool: spec })).toThrow(advice);
  });

  test("unless onInvalidTool takes it, which leaves it out", async () => {
    const onInvalidTool = vi.fn();
    const gate = createGate({ bad: { type: "strng" }, good: object({}) }, { onInvalidTool });
    expect(onInvalidTool.mock.calls).toEqual([["bad", expect.any(TypeError)]]);
    expect(gate.tools.map(({ name }) => name)).toEqual(["good"]);
    expect(outcome(await gate.check({ name: "bad" }))).toBe("unknown-tool");
  });
});

test.each([undefined, [object({})], new Map(), z.object({})])("tools must be an object by name", (tools) => {
  expect(() => createGate(tools)).toThrow("an object of tools by name");
});

test.each([
  [null, "options"],
  [{ repair: [] }, '"repair"'],
  [{ repairs: "extended" }, "an array"],
  [{ repairs: ["trailing-commas"] }, '"trailing-commas"'],
  [{ siblings: "all" }, '"siblings"'],
  [{ maxFailedRounds: 0 }, '"maxFailedRounds"'],
  [{ unknownKeys: "strip" }, '"unknownKeys"'],
  [{ normalFinishReasons: "eos" }, '"normalFinishReasons"'],
  [{ normalFinishReasons: ["length"] }, '"normalFinishReasons"'],
  [{ limits: 5 }, '"limits"'],
  [{ limits: { size: 5 } }, '"limits.size"'],
  [{ limits: { depth: Number.NaN } }, '"limits.depth"'],
  [{ fallback: true }, "toolgate/lenient"],
  [{ onInvalidTool: "ignore" }, '"onInvalidTool"'],
])("the options %j throw", (options, named) => {
  expect(() => createGate({}, options)).toThrow(named);
});

test("gate.tools describes each tool", () => {
  const jsonSchema = object({ a: string });
  const gate = createGate({
    plain: { ...jsonSchema, description: "From the schema." },
    zod: { schema: z.object({ a: z.string().optional() }), description: "Its own." },
    given: { schema: z3.object({}), jsonSchema, advertise: false },
    patch: { text: true },
  });
  expect(gate.tools).toEqual([
    {
      name: "plain",
      description: "From the schema.",
      jsonSchema: { ...jsonSchema, description: "From the schema." },
    },
    { name: "zod", description: "Its own.", jsonSchema },
    { name: "given", jsonSchema, advertise: false },
    { name: "patch", text: true },
  ]);
});

test("a schema is compiled once, however many gates use it", () => {
  const schema = z.object({ a: z.string() });
  expect(createGate({ a: schema }).tools[0].jsonSchema).toBe(createGate({ b: schema }).tools[0].jsonSchema);
});

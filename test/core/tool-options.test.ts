import { createGate, extendedRepairs, narrowRepairs, parseArguments, ToolCallRefused } from "toolgate";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod3";
import { extended, integer, object, outcome, string } from "../support/checks.js";
import { cases, jsonTools } from "../support/fixtures.js";
import { zodTools } from "../support/zod-tools.js";

describe("a tool's own option overrides the gate's, for that tool alone", () => {
  const schema = object({ text: string, count: integer, at: { ...string, format: "date-time" } });

  test.each([
    [{ repairs: narrowRepairs }, '{"count":"3"}', "schema", { count: 3 }],
    [{ repairs: [] }, '{"count":3,}', "syntax", { count: 3 }],
    [{ screens: [] }, { text: "a\0\0" }, { text: "a\0\0" }, "ambiguous"],
    [{ unknownKeys: "schema" }, { more: 1 }, { more: 1 }, "schema"],
    [{ limits: { length: 8 } }, '{"text":"long"}', "too-large", { text: "long" }],
    [{ formats: "ignore" }, { at: "2030-01-31T09:30:00" }, { at: "2030-01-31T09:30:00" }, "schema"],
    [{ repairs: [], strict: true }, { text: null, count: "3", at: null }, "schema", { count: 3 }],
    [{ repairs: [], strict: true }, { text: null }, {}, "schema"],
  ])("%j", (options, input, withOption, without) => {
    const gate = createGate({ own: { schema, ...options }, other: schema });
    const check = (name) => outcome(gate.checkSync({ name, arguments: input }));
    expect([check("own"), check("other")]).toEqual([withOption, without]);
    expect(outcome(createGate({ schema }, options).checkSync({ name: "schema", arguments: input }))).toEqual(
      withOption,
    );
  });

  test("limits that a tool leaves out are still the gate's", () => {
    const gate = createGate({ tool: { schema, limits: { depth: 9 } } }, { limits: { length: 8 } });
    expect(gate.checkSync({ name: "tool", arguments: '{"text":"long"}' }).error.code).toBe("too-long");
  });

  test("a bad one names its tool", () => {
    expect(() => createGate({ tool: { schema, formats: "skip" } })).toThrow(/"tool".*"formats"/);
  });
});

describe("without a promise", () => {
  test.each([
    ["JSON Schema", jsonTools],
    ["zod", zodTools],
  ])("%s tools get the same verdicts", async (_, tools) => {
    const gate = createGate(tools, { repairs: extendedRepairs });
    for (const { tool: name, arguments: input, finish } of cases) {
      const call = { name, arguments: input };
      expect(gate.checkSync(call, finish)).toEqual(await gate.check(call, finish));
      const turn = { calls: [{ name: "ping" }, call], ...finish };
      expect(gate.checkRoundSync(turn, { failedRounds: 1 })).toEqual(
        await gate.checkRound(turn, { failedRounds: 1 }),
      );
    }
  });

  test.each([
    ["zod 4", z.object({}).refine(async () => true)],
    ["zod 3", { schema: z3.object({}).refine(async () => true), jsonSchema: { type: "object" } }],
    ["valibot", { schema: v.objectAsync({}), jsonSchema: { type: "object" } }],
  ])("an async schema of %s throws a TypeError", async (_, tool) => {
    const gate = createGate({ tool });
    expect(() => gate.checkSync({ name: "tool" })).toThrow(
      new TypeError('toolgate: the schema of "tool" is async. Use check or checkRound, and await it.'),
    );
    expect((await gate.check({ name: "tool" })).action).toBe("run");
  });
});

describe("feedback", () => {
  const gate = createGate(jsonTools, {
    feedback: ({ error, feedback }) =>
      error.category === "truncated" ? `Zu lang (${error.code}). ${feedback.length > 0}` : undefined,
  });

  test("of one's own replaces the gate's, where it gives any", async () => {
    expect(gate.checkSync({ name: "run", arguments: "{" }).feedback).toBe("Zu lang (cut-text). true");
    expect(gate.checkSync({ name: "run" }).feedback).toContain("is required");
    const refusal = await gate
      .guard("run", () => {})("{")
      .catch((error) => error);
    expect([refusal instanceof ToolCallRefused, refusal.message]).toEqual([true, "Zu lang (cut-text). true"]);
  });

  test("comes with a refusal of parseArguments", () => {
    const call = { name: "run", arguments: '{"command" "ls"}' };
    expect(parseArguments(call.arguments, { toolName: "run" }).feedback).toBe(
      extended.checkSync(call).feedback,
    );
  });

  test("shows the form of a date-time", () => {
    const tool = object({ at: { ...string, format: "date-time" } });
    expect(
      createGate({ tool }).checkSync({ name: "tool", arguments: { at: "2030-01-31T09:30:00" } }).feedback,
    ).toContain('"2030-01-31T09:30:00Z"');
  });
});

test("every refusal and every issue has a code", () => {
  const refusals = cases
    .map((one) => extended.checkSync({ name: one.tool, arguments: one.arguments }, one.finish))
    .filter(({ error }) => error);
  const codes = new Set(refusals.flatMap(({ error, issues }) => [error, ...issues].map(({ code }) => code)));
  expect(codes.size).toBeGreaterThan(20);
  for (const code of codes) expect(code).toMatch(/^[a-z]+(?:-[a-z]+)*$/);
});

describe("enforceSchema: false", () => {
  const schema = object(
    { id: integer, list: { type: "array" }, text: string },
    { required: ["id"], additionalProperties: false },
  );
  const gate = createGate({ loose: { schema, enforceSchema: false }, other: schema });
  const check = (input, name = "loose") => outcome(gate.checkSync({ name, arguments: input }));

  test.each([
    ['{"id":"abc","more":1}', { id: "abc", more: 1 }],
    ['{"id":"7","list":"[1]","more":1}', { id: 7, list: [1], more: 1 }],
    ['{"params":{"more":1}}', { params: { more: 1 } }],
    ["{}", {}],
  ])("coerces %s, and runs it although it does not fit", (text, args) => {
    expect([check(text), check(text, "other")]).toEqual([args, "schema"]);
  });

  test.each([
    ['{"id":1,"text":"rm -rf /sr', "truncated"],
    ['{"id":1,"list":"[1, 2"}', "truncated"],
    ['{"id" 1}', "syntax"],
    ['{"id":1,"ID":2}', "ambiguous"],
    ['{"id":1,"more":"ls</tool_call>"}', "ambiguous"],
    ['{"more":12345678901234567891}', "imprecise-number"],
  ])("still refuses %s", (text, category) => {
    expect(check(text)).toBe(category);
  });

  test("is a mistake with a Standard Schema", () => {
    const schema = z.object({ id: z.number() });
    expect(() => createGate({ schema }, { enforceSchema: false })).toThrow(/only for JSON Schema/);
    expect(createGate({ own: { schema, enforceSchema: true } }, { enforceSchema: false }).tools).toHaveLength(
      1,
    );
  });
});

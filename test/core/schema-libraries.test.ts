import { runInNewContext } from "node:vm";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { createGate } from "toolgate";
import * as v from "valibot";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { zodToJsonSchema } from "zod-to-json-schema";
import { z as z3 } from "zod3";
import { checkAgainst } from "../support/checks.js";

const shell = (zod) =>
  zod.object({
    command: zod.string(),
    timeout: zod.optional(zod.number()),
    paths: zod.optional(zod.array(zod.string())),
    shell: zod.optional((zod.picklist ?? zod.enum)(["bash", "sh"])),
  });
const bare = { valibot: shell(v), "zod 3": shell(z3), "zod/mini": shell(mini) };

/** The tool that you get by doing what `createGate`'s error says. */
function asAdvised(schema) {
  let line = "";
  createGate({ schema }, { onInvalidTool: (_, error) => (line = error.message) });
  const [, code] = /Write the tool as (.*?)(?:, with .*)?\.$/.exec(line);
  const scope = { schema, z: mini, zodToJsonSchema, toStandardJsonSchema };
  return runInNewContext(`(${code})`, scope);
}

describe.each([
  ["zod", () => shell(z)],
  ["z.toJSONSchema", () => z.toJSONSchema(shell(z))],
  [
    "arktype",
    () => type({ command: "string", "timeout?": "number", "paths?": "string[]", "shell?": "'bash' | 'sh'" }),
  ],
  ...Object.entries(bare).map(([name, schema]) => [`${name}, as its error advises`, () => asAdvised(schema)]),
])("%s", (_, toolOf) => {
  test("is repaired", async () => {
    const sent = '{"command": "ls", "timeout": "30", "paths": "[\\"a\\"]",}';
    expect(await checkAgainst(toolOf(), sent)).toEqual({ command: "ls", timeout: 30, paths: ["a"] });
  });

  test("is validated, with a path", async () => {
    const { issues } = await createGate({ tool: toolOf() }).check({
      name: "tool",
      arguments: { command: "ls", paths: ["a", true] },
    });
    expect(issues.map(({ path }) => path)).toEqual([["paths", 1]]);
  });

  test("gives the same feedback, which quotes no value", async () => {
    const args = { timeout: "SECRET", shell: "SECRET" };
    const { feedback } = await createGate({ tool: toolOf() }).check({ name: "tool", arguments: args });
    expect(feedback.split("\n").slice(1, -1).sort()).toEqual([
      '- "command": is required but missing; expected a string',
      '- "shell": expected one of "bash", "sh". The key is optional: if none fits, leave it out',
      '- "timeout": expected a number, but got a string',
    ]);
  });

  test("refuses an undeclared key", async () => {
    expect(await checkAgainst(toolOf(), { command: "make clean", dry: true })).toBe("schema");
  });
});

test.each([
  ["valibot", bare.valibot, "toStandardJsonSchema(schema)"],
  ["zod 3", bare["zod 3"], "zodToJsonSchema(schema"],
  ["zod/mini", bare["zod/mini"], "z.toJSONSchema(schema"],
  ["another library", { "~standard": { version: 1, vendor: "other", validate: vi.fn() } }, "jsonSchema: {"],
])("%s without a JSON Schema throws the line to add", (_, tool, line) => {
  expect(() => createGate({ tool })).toThrow(TypeError);
  expect(() => createGate({ tool })).toThrow(line);
});

test("a converter that fails is the cause of the error", () => {
  const cause = new Error("no form for a symbol");
  const input = () => {
    throw cause;
  };
  const tool = { "~standard": { version: 1, vendor: "other", validate: vi.fn(), jsonSchema: { input } } };
  expect(() => createGate({ tool })).toThrow(
    expect.objectContaining({ cause, message: expect.stringContaining("(no form for a symbol)") }),
  );
});

test.each([
  ["zod", z.object({ paths: z.array(z.string()), at: z.date().optional() })],
  ["valibot", toStandardJsonSchema(v.object({ paths: v.array(v.pipe(v.string(), v.check(Boolean))) }))],
  ["arktype", type({ paths: "string[]", "at?": "Date" })],
])("%s keeps its shape beside a type that JSON Schema lacks", async (_, schema) => {
  expect(await checkAgainst(schema, { paths: "a" })).toEqual({ paths: ["a"] });
});

describe.each([
  ["zod", z, (schema) => schema],
  ["zod 3", z3, asAdvised],
])("%s", (_, zod, toolOf) => {
  test("runs an async refinement and a transform once each", async () => {
    const refine = vi.fn(async (path) => path !== "gone");
    const transform = vi.fn(async (path) => `/srv/${path}`);
    const gate = createGate({
      tool: toolOf(
        zod.object({
          path: zod.string().refine(refine).transform(transform),
          n: zod.number().default(1),
        }),
      ),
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
    const gate = createGate({ tool: toolOf(zod.object({ path: zod.string().refine(refine) })) });
    await expect(
      gate.checkRound({ calls: [{ name: "tool", arguments: { path: "a" } }] }, { failedRounds: 0 }),
    ).rejects.toBe(error);
    expect(refine).toHaveBeenCalledOnce();
  });
});

test("an async valibot schema is awaited", async () => {
  const schema = asAdvised(
    v.objectAsync({
      path: v.pipeAsync(
        v.string(),
        v.checkAsync(async (path) => path !== "gone"),
      ),
    }),
  );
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

// What a gate with no options makes of near misses, each beside the nearest one that it must refuse.
import { createGate, narrowRepairs } from "toolgate";
import { expect, test } from "vitest";
import { z } from "zod";
import { array, checkAgainst, integer, object, string } from "../support/checks.js";

const tool = object({
  city: string,
  limit: integer,
  force: { type: "boolean" },
  mode: { enum: ["warm", "cold"] },
  separator: { enum: [", ", ";"] },
  tags: array(string),
  since: { ...string, minLength: 1 },
  either: { type: ["string", "array"] },
});

test.each([
  ['{"":""}', {}, "empty-key"],
  ['{"":{},"city":"Oslo"}', { city: "Oslo" }, "empty-key"],
  ['{"city":["Oslo"],"tags":["a"]}', { city: "Oslo", tags: ["a"] }, "one-item-list"],
  [`{"'city'":"Oslo"}`, { city: "Oslo" }, "key-case"],
  ['{"city ":" Oslo "}', { city: " Oslo " }, "key-case"],
  ['{"mode":" warm "}', { mode: "warm" }, "enum-case"],
  [`{"mode":"'Warm'"}`, { mode: "warm" }, "enum-case"],
  ['{"limit":"","force":""}', {}, "null-optional"],
])("%s runs", (text, args, kind) => {
  const verdict = createGate({ tool }).checkSync({ name: "tool", arguments: text });
  expect(verdict.args).toStrictEqual(args);
  expect(verdict.repairs[0].kind).toBe(kind);
});

test.each([
  ['{"":"utc"}', "schema"],
  ['{"":{"city":"Oslo"}}', "schema"],
  ['{"city":[],"tags":["a"]}', "schema"],
  ['{"city":[null],"tags":["a"]}', "schema"],
  ['{"city":["Oslo","Rome"],"tags":["a"]}', "schema"],
  ['{"city":[["Oslo"]],"tags":["a"]}', "schema"],
  ['{"tags":[["a"]]}', "schema"],
  ['{"limit":[12345678901234567891],"tags":["a"]}', "imprecise-number"],
  [`{"city":"Oslo","'city'":"Rome"}`, "ambiguous"],
  [`{"'city":"Oslo"}`, "schema"],
  ['{"separator":" ; "}', "schema"],
  ['{"limit":{}}', "schema"],
  ['{"mode":""}', "schema"],
  ['{"since":""}', "schema"],
  ['{"tags":""}', "schema"],
])("%s is refused", async (text, category) => {
  expect(await checkAgainst(tool, text)).toBe(category);
});

test("a list stays a list where one fits, and the narrow repairs unwrap none", async () => {
  expect(await checkAgainst(tool, { either: ["a"] })).toEqual({ either: ["a"] });
  expect(await checkAgainst(tool, { city: ["a"], tags: ["a"] }, { repairs: narrowRepairs })).toBe("schema");
});

test("an empty key is dropped for a tool without parameters, and kept where keys are free or it is declared", async () => {
  for (const schema of [z.object({}), z.strictObject({}), object({})])
    expect(await checkAgainst(schema, { "": {} })).toStrictEqual({});
  expect(await checkAgainst(object({}), { "": "", more: 1 })).toStrictEqual({ more: 1 });
  for (const schema of [z.record(z.string(), z.string()), object({ "": string }), { type: "object" }])
    expect(await checkAgainst(schema, { "": "" })).toStrictEqual({ "": "" });
});

test("a boolean sent as text is never turned into its opposite by the schema", async () => {
  expect(await checkAgainst(z.object({ force: z.coerce.boolean() }), { force: "false" })).toEqual({
    force: false,
  });
  expect(await checkAgainst(z.object({ dry: z.boolean().catch(false) }), { dry: "true" })).toEqual({
    dry: true,
  });
});

test("a name without its server's prefix is unknown, and the full name is suggested first", () => {
  const gate = createGate({ read: tool, read_files: tool, github_enterprise__read_file: tool });
  const { error, feedback } = gate.checkSync({ name: "read_file" });
  expect(error.code).toBe("unknown-tool");
  expect(feedback).toContain('(nearest first): "github_enterprise__read_file"');
});

test.each([
  [{ either: '["README.md"]' }, "stringified-branch"],
  [{ either: "['README.md', 'LICENSE']" }, "stringified-branch"],
  [{ either: '["README.md", "LIC' }, "stringified-branch"],
  [{ note: "null" }, "stringified-branch"],
  [{ either: "[id].tsx" }, undefined],
  [{ either: '{"a":1}' }, undefined],
  [{ text: '["README.md"]' }, undefined],
  [{ text: "null", listed: "null", anything: "null", note: "Null" }, undefined],
])("text that may be another branch of its union: %j", (args, code) => {
  const schema = z.object({
    either: z.union([z.string(), z.array(z.string())]),
    note: z.string().nullable(),
    text: z.string(),
    listed: z.enum(["null", "zero"]).nullable(),
    anything: z.unknown(),
  });
  const gate = createGate({ tool: schema.partial() });
  const verdict = gate.checkSync({ name: "tool", arguments: args });
  expect(verdict.error?.code).toBe(code);
  const confirmed = code
    ? gate.checkSync({ name: "tool", arguments: { ...args, _confirm: verdict.confirmToken } })
    : verdict;
  expect(confirmed.args).toEqual(args);
});

test("a union never runs without a key that was sent", async () => {
  const [path, dry] = [z.string(), z.boolean()];
  const [small, large] = [z.object({ path }), z.object({ path, dry })];
  const sent = { path: "/srv", dry: true };
  const codeOf = async (schema, args) => {
    const verdict = await createGate({ tool: schema }).check({ name: "tool", arguments: args });
    return verdict.error?.code ?? verdict.args;
  };
  expect(await codeOf(z.union([small, large]), sent)).toBe("dropped-key");
  expect(await codeOf(z.union([small, large]).transform(JSON.stringify), sent)).toBe("dropped-key");
  expect(await codeOf(z.object({ jobs: z.array(z.union([small, large])) }), { jobs: [sent] })).toBe(
    "dropped-key",
  );
  const nested = z.union([z.object({ job: small }), z.object({ job: large })]);
  expect(await codeOf(nested, { job: sent })).toBe("dropped-key");

  expect(await codeOf(z.union([small, large]), { path: "/srv" })).toEqual({ path: "/srv" });
  expect(await codeOf(z.union([large, small]), sent)).toEqual(sent);
  expect(await codeOf(z.union([small.strict(), large]), sent)).toEqual(sent);
  expect(await codeOf(z.union([small.refine(() => false), large]), sent)).toEqual(sent);
  const renaming = z.union([z.object({ path: z.number() }), large]).transform((args) => ({ all: args }));
  expect(await codeOf(renaming, sent)).toEqual({ all: sent });
});

test("null under an alias clears a nullable field, or is refused", async () => {
  const tool = {
    schema: z.object({ due_date: z.string().nullable().optional() }),
    aliases: { deadline: "due_date" },
  };
  for (const strict of [true, false]) {
    expect(await checkAgainst(tool, { deadline: null }, { strict })).toEqual({ due_date: null });
    expect(await checkAgainst(tool, { deadline: null }, { strict, repairs: [] })).toBe("schema");
  }
});

test("a number that prepare copies keeps its digits or is refused", async () => {
  const ids = object({ id: string, ref: string });
  const long = '{"id":12345678901234567891}';
  const check = (text, prepare) => checkAgainst(ids, text, { prepare });
  expect(await check(long, (args) => ({ ref: args.id, ...args }))).toBe("imprecise-number");
  expect(await check(long, (args) => ({ ref: `#${args.id}`, ...args }))).toBe("imprecise-number");
  expect(await check('{"id":3.10}', (args) => ({ ref: args.id, ...args }))).toBe("schema");
  expect(await check(long, (args) => ({ ref: 7, ...args }))).toEqual({
    id: "12345678901234567891",
    ref: "7",
  });
});

test("a UNC path in stringified JSON gets no line break", async () => {
  expect(await checkAgainst(tool, String.raw`{"tags":"[\"\\\\files\\nvm\"]"}`)).toBe("ambiguous");
});

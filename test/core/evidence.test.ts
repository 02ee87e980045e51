// Each repair that could have a second reading: the call that shows which is meant, beside the one that does not.
import { createGate, narrowRepairs } from "toolgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { array, checkAgainst, integer, object, string } from "../support/checks.js";

describe("null-optional", () => {
  const task = object({ id: string, title: string, due_date: string }, { required: ["id"] });
  const zodTask = z.object({ id: z.string(), title: z.string().optional(), due_date: z.string().optional() });

  test.each([
    [{ id: "7", due_date: null }, "schema"],
    [{ id: "7", dueDate: null }, "schema"],
    [{ id: "7", title: null, due_date: null }, { id: "7" }],
    [
      { id: "7", title: "a", due_date: null },
      { id: "7", title: "a" },
    ],
    [
      { id: "7", Title: "a", dueDate: null },
      { id: "7", title: "a" },
    ],
  ])("%j gives %j", async (sent, expected) => {
    for (const schema of [task, zodTask]) expect(await checkAgainst(schema, sent)).toStrictEqual(expected);
  });

  test("a null under an alias or another spelling is not let through as an undeclared key", async () => {
    const spec = { schema: task, aliases: { due: "due_date" } };
    expect(await checkAgainst(spec, { id: "7", due: null })).toBe("schema");
    expect(await checkAgainst(zodTask, { id: "7", dueDate: null }, { repairs: narrowRepairs })).toBe(
      "schema",
    );
    expect(await checkAgainst(zodTask, { id: "7", owner: null })).toStrictEqual({ id: "7" });
  });

  test("each object must show it for itself", async () => {
    const schema = object({ all: { type: "boolean" }, task });
    expect(await checkAgainst(schema, { all: null, task: { id: "7", title: null } })).toBe("schema");
    expect(await checkAgainst(schema, { task: { id: "7", title: null, due_date: null } })).toStrictEqual({
      task: { id: "7" },
    });
  });

  test("a strict tool needs no further sign", async () => {
    const sent = { id: "7", due_date: null };
    expect(await checkAgainst({ schema: task, strict: true }, sent, { repairs: [] })).toStrictEqual({
      id: "7",
    });
  });

  test.each([
    ["none", "schema"],
    ["None", "schema"],
    ["NULL", "schema"],
    ["nil", "schema"],
    ["nonempty", {}],
  ])("null for an enum that has %j gives %j", async (member, expected) => {
    const schema = object({ access: { enum: ["all", member] } });
    for (const strict of [false, true])
      expect(await checkAgainst({ schema, strict }, { access: null })).toStrictEqual(expected);
  });
});

describe("one-item-list", () => {
  const tool = object({
    path: string,
    content: string,
    size: integer,
    mode: { enum: ["add"] },
    tags: array(string),
    any: {},
  });

  test.each([
    [{ content: ["left-pad"] }, "schema"],
    [{ path: ["a.json"], content: ["left-pad"] }, "schema"],
    [{ content: ["left-pad"], tags: "a" }, "schema"],
    [{ content: ["left-pad"], any: ["a"] }, "schema"],
    [{ content: [""], tags: ["a"] }, "schema"],
    [{ content: [7], tags: ["a"] }, "schema"],
    [{ size: ["7"], tags: ["a"] }, "schema"],
    [
      { content: ["Desk"], tags: ["a"] },
      { content: "Desk", tags: ["a"] },
    ],
    [
      { size: [7], mode: ["ADD"], tags: ["a"] },
      { size: 7, mode: "add", tags: ["a"] },
    ],
  ])("%j gives %j", async (sent, expected) => {
    expect(await checkAgainst(tool, sent)).toStrictEqual(expected);
  });

  test("a list in another object is no sign", async () => {
    const schema = object({ tags: array(string), file: tool });
    expect(await checkAgainst(schema, { tags: ["a"], file: { content: ["left-pad"] } })).toBe("schema");
  });
});

describe("number-to-string", () => {
  test.each([
    ["42", string, "42"],
    ["-42", string, "-42"],
    ["1234567890123456789", string, "1234567890123456789"],
    ["3.10", { enum: ["3.1", "3.10"] }, "3.10"],
    ["3.9", { enum: ["3.9", "3.10"] }, "3.9"],
    ["0", { enum: ["", "0"] }, "0"],
  ])("%s for %j runs", async (numeral, v, text) => {
    expect(await checkAgainst(object({ v }), `{"v":${numeral}}`)).toStrictEqual({ v: text });
  });

  test.each([
    ["3.1", string],
    ["3.10", string],
    ["3.0", string],
    ["1e2", string],
    ["3.1", array(string)],
    ["1234567890123456800", string],
    ["3.1", { enum: ["3.9", "3.10"] }],
    ["3.1", { enum: ["3.1", "3.10"] }],
    ["7", { enum: ["7", "007"] }],
  ])("%s for %j is refused", async (numeral, v) => {
    expect(await checkAgainst(object({ v }), `{"v":${numeral}}`)).toBe("schema");
  });
});

describe("enum-case and key-case", () => {
  test.each([
    ["1M", "1m"],
    ["-D", "-d"],
    ["a", "A"],
    ["ls -R", "ls -r"],
    ["1M30s", "1m30s"],
    ["Я", "я"],
  ])("%j is not %j", async (sent, declared) => {
    expect(await checkAgainst(object({ v: { enum: [declared] } }), { v: sent })).toBe("schema");
    expect(await checkAgainst(object({ [declared]: integer }), { [sent]: 1 })).toBe("schema");
  });

  test.each([
    ["1MIN", "1min"],
    [" 1m ", "1m"],
    ["TOP_K", "top_k"],
    ["X-Api-Key", "x-api-key"],
    ["--Force", "--force"],
  ])("%j is %j", async (sent, declared) => {
    expect(await checkAgainst(object({ v: { enum: [declared] } }), { v: sent })).toEqual({ v: declared });
    expect(await checkAgainst(object({ [declared]: integer }), { [sent]: 1 })).toEqual({ [declared]: 1 });
  });

  test.each([
    [["tag"], "-tag", "schema"],
    [["tag"], "'-tag'", "schema"],
    [["-tag"], "tag", "schema"],
    [["tag", "-tag"], "-Tag", { "-tag": 1 }],
    [["top_k"], "topK", { top_k: 1 }],
    [["dry_run"], "dry-run", { dry_run: 1 }],
  ])("of the keys %j, %j gives %j", async (keys, sent, expected) => {
    const schema = object(Object.fromEntries(keys.map((key) => [key, integer])));
    expect(await checkAgainst(schema, { [sent]: 1 })).toEqual(expected);
  });
});

describe("an invalid escape before a letter outside ASCII", () => {
  const check = (written, options?) =>
    createGate({ tool: object({ v: string }) }, options).checkSync({
      name: "tool",
      arguments: `{"v":${written}}`,
    });

  test.each(['"a = 1\\极b = 2"', '"a\\nb\\nc\\n\\极d"', "'a\\éb'", "`a\\极b`", '"a\\𠮷"'])(
    "%s is refused",
    (written) => {
      expect(check(written).error?.category).toBe("ambiguous");
    },
  );

  test.each([
    ['"a\\\\极"', "a\\极"],
    ['"极\\d"', "极\\d"],
    ['"a\\→b"', "a\\→b"],
  ])("%s runs", (written, v) => {
    expect(check(written).args).toEqual({ v });
  });

  test("in a drive path is a windows-path", () => {
    const path = "D:\\文档\\报告.txt";
    expect(check(`"${path}"`)).toMatchObject({ args: { v: path }, repairs: [{ kind: "windows-path" }] });
    expect(check(`"${path}"`, { repairs: narrowRepairs }).error?.category).toBe("ambiguous");
  });
});

describe("an undeclared key that holds nothing", () => {
  const tool = z.object({ where: z.object({ id: z.int().optional(), due_date: z.string().optional() }) });

  test.each([{ deleted_at: null }, { owner: "" }, { owner: null, team: null }])(
    "is refused as the whole filter %j",
    async (where) => expect(await checkAgainst(tool, { where })).toBe("schema"),
  );

  test("is let through beside a declared key, and where there are no parameters", async () => {
    expect(await checkAgainst(tool, { where: { id: 1, owner: null } })).toEqual({ where: { id: 1 } });
    expect(await checkAgainst(tool, { where: { dueDate: "May", owner: null } })).toEqual({
      where: { due_date: "May" },
    });
    expect(await checkAgainst(z.object({}), { unused: null })).toEqual({});
  });
});

test("single-value does not make one argument of an option and what follows it", async () => {
  const tool = object({ args: array(string) });
  for (const args of ["-n 5", "--force origin main"])
    expect(await checkAgainst(tool, { args })).toBe("schema");
  for (const args of ["-n", "--grep=two words", "my notes.md"])
    expect(await checkAgainst(tool, { args })).toEqual({ args: [args] });
});

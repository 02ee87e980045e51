// Faults from real traffic, each beside a look-alike that must go the other way.

import { createGate, extendedRepairs, narrowRepairs } from "toolgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod3";
import { checkAgainst, extended, narrow, object, outcome, string } from "../support/checks.js";

const EXTENDED = { repairs: extendedRepairs };
const check = (gate, name, input) => gate.checkSync({ name, arguments: input });

describe("a careless string", () => {
  const command = (written, gate = narrow) => outcome(check(gate, "run", `{"command":"${written}"}`));

  test.each([
    String.raw`del C:\temp\*.log`,
    String.raw`copy lib\types\*.ts out`,
    String.raw`echo \[ \text{area} \]`,
    String.raw`echo $\alpha \neq \gamma$`,
    String.raw`grep -P '\d+\t\w+'`,
    String.raw`node -e 'x.split(/\s*\n/)'`,
    String.raw`python -c \"print('\d\n')\"`,
  ])("%s has two readings", (written) => {
    expect(command(written)).toBe("ambiguous");
    const trusting = createGate(
      { run: object({ command: string }) },
      { repairs: ["invalid-escape", "doubtful-escape"], screens: [] },
    );
    expect(command(written, trusting)).toHaveProperty("command");
  });

  test.each([
    [String.raw`grep '\d+' a\nls`, "grep '\\d+' a\nls"],
    [String.raw`if ready:\n\tgrep '\d+'\n`, "if ready:\n\tgrep '\\d+'\n"],
    [String.raw`echo it\'s`, String.raw`echo it\'s`],
  ])("%s has one", (written, meant) => {
    expect(command(written)).toEqual({ command: meant });
  });

  test("with raw line breaks, two backslashes are one unless they read as the program's own pair", () => {
    expect(command(`${String.raw`digits = '\\d+'`}\nls`)).toBe("ambiguous");
    expect(command(`${String.raw`path.split(/[\\/]/)`}\nls`)).toBe("ambiguous");
    expect(command(`${String.raw`digits = r'\\d+'`}\nls`)).toEqual({ command: "digits = r'\\d+'\nls" });
    expect(command(`${String.raw`digits = '\\\\d+'`}\nls`)).toBe("ambiguous");
  });

  test("inside stringified JSON does not turn a path into control characters", () => {
    expect(outcome(check(narrow, "read", { paths: String.raw`["C:\temp\new.txt"]` }))).toBe("ambiguous");
    expect(outcome(check(narrow, "read", { paths: String.raw`["C:\\temp\\new.txt"]` }))).toEqual({
      paths: [String.raw`C:\temp\new.txt`],
    });
  });
});

describe("a tool's name", () => {
  test.each([
    "list<|channel|>commentary",
    "list<|channel|>analysis",
    "functions.list<|channel|>commentary json",
  ])("%s is mended", (name) => {
    expect(check(extended, name, "{}")).toMatchObject({
      action: "run",
      name: "list",
      repairs: [{ kind: "tool-name" }],
    });
    expect(check(narrow, name, "{}").feedback).toContain('first): "list"');
  });

  test.each(["lis<|channel|>commentary", 'list<|channel|>commentary{"folder":"a"}', "listcommentary"])(
    "%s is not",
    (name) => {
      expect(outcome(check(extended, name, "{}"))).toBe("unknown-tool");
    },
  );

  test.each(['run{"command":"secret"}', "run(secret)", "run secret", "run<arg_key>secret"])(
    "%s keeps its arguments out of the error",
    (name) => {
      const { error, feedback } = check(narrow, name, "");
      expect(error.toolName).toBe("run");
      expect(feedback).toContain('first): "run"');
    },
  );
});

test.each([
  ["run", { arguments: { arguments: { command: "ls" } } }, { command: "ls" }],
  ["run", { arguments: { input: { command: "ls" } } }, "schema"],
  ["read", { paths: { item: ["a", "b"] } }, { paths: ["a", "b"] }],
  ["insert", { rows: { item: [{ a: 1 }] } }, { rows: [{ a: 1 }] }],
  ["run", { command: "ls", timeout: "", dry_run: "" }, { command: "ls" }],
  ["list", { folder: "" }, { folder: "" }],
  ["fetch_row", { id: "" }, "schema"],
])("extended repairs: %s %j", (name, input, expected) => {
  expect(outcome(check(extended, name, input))).toEqual(expected);
});

test.each(["'a.txt'", '"a.txt"', "`a.txt`", "a.txt b.txt", "a.txt;b.txt", "<item>a.txt</item>", "- a.txt"])(
  "%j is no single value",
  (paths) => {
    expect(outcome(check(narrow, "read", { paths }))).toBe("schema");
  },
);

test("flattened keys are refused, with the nesting in the feedback", () => {
  const { error, feedback } = check(extended, "edit", { "edits[0].old": "a", "edits[0].new": "b" });
  expect(error.code).toBe("flattened-key");
  expect(feedback).toContain('{"edits": [{"old": ...}]}');
});

test.each([
  ["an object", z.object({ id: z.string() })],
  ["a string", z.string()],
  ["an array", z.array(z.string())],
])("{} for an optional filter that is %s is refused, and not dropped", async (_, where) => {
  expect(await checkAgainst(z.object({ where: where.optional() }), { where: {} }, EXTENDED)).toBe("schema");
});

test("a null under a respelled key clears a nullable field, and is not dropped", async () => {
  const schema = z.object({ due_date: z.string().nullable().optional(), note: z.string().optional() });
  expect(await checkAgainst(schema, { dueDate: null }, EXTENDED)).toEqual({ due_date: null });
  expect(await checkAgainst(schema, { dueDate: null }, { repairs: narrowRepairs })).toBe("schema");
  expect(await checkAgainst(schema, { dueDate: null, Note: null })).toEqual({ due_date: null });
});

test("empty text under a respelled key is a value, and does not run on the default", async () => {
  const schema = z.object({ new_text: z.string().default("kept") });
  expect(await checkAgainst(schema, { newText: "" }, { repairs: narrowRepairs })).toBe("schema");
  expect(await checkAgainst(schema, { newText: "" }, EXTENDED)).toEqual({ new_text: "" });
  expect(await checkAgainst(schema, { note: "" })).toEqual({ new_text: "kept" });
});

test("z.object({}) strips no value in silence", async () => {
  const none = z.object({});
  expect(await checkAgainst(none, { dry_run: true })).toBe("schema");
  expect(await checkAgainst(z.object({ filter: none }), { filter: { id: 1 } })).toBe("schema");
  for (const input of ['{"":""}', '{"":{}}']) expect(await checkAgainst(none, input)).toEqual({});
  expect(await checkAgainst(z.looseObject({}), { a: 1 })).toEqual({ a: 1 });
});

describe("a schema's own code", () => {
  const listed = object({ tags: { type: "array", items: string } });

  test.each([
    ["zod 4", z],
    ["zod 3", z3],
  ])("%s: preprocess gets the text as it was sent, once", async (_, zod) => {
    const seen = [];
    const split = (value) => (seen.push(value) && typeof value === "string" ? value.split(" ") : value);
    const schema = zod.object({ tags: zod.preprocess(split, zod.array(zod.string())).optional() });
    expect(await checkAgainst(zod === z ? schema : { schema, jsonSchema: listed }, { tags: "a b" })).toEqual({
      tags: ["a", "b"],
    });
    expect(seen).toEqual(["a b"]);
  });

  test("catch does not swallow a list that can be recovered", async () => {
    const schema = z.object({ tags: z.array(z.string()).catch([]) });
    expect(await checkAgainst(schema, { tags: '["a","b"]' })).toEqual({ tags: ["a", "b"] });
    expect(await checkAgainst(schema, { tags: "a" })).toEqual({ tags: ["a"] });
  });
});

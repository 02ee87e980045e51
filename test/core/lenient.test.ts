import { createGate, extendedRepairs, narrowRepairs } from "toolgate";
import { lenient } from "toolgate/lenient";
import { describe, expect, test } from "vitest";
import { outcome } from "../support/checks.js";
import { cases, jsonTools } from "../support/fixtures.js";

const free = { type: "object", additionalProperties: true };
const gate = createGate({ ...jsonTools, free }, { fallback: lenient, repairs: narrowRepairs });
const check = (text, finish?) => gate.check({ name: "free", arguments: text }, finish);

describe("mends", () => {
  test.each([
    ["a missing comma", '{"a":"x" "b":2}', { a: "x", b: 2 }],
    ["a missing comma before an odd key", '{"a":1 "@my key":2}', { a: 1, "@my key": 2 }],
    ["a missing comma and space", '{"a":"x""b":2}', { a: "x", b: 2 }],
    ["missing commas at line ends", '{\n "a": true\n "b": null\n "c": []\n}', { a: true, b: null, c: [] }],
    ["missing commas in a list", '{"a":["x.txt" "./y" ".env" 1 2]}', { a: ["x.txt", "./y", ".env", 1, 2] }],
    ["a missing comma between objects", '{"a":[{"b":1}{"b":2}]}', { a: [{ b: 1 }, { b: 2 }] }],
    ["a missing colon", '{"a" "x", "b"[1]}', { a: "x", b: [1] }],
    ["a missing comma and colon", '{"a" "x" "b" 2}', { a: "x", b: 2 }],
    ["comments", '// call\n{"a":1, // it\'s one\n /* two */ "b":2} // end', { a: 1, b: 2 }],
    ["curly quotes", "{“a”: “it’s”, ‘b’: ‘y’}", { a: "it’s", b: "y" }],
    ["an extra closer", '{"a":1}}', { a: 1 }],
    ["an extra closer before the last", '{"a":[1,2]]}', { a: [1, 2] }],
    ["a fault inside a fence", '```json\n{"a":1 "b":[2,],}\n```', { a: 1, b: [2] }],
    ["other dialects", "{a: 'x' b: True}", { a: "x", b: true }],
    ["a no-break space", '{"a":\u00a01}', { a: 1 }],
  ])("%s", async (_name, text, value) => {
    expect(await check(text)).toMatchObject({ args: value, replay: value, repairs: [{ kind: "guessed" }] });
    expect(outcome(await createGate({ free }).check({ name: "free", arguments: text }))).toBe("syntax");
  });

  test.each(["if (x) {", "http://a/*b*/ // c", "“q” ‘r’", "a, ", "... ]}", "é\u00a0😀\n"])(
    "around the string %j, which stays as it is",
    async (a) => {
      expect(outcome(await check(`{"a":${JSON.stringify(a)} "b":1}`))).toEqual({ a, b: 1 });
    },
  );

  test("with the gate's own reading of escapes, and reports that too", async () => {
    const verdict = await check('{"a":"\\d+" "b":1}');
    expect(verdict.args).toEqual({ a: "\\d+", b: 1 });
    expect(verdict.repairs.map(({ kind }) => kind)).toEqual(["guessed", "invalid-escape"]);
  });
});

test.each([
  ["unescaped quotes", '{"a":"echo "hi" there"}'],
  ["unescaped quotes around a number", '{"a":["sleep "5" now"]}'],
  ["unescaped quotes around a space", '{"a":["x.split(" ")"]}'],
  ["unescaped quotes before a space", '{"a":["cut -d" " -f1"]}'],
  ["an unescaped empty string", '{"a":["x""y"]}'],
  ["unescaped quotes around a URL", '{"a":"href="//host""\n}'],
  ["unescaped quotes around a comment", '{"a":"f(" // x")"\n}'],
  ["unescaped quotes before what looks like a key", '{"a":"tr " " x":1}'],
  ["unescaped JSON", '{"a":"{"b": "c"}"}'],
  ["mixed quotes", '{“a":"b”:1}'],
  ["an apostrophe in curly quotes", "{‘a’: ‘it’s’}"],
  ["an ellipsis", '{"a":[1,2,...]}'],
  ["an ellipsis in a comment", '{"a":[1,2 /* ... */]}'],
  ["a division", '{"a":7 // 2\n}'],
  ["a subtraction", '{"a":[7-2]}'],
  ["a missing value", '{"a":1,"b":}'],
  ["a key alone", '{"a":1,"b"}'],
  ["a hole in a list", '{"a":[1,,2]}'],
  ["a bare value", '{"a": owls}'],
  ["a wrong closer", '{"a":["x"}'],
  ["a closer too early", '{"a":1},"b":2}'],
  ["a comma after the end", '{"a":1},'],
  ["an extra closer before a value", '{"a":[1]],"b":2}'],
  ["prose", 'Here: {"a":1}'],
  ["two objects", '{"a":1 "b":2} {"a":3}'],
  ["cut text", '{"a":1 "b":"rm -rf /srv'],
  ["text cut after a closer", '{"a":1 "b":{"c":2}'],
  ["a closer inside a comment", '{"a":1 // one}'],
  ["an open comment", '{"a":1} /* and'],
  ["an open fence", '```json\n{"a":1 "b":2}\n'],
  ["a key twice", '{"a":1 "a":2}'],
  ["an unsafe key", '{"a":1 "__proto__":{}}'],
  ["doubtful escapes", '{"a":"C:\\Users\\new" "b":1}'],
  ["deep nesting", `{"a" ${"[".repeat(8000)}${"]".repeat(8000)}}`],
])("refuses %s", async (_name, text) => {
  expect(outcome(await check(text))).toBe("syntax");
});

test("leaves the other checks in force", async () => {
  expect(outcome(await check('{"a":1 "b":2}', { finishReason: "length" }))).toBe("truncated");
  expect((await check('{"a":1 "b":9007199254740993}')).error).toMatchObject({ category: "imprecise-number" });
  expect(outcome(await gate.check({ name: "run", arguments: '{"command":"ls" "dry":true}' }))).toBe("schema");
});

test("takes other spellings whatever repairs allows, but no invalid escape", async () => {
  const strict = createGate({ free }, { repairs: [], fallback: lenient });
  const guess = async (text) => outcome(await strict.check({ name: "free", arguments: text }));
  expect(await guess("```\n{a: 'x\ny',}\n```")).toEqual({ a: "x\ny" });
  expect(await guess('{"a":"\\d"}')).toBe("syntax");
});

test("sees text of at most 16 Ki characters", async () => {
  const padded = (length) => '{"a":1 "b":2}'.padEnd(length);
  expect(outcome(await check(padded(16_384)))).toEqual({ a: 1, b: 2 });
  expect(outcome(await check(padded(16_385)))).toBe("syntax");
});

test("runs no conformance case with a value that was not meant", async () => {
  const widest = createGate(jsonTools, { repairs: extendedRepairs, fallback: lenient });
  const guessed = [];
  for (const one of cases) {
    const verdict = await widest.check({ name: one.tool, arguments: one.arguments }, one.finish);
    if (verdict.action === "run" || one.expect === "run")
      expect(verdict.args, one.name).toEqual(one.intended);
    if (verdict.action === "run" && one.expect === "refuse") guessed.push(one.name);
  }
  expect(guessed).toEqual(["missing comma", "extra closer", "comment"]);
});

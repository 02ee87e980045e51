import { createPreview } from "toolgate";
import { expect, test } from "vitest";

function previewOf(...deltas) {
  const preview = createPreview();
  return { changes: deltas.map((delta) => preview.push(delta)), snapshot: preview.snapshot() };
}

test("gives each step of growth, and waits for the rest of a number, an escape or a pair", () => {
  const deltas = ['{"a":[1', "2,tr", 'ue],"b":"x\\', "n\\ud83d", '\\ude00","c":{', "}}"];
  expect(previewOf(...deltas)).toEqual({
    changes: [
      [
        { path: [], value: {} },
        { path: ["a"], value: [] },
      ],
      [{ path: ["a", 0], value: 12 }],
      [
        { path: ["a", 1], value: true },
        { path: ["b"], value: "x" },
      ],
      [{ path: ["b"], append: "\n" }],
      [
        { path: ["b"], append: "😀" },
        { path: ["c"], value: {} },
      ],
      [],
    ],
    snapshot: { a: [12, true], b: "x\n😀", c: {} },
  });
});

test.each([
  ["nothing yet", " ", undefined],
  ["a key without its value", '{"a":"b","c', { a: "b" }],
  ["a fence", '```json\n{"a":"b', { a: "b" }],
  ["text that was encoded twice", String.raw`"{\"a\":\"b\\nc`, { a: "b\nc" }],
  ["a stray escape", String.raw`{"a":"\d+`, { a: "\\d+" }],
  ["backticks", '{"a":`say "hi', { a: 'say "hi' }],
  ["a fault", '{"a":1,"b" 2,"c":3}', { a: 1 }],
  ["Python and bare keys", String.raw`{a:True,'b':'\xe9`, { a: true, b: "é" }],
  ["an empty object before the real one", '{}{"a":"b', { a: "b" }],
  ["a second object", '{"a":1}{"a":2}', { a: 1 }],
  ["a drive path", String.raw`{"a":"C:\new\Users"`, { a: String.raw`C:\new\Users` }],
  ["text that starts like a drive path", String.raw`{"a":"Q:\nWhy? Be`, { a: "Q:\nWhy? Be" }],
  ["a key that comes again", '{"a":"x","a":"y"}', { a: "x" }],
  ["a number that would lose digits", '{"a":12345678901234567891,"b":1}', {}],
  ["a prototype", '{"a":1,"__proto__":{"polluted":1}}', { a: 1 }],
  ["a constructor's prototype", '{"constructor":{"prototype":{"polluted":1}}}', { constructor: {} }],
])("%s", (_, text, expected) => {
  expect(previewOf(text).snapshot).toEqual(expected);
  expect(previewOf(...text).snapshot).toEqual(expected);
  expect({}.polluted).toBeUndefined();
});

test("takes any depth and anything for a delta", () => {
  expect(previewOf(null, 7, '{"a":', "[".repeat(1_000_000)).changes.flat()).toHaveLength(128);
});

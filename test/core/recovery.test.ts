import { extendedRepairs, parseArguments } from "toolgate";
import { describe, expect, test } from "vitest";

const raw = String.raw;
const read = (text, repairs = extendedRepairs) => {
  const result = parseArguments(text, { repairs });
  return result.ok ? result.value : result.error.category;
};
const readValue = (written, repairs?) => {
  const result = read(`{"a":${written}}`, repairs);
  return typeof result === "string" ? { refused: result } : result.a;
};
const ambiguous = { refused: "ambiguous" };

test.each([
  ["control-character", '{"a":"b\n\0"}', { a: "b\n\0" }, '{"a":"1\n2\n3\n\\t"}', "ambiguous"],
  ["invalid-escape", raw`{"a":"\d\'\x1b"}`, { a: raw`\d\'\x1b` }, raw`{"a":"\bid\d"}`, "ambiguous"],
  ["backtick-string", '{"a":`say "b"`}', { a: 'say "b"' }, '{"a":`b\\n`}', "ambiguous"],
  ["trailing-comma", '{"a":[1,],}', { a: [1] }, '{"a":[1,,]}', "syntax"],
  ["code-fence", '~~~json\n{"a":1}\n~~~', { a: 1 }, 'Here:\n```\n{"a":1}\n```', "syntax"],
  ["double-encoded", raw`"{\"a\":1}"`, { a: 1 }, raw`"\"{\\\"a\\\":1}\""`, "not-object"],
  [
    "python-literal",
    raw`{'a':[True,None,'\'\xe9\U0001F600']}`,
    { a: [true, null, "'é😀"] },
    raw`{'a':'\101'}`,
    "ambiguous",
  ],
  ["bare-key", "{a:1,größe:2}", { a: 1, größe: 2 }, "{a-b:1}", "syntax"],
  ["stream-artifact", '{}{"a":1}{"a":1}', { a: 1 }, '{"a":1}{}', "ambiguous"],
  [
    "windows-path",
    raw`{"a":"C:\Users\bob\new"}`,
    { a: raw`C:\Users\bob\new` },
    raw`{"a":"cd C:\Users\new"}`,
    "ambiguous",
  ],
])("%s: its example, and its nearest refusal", (kind, text, value, nearest, category) => {
  const { repairs, ...result } = parseArguments(text, { repairs: [kind] });
  expect(result).toEqual({ ok: true, value });
  expect(new Set(repairs.map((repair) => repair.kind))).toEqual(new Set([kind]));
  expect(parseArguments(text, { repairs: extendedRepairs.filter((other) => other !== kind) }).ok).toBe(false);
  expect(read(nearest)).toBe(category);
});

describe("escapes", () => {
  test.each([
    [raw`"\d+\n"`, ambiguous],
    [raw`"a\u12 \u00e9"`, ambiguous],
    [raw`"a\ux \u00e9"`, ambiguous],
    ['"a \\\n b"', "a \\\n b"],
    [raw`"\User;\n1\n2\n3\tx"`, ambiguous],
    [raw`"'''\d\n'''"`, ambiguous],
    ['"1\r\n2\r\n\\t"', ambiguous],
    [raw`"\alpha + \theta"`, ambiguous],
    [raw`"\d \/"`, ambiguous],
    [raw`"\\server\share"`, ambiguous],
    [raw`"tmp\n\.git"`, ambiguous],
    [raw`"print(\"\d\n\")"`, ambiguous],
    [raw`"x = '\d\r\n';"`, ambiguous],
    [raw`["\Users","a\new"]`, ambiguous],
    [raw`['a',"\x41"]`, ambiguous],
    [raw`['a',"it\'s"]`, ambiguous],
    [raw`[True,"it\'s"]`, ambiguous],
    [raw`[True,"\d"]`, [true, "\\d"]],
    [raw`'\d\x41'`, ambiguous],
    [raw`"x = 'it\'s\n';"`, ambiguous],
    [raw`"f('it\'s',\n'b')"`, "f('it\\'s',\n'b')"],
    [raw`"'\d',\n\")\": 1"`, `'\\d',\n")": 1`],
    [raw`"C:\Users\\new"`, ambiguous],
    [raw`"C:\Users\Bob"`, raw`C:\Users\Bob`],
  ])("%s", (written, expected) => {
    expect(readValue(written)).toEqual(expected);
  });

  test("doubtful-escape turns the refusals off, and is reported", () => {
    const result = parseArguments(raw`{"a":"\alpha\theta"}`, {
      repairs: ["invalid-escape", "doubtful-escape"],
    });
    expect(result.value).toEqual({ a: "\\alpha\theta" });
    expect(result.repairs).toContainEqual({ kind: "doubtful-escape", path: ["a"] });
  });
});

describe("backticks", () => {
  test.each([
    ["`a ${f(`b`, `c`)} d`", "a ${f(`b`, `c`)} d"],
    ["`x = {k: `v`}; y`", "x = {k: `v`}; y"],
    ["[`a`, `b`, 1]", ["a", "b", 1]],
    ["`\\d`", "\\d"],
    ["`if (a) { f(`b`) `", ambiguous],
    ["`s.split(`", ambiguous],
    ['{"b":```},"c":{"b":```}', ambiguous],
    ['{"b":`{``,"c":`x}``}', ambiguous],
    ["[`${`,`}`]", ambiguous],
    ['`a ` b`, "c": `d` e`', ambiguous],
    ['`x`,"b:`y`', ambiguous],
    ["`x`, 'b: `y`", ambiguous],
    ['`use `x`, "b" or c`', 'use `x`, "b" or c'],
  ])("%s", (written, expected) => {
    expect(readValue(written)).toEqual(expected);
  });
});

test.each([
  '{"a":"say "b" now"}',
  '{"a":1 "b":2}',
  '{"a":}',
  '{"a":[1}',
  '{"a":1}}',
  '{"a":1/*b*/}',
  '{"a":[1,...]}',
  '{"a":NaN}',
  '{"a":01}',
  '{"a":1.}',
  '{"a":truth}',
  "{,}",
  '`{"a":1}`',
  '```\n{"a":1}\n`` ',
])("%s is never guessed", (text) => {
  expect(parseArguments(text, { repairs: extendedRepairs }).error).toMatchObject({
    category: "syntax",
    position: expect.any(Number),
  });
});

test.each([
  [raw`{"a":1,"\u0061":2}`, "ambiguous"],
  ['{"a":{"b":1},"a":{"b":1}}', { a: { b: 1 } }],
  ['{"a":[],"a":{}}', "ambiguous"],
  ['{"a":1,"a":2', "truncated"],
  [raw`{"__pro\u0074o__":1}`, "unsafe-key"],
  ["{constructor:{prototype:1}}", "unsafe-key"],
  ['{"constructor":{"name":1}}', { constructor: { name: 1 } }],
  [JSON.parse('{"a":[{"__proto__":1}]}'), "unsafe-key"],
  [{ a: Number.NaN }, "imprecise-number"],
  [{ a: undefined, b: 1 }, { b: 1 }],
  ['\ufeff{"a":1}', { a: 1 }],
  [raw`"{\"a\":"`, "truncated"],
  ['"```\\n[]\\n```"', "not-object"],
])("ambiguous or unsafe %#", (input, expected) => {
  expect(JSON.stringify(read(input))).toBe(JSON.stringify(expected));
});

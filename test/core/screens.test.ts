import { createGate, defaultScreens, extendedRepairs, parseArguments, strictScreens } from "toolgate";
import { describe, expect, test } from "vitest";
import { withRawControls, writeCall } from "../support/careless.js";
import { array, narrow, object, string } from "../support/checks.js";
import { fieldCases, jsonTools } from "../support/fixtures.js";

const strict = createGate(jsonTools, { repairs: extendedRepairs, screens: strictScreens });
const unscreened = createGate(jsonTools, { screens: [] });
const run = (gate, command) => gate.checkSync({ name: "run", arguments: { command } });

const DAMAGED = [
  ["leaked-markup", 'make clean</parameter>\n<parameter name="dry_run">true'],
  ["leaked-markup", "make clean\n<parameter=dry_run>\ntrue\n</parameter>"],
  ["leaked-markup", "make clean</arg_value><arg_key>timeout</arg_key><arg_value>5"],
  ["leaked-markup", "make clean</command>\n<dry_run>true</dry_run>"],
  ["leaked-markup", 'make clean<|"|>,dry_run:true'],
  ["leaked-markup", "ls</tool_call>"],
  ["leaked-markup", "ls<|call|>"],
  ["leaked-markup", "ls<|im_end|>"],
  ["leaked-markup", "ls\n<|eom_id|>\n"],
  ["leaked-markup", "<tool_call>ls"],
  ["garbled-text", "echo \0\0\0 2030"],
  ["garbled-text", "echo caf\0e9 noir"],
  ["garbled-text", "echo it\x19s"],
  ["garbled-text", "grep '\bword\b' a.txt"],
  ["garbled-text", "echo $2 \times 3$"],
  ["garbled-text", "echo \frac{1}{2}"],
  ["double-escaped", String.raw`import os\n\ndef main():\n    print(os.name)\n`],
  ["double-escaped", String.raw`Dear all,\n\nthe build is green.\nRegards`],
  ["garbled-text", "echo Z\0rich is near"],
  ["garbled-text", "echo na\ufffdve"],
  ["garbled-text", "echo \ud83d"],
  ["double-escaped", "git commit -m Fix\n\nIt was slow.\\n\\nNow it is not.\\nSee the table."],
  ["leaked-markup", 'ls -la"}'],
  ["leaked-markup", String.raw`echo "a\"b" > c"}`],
  ["autolink", "src/[main.py](http://main.py)"],
];

describe("the default screens", () => {
  test.each(DAMAGED)("%s refuses %j, as text and parsed", (code, command) => {
    for (const input of [{ command }, JSON.stringify({ command })]) {
      expect(narrow.checkSync({ name: "run", arguments: input })).toMatchObject({
        error: { category: "ambiguous", code },
        issues: [{ path: ["command"], code }],
        feedback: expect.stringContaining("Send the call again"),
      });
      expect(parseArguments(input).value).toEqual({ command });
    }
    expect(run(unscreened, command).args).toEqual({ command });
  });

  test.each([
    "grep -r '</tool_call>' logs | wc -l",
    'echo "<parameter name=\\"size\\">3</parameter>" >> pom.xml',
    "cat <<EOF\n<command>ls</command>\nEOF",
    String.raw`printf 'a\nb\nc\n'`,
    String.raw`sed 's/,/\n/g; s/;/\n/g'`,
    String.raw`dir docs\new\notes`,
    "printf '\x1b[31mred\x1b[0m'",
    "a\tb\tc\r\n",
    "a.txt\0b.txt\0",
    "<|im_end|>",
    "grep -c '<|im_end|>'",
    "<|im_start|>user\nHello<|im_end|>",
    "KEY=value\0OTHER=two words",
    "my notes.txt\0my photo.png",
    "echo '\ufffd' 😀",
    `jq '.[] | {id: "x"}`,
    String.raw`  "x": "a\"b"}`,
    String.raw`  "x": "a\\", "y": "b"}`,
    String.raw`  'x': 'it\'s'},`,
    `echo "it's"\nprint(f"{row['id']}`,
    "see [example.com](http://example.com) for more",
  ])("let %j through", (command) => {
    expect(run(narrow, command).args).toEqual({ command });
  });

  test("let all 32 control characters through if they came raw", () => {
    for (let code = 0; code < 32; code++) {
      const content = ["", "e9 ", "imes ", "rac{1} ", ""].join(String.fromCharCode(code).repeat(2));
      expect(
        narrow.checkSync({ name: "write", arguments: writeCall(withRawControls(content)) }).args,
      ).toEqual({ path: "a.txt", content });
    }
  });

  test("see a string after coercion, and free text", () => {
    const paths = JSON.stringify(["a", "b</parameter>"]);
    expect(narrow.checkSync({ name: "read", arguments: { paths } }).issues[0].path).toEqual(["paths", 1]);
    expect(
      narrow.checkSync({ name: "read", arguments: JSON.stringify({ paths: JSON.stringify(["a\0\0"]) }) })
        .error.code,
    ).toBe("garbled-text");
    const { error } = createGate({ patch: { text: true } }).checkSync({
      name: "patch",
      arguments: "+x\n</tool_call>",
    });
    expect(error.code).toBe("leaked-markup");
  });
});

test.each(fieldCases.filter(({ screens }) => screens))("only the strict screens refuse: $name", (one) => {
  const call = { name: one.tool, arguments: one.arguments };
  const { category, code } = strict.checkSync(call).error;
  expect(one.categories).toContain(category);
  expect(strictScreens.filter((name) => !defaultScreens.includes(name))).toContain(code);
  expect(narrow.checkSync(call).args).toEqual(parseArguments(one.arguments).value);
});

test.each([
  ['password: "[REDACTED]"', "placeholder"],
  ["key=[REDACTED_API_KEY]", "placeholder"],
  ["a [... 120 lines omitted ...] b", "placeholder"],
  ['mask = "[REDACTED]"', undefined],
  ["echo ${rows[truncated_count]}", undefined],
])("under the strict screens, %j gives %s", (command, code) => {
  expect(run(strict, command).error?.code).toBe(code);
});

test("a screen of one's own gets each string with its place, and its words go only to the model", () => {
  const seen = [];
  const own = (text, at) => {
    seen.push([text, at]);
    return text.includes("[truncated]") ? `"${text}" was shortened` : undefined;
  };
  const gate = createGate(jsonTools, { screens: [...defaultScreens, own] });
  const { error, feedback } = gate.checkSync({ name: "read", arguments: { paths: ["a", "b[truncated]"] } });
  expect(seen).toEqual([
    ["a", { toolName: "read", path: ["paths", 0] }],
    ["b[truncated]", { toolName: "read", path: ["paths", 1] }],
  ]);
  expect(error).toMatchObject({ category: "ambiguous", code: "custom-screen" });
  expect(feedback).toContain("was shortened");
  expect(JSON.stringify(error)).not.toContain("truncated");
});

test("an async screen is a mistake of the program's, and nothing runs", async () => {
  const gate = createGate(jsonTools, { screens: [async () => Promise.reject(new Error("no"))] });
  await expect(gate.check({ name: "run", arguments: { command: "ls" } })).rejects.toThrow(
    "a screen must not be async",
  );
});

test("a screen that does not exist throws at set-up", () => {
  expect(() => createGate({}, { screens: ["garbled"] })).toThrow('"screens"');
});

test.each([
  ...["f", "b", "r", "rb", "E"].map((prefix) => String.raw`print(${prefix}'A: {a}\nB: {b}\nC: {c}\n')`),
  "'key': b'abc'},",
  "详情请见[example.com](http://example.com)。",
  "詳しくは[https://example.com](https://example.com)",
])("the default screens let %s through", (command) => {
  expect(run(narrow, command).args).toEqual({ command });
});

test.each([String.raw`It's here\nAnd it's there\nAnd that is all`, "文档/[a.md](http://a.md)"])(
  "but not %s",
  (command) => {
    expect(run(narrow, command).error.category).toBe("ambiguous");
  },
);

describe("stringified-branch", () => {
  const nullable = { type: ["string", "null"] };
  const check = (key, schema, text, more = {}) =>
    createGate({ tool: object({ [key]: schema }) }).checkSync({
      name: "tool",
      arguments: { [key]: text, ...more },
    });

  test.each([
    ["owner", nullable, "null"],
    ["owner", nullable, "None"],
    ["path", string, '["a.txt"]'],
    ["file_path", string, '["a.txt", "b.txt"]'],
    ["filePath", string, "['a.txt']"],
    ["file_name", string, '["a.txt"]'],
    ["targetDir", nullable, '["src"]'],
  ])("refuses %s, %j with %j, until it is confirmed", (key, schema, text) => {
    const { error, confirmToken: _confirm } = check(key, schema, text);
    expect(error?.code).toBe("stringified-branch");
    expect(check(key, schema, text, { _confirm }).args).toEqual({ [key]: text });
  });

  test.each([
    ["owner", string, "None"],
    ["owner", nullable, "none"],
    ["owner", nullable, "None of them"],
    ["owner", { enum: ["None", "All", null] }, "None"],
    ["path", string, "[id].tsx"],
    ["path", string, "[id]"],
    ["path", string, "[2024]"],
    ["content", string, '["a.txt"]'],
    ["profile", string, '["a.txt"]'],
    ["json_path", string, '["a"]'],
  ])("lets %s, %j with %j through", (key, schema, text) => {
    expect(check(key, schema, text).args).toEqual({ [key]: text });
  });

  test("leaves a path that takes a list to be repaired", () => {
    expect(check("path", array(string), '["a.txt"]').args).toEqual({ path: ["a.txt"] });
  });
});

describe("a path whose backslashes were read as escapes", () => {
  const gate = createGate({ any: { type: "object" } });
  const codeOf = (args) => gate.checkSync({ name: "any", arguments: JSON.stringify(args) }).error?.code;

  test.each([
    { path: "src\new\test.ts" },
    { file_path: ".\test" },
    { workDir: "My Documents\reports" },
    { path: "D:\notes" },
    { paths: ["a.txt", "docs\notes.md"] },
  ])("is refused in %j", (args) => expect(codeOf(args)).toBe("garbled-text"));

  test.each([
    { path: "src\\new\\test.ts" },
    { content: "src\new\test.ts" },
    { file: "one\ntwo" },
    { paths: "a.txt\nb.txt" },
    { path: "M 0 0\n L 5 5" },
  ])("is not seen in %j", (args) => expect(codeOf(args)).toBeUndefined());
});

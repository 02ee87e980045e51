// Each way to doubt an escape in a careless string, beside the nearest string that shows what it means.
import { parseArguments } from "toolgate";
import { expect, test } from "vitest";
import { narrow, outcome } from "../support/checks.js";

const raw = String.raw;
/** `⏎` and `⇥` stand for a raw line break and a raw tab. */
const read = (body) => parseArguments(`{"a":"${body.replaceAll("⏎", "\n").replaceAll("⇥", "\t")}"}`);

test.each([
  ["rare escape", raw`\bid\d`, raw`id\d`, raw`id\d`],
  ["pasted text", raw`a⏎b⏎c⏎\t`, raw`a⏎b⏎c⏎⇥`, "a\nb\nc\n\t"],
  ["lone return", raw`x = '\d';\rho`, raw`x = '\d';\r\n`, "x = '\\d';\r\n"],
  [
    "line break that a comment names",
    raw`const d = /\d/;\n// handles \r\n too\nrun(d);\n`,
    raw`const d = /\d/;\r\n// handles it\r\nrun(d);\r\n`,
    "const d = /\\d/;\r\n// handles it\r\nrun(d);\r\n",
  ],
  [
    "line break that a docstring names",
    raw`def f(s):\n    \"\"\"Split on \n.\"\"\"\n    return re.split(r'\d', s)\n`,
    raw`def f(s):\n    \"\"\"Split on it.\n    \"\"\"\n    return re.split(r'\d', s)\n`,
    `def f(s):\n    """Split on it.\n    """\n    return re.split(r'\\d', s)\n`,
  ],
  [
    "line break that ends a comment",
    raw`d = /\d/;\n// drop the last \n\nrun(d);\n`,
    raw`d = /\d/;\n// drop the last  \n\nrun(d);\n`,
    "d = /\\d/;\n// drop the last  \n\nrun(d);\n",
  ],
  [
    "return on only some lines",
    raw`d = /\d/;\n// CRLF (\r\n) too\nrun(d);\n`,
    raw`d = /\d/;\n// CRLF too\nrun(d);\n`,
    "d = /\\d/;\n// CRLF too\nrun(d);\n",
  ],
  ["tab that does not indent", raw`'\d'\tb`, raw`'\d':\n\tb`, "'\\d':\n\tb"],
  ["code point", raw`'\d' + '\u00e9'`, raw`'\d' + 'é'`, raw`'\d' + 'é'`],
  ["line break in a literal", raw`f('\d', 'a\nb')`, raw`f('\d', 'a',\n'b')`, "f('\\d', 'a',\n'b')"],
  ["line break in a pattern", raw`name: \w+\n`, raw`grep '\w+' a\n`, "grep '\\w+' a\n"],
  [
    "line break in a path",
    raw`@echo off\ncd C:\Users\new\ndir\nexit\n`,
    raw`@echo off⏎cd C:\Users⏎dir⏎exit⏎`,
    "@echo off\ncd C:\\Users\ndir\nexit\n",
  ],
  [
    "line break that starts a command",
    raw`\section{A}\nSome text.\n\newpage\nMore.\n`,
    raw`\section{A}⏎Some text.⏎⏎More.⏎`,
    "\\section{A}\nSome text.\n\nMore.\n",
  ],
  [
    "line break in a formula",
    raw`Let\n\nus see.\nIf $x\ngeq 0$, then \(y\).\n`,
    raw`Let\n\nus see.\nIf $x$ is\nzero, then \(y\).\n`,
    "Let\n\nus see.\nIf $x$ is\nzero, then \\(y\\).\n",
  ],
  ["continued line", raw`a:\n⇥cc \\n⇥-o b\n`, raw`a:\n⇥cc \\\n⇥-o b\n`, "a:\n\tcc \\\n\t-o b\n"],
  ["pair beside a single backslash", raw`a\nb\n'\d' '\\w'\n`, raw`a\nb\n'\d' '\\n'\n`, "a\nb\n'\\d' '\\n'\n"],
  ["pair that would leave a literal open", raw`f('\\');⏎`, raw`f(r'\\d');⏎`, "f(r'\\d');\n"],
  ["pair that ends a formula's row", raw`$$⏎a \\ b⏎$$`, raw`$$⏎a \\cdot b⏎$$`, "$$\na \\cdot b\n$$"],
  ["pair in a plain literal", raw`x = '\\d+';⏎`, raw`x = r'\\d+';⏎`, "x = r'\\d+';\n"],
  [
    "pair that continues a line",
    raw`curl -d '{ \\⏎  }' host`,
    raw`curl -d '{}' \\⏎  host`,
    "curl -d '{}' \\\n  host",
  ],
  [
    "pair that continues several lines",
    raw`curl -H \"A: {b}\" \\⏎  -d '\\d' \\⏎  host`,
    raw`curl -H \"A: {b}\" \\⏎  -d '[1]' -o \"it's.\" \\⏎  host`,
    `curl -H "A: {b}" \\\n  -d '[1]' -o "it's." \\\n  host`,
  ],
  ["half a code point", raw`caf\u00e au lait`, raw`\underline{x}`, raw`\underline{x}`],
])("%s", (_, doubtful, alike, value) => {
  expect(read(doubtful).error?.code).toBe("doubtful-escape");
  expect(read(alike).value).toEqual({ a: value });
});

test("no Windows path with a root gets a control character inside stringified JSON", () => {
  for (const root of ["C:", "d:", "%TEMP%", "$env:HOME", ".", "..", "~", "cd C:", 'copy "D:'])
    for (const folder of [
      "new",
      "new folder",
      "node_modules",
      "temp",
      "repos",
      "bin",
      "files",
      "n",
      raw`new\notes`,
    ]) {
      const paths = `["${root.replace('"', '\\"')}\\${folder}"]`;
      expect(outcome(narrow.checkSync({ name: "read", arguments: { paths } })), paths).toBe("ambiguous");
    }
});

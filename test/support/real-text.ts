// Text that nobody wrote for these tests: the files of some installed packages. Paths and formulas are generated.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeCall } from "./careless.js";
import { root } from "./snippets.js";

const LONGEST = 100_000;
const digest = (text) => createHash("sha1").update(text).digest("hex");

/** Only an upgrade of one of these moves the figures. The last three are installed to supply Python, C and shell. */
const PACKAGES = [
  ...["zod", "typebox", "ajv", "valibot", "typescript", "fast-check", "postcss", "sucrase", "@babel/parser"],
  ...["openai", "@anthropic-ai/sdk", "@langchain/core", "@smithy/core", "@openai/agents-core"],
  ...[
    "highlight.js",
    "hono",
    "langsmith",
    "yaml",
    "arktype",
    "@modelcontextprotocol/sdk",
    "langchain",
    "inngest",
  ],
  ...["node-gyp", "nan", "bats"],
];

const LANGUAGES = {
  JavaScript: /\.[cm]?[jt]s$/,
  Python: /\.py$/,
  C: /\.(?:c|cc|cpp|h)$/,
  shell: /\.(?:sh|bash|bats)$|\/bats\/libexec\//,
  Markdown: /\.md$/,
};
const SOURCE = /\.(?:[cm]?[jt]s|md|py|sh|css|html|ya?ml)$/;

let names: string[] | undefined;

/** Distinct installed files whose name matches, in a fixed scattered order. */
export function installedFiles(count, { named = SOURCE, holds = (_) => true } = {}) {
  const folder = join(root, "node_modules");
  names ??= PACKAGES.flatMap((name) =>
    readdirSync(join(folder, name), { recursive: true, withFileTypes: true }),
  )
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(folder.length))
    .filter((name) => !name.includes("node_modules"))
    .map((name) => [digest(name), name])
    .sort()
    .map(([, name]) => name);
  const texts = new Set();
  for (const name of names.filter((one) => named.test(one))) {
    const text = readFileSync(join(folder, name), "utf8");
    if (text.length <= LONGEST && holds(text)) texts.add(text);
    if (texts.size === count) break;
  }
  return [...texts];
}

/** Of one file: up to `count` lines that hold a backslash, the same with the lines around them, and the whole. */
export function excerptsOf(file, count) {
  const lines = file.split("\n");
  const chosen = lines
    .flatMap((line, index) => (line.includes("\\") && line.length < 300 ? [[digest(line), index]] : []))
    .sort()
    .slice(0, count)
    .map(([, index]) => index);
  const around = (index) => lines.slice(Math.max(0, index - 2), index + 4).join("\n");
  return [...chosen.map((index) => lines[index]), ...chosen.map(around), file];
}

/** For each language: lines, short snippets and whole files that hold backslashes. */
export function sourceByLanguage() {
  return Object.entries(LANGUAGES).map(([language, named]) => {
    const files = installedFiles(300, { named, holds: (text) => text.includes("\\") });
    const each = Math.ceil(450 / files.length);
    return [language, [...new Set(files.flatMap((file) => excerptsOf(file, each)))]];
  });
}

/** `count` texts, each made by `make(choose)` from a fixed sequence of choices. */
function generated(count, make) {
  let state = 1;
  const choose = (...options) => {
    state = (state * 48_271) % 2_147_483_647;
    return options[state % options.length];
  };
  return [...new Set(Array.from({ length: count }, () => make(choose)))];
}

const FOLDERS = [
  ...["Users", "Program Files (x86)", "My Documents", "src", "lib", "docs", "x64", ".git", "2024", "a", "é"],
  ...[
    "temp",
    "tests",
    "new",
    "new folder",
    "node_modules",
    "repos",
    "bin",
    "build",
    "files",
    "users",
    "n",
    "t",
  ],
];
const FILES = [
  "a.txt",
  "notes.md",
  "readme.md",
  "test.py",
  "run.exe",
  "*.log",
  "*",
  "**\\*.ts",
  "t*.txt",
  "n?.csv",
];

export const windowsPaths = () =>
  generated(3000, (choose) => {
    const folders = Array.from({ length: choose(1, 2, 2, 3, 4) }, () => choose(...FOLDERS));
    const start = choose(
      "C:\\",
      "C:\\",
      "d:\\",
      "",
      "",
      ".\\",
      "..\\",
      "\\\\server\\",
      "%APPDATA%\\",
      "$env:TEMP\\",
    );
    const path = start + [...folders, ...choose([], [choose(...FILES)], [choose(...FILES)])].join("\\");
    const script = `@echo off\nset LOG=1\ncd ${path}\n${choose("dir", "echo done", "Start-Sleep 1")}\nexit\n`;
    return choose(
      path,
      path,
      `del ${path}`,
      `copy "${path}" C:\\Backup`,
      `dir /s ${path} && echo done`,
      script,
    );
  });

const TERMS = [
  ...[
    "\\alpha",
    "\\sum_{i=1}^n i",
    "\\sqrt{2}",
    "\\int_0^1 x\\,dx",
    "\\cdot",
    "\\leq",
    "\\pi",
    "\\mathbb{R}",
    "x^2",
    "+",
  ],
  ...[
    "\\theta",
    "\\text{area}",
    "\\times",
    "\\tau",
    "\\to",
    "\\tan x",
    "\\nu",
    "\\neq",
    "\\nabla f",
    "\\notin",
    "\\ne",
  ],
  ...[
    "\\frac{1}{2}",
    "\\beta",
    "\\rho",
    "\\left( a \\right)",
    "\\underline{x}",
    "a \\\\ b",
    "\\tilde{x}",
    "\\neg p",
  ],
];

const RARER_TERMS = [
  ...["\\alpha", "\\mathcal{O}", "x", "= 1", "\\sum_i", "\\left[ y \\right]", "\\mu"],
  ...String.raw`\ngtr \nless \nleqslant \nRightarrow \nVdash \nprec \ntriangleleft \nicefrac{1}{2} \num{3} \nobreak \newcounter{a}
    \thickapprox \twoheadrightarrow \thinspace \tbinom{n}{k} \textsuperscript{2} \trianglelefteq \tikz \rtimes \rVert \rceil`.split(
    /\s+/,
  ),
];

export const formulas = () => formulasOf(TERMS);
export const rarerFormulas = () => formulasOf(RARER_TERMS);

const PATTERN_PARTS =
  String.raw`\s* \s+ \d+ \w+ \S \. \( \) \[ .* foo end: [a-z]+ (\w+) \n \n \n\n \r\n \r?\n \t \t+ [^\n]* (\s|\n)+ [\t\d] \n{2,}`.split(
    " ",
  );

/** Regular expressions: alone, and inside a command or a program. */
export const patterns = () =>
  generated(3000, (choose) => {
    const parts = Array.from({ length: choose(2, 2, 3, 4, 5) }, () => choose(...PATTERN_PARTS));
    const pattern = choose("", "", "^") + parts.join(choose("", "", "", " ")) + choose("", "", "$");
    const script = `import re\n\nfound = re.findall(r"${pattern}", text)\nprint(found)\n`;
    return choose(
      pattern,
      pattern,
      pattern,
      `rg -U '${pattern}' src`,
      `sed -z 's/${pattern}//' a.txt`,
      `text.split(/${pattern}/)`,
      script,
    );
  });

const formulasOf = (terms) =>
  generated(3000, (choose) => {
    const body = Array.from({ length: choose(1, 2, 3, 4) }, () => choose(...terms)).join(" ");
    const formula = choose(body, `$${body}$`, `\\[ ${body} \\]`, `\\(${body}\\)`, `$$\n${body}\n$$`);
    return choose(
      formula,
      formula,
      `So ${formula} holds.`,
      `# Notes\n\nWe have\n\n${formula}\n\nas shown.\n`,
    );
  });

function isValid(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The calls that a writer makes of some texts, where they are not valid JSON. */
export const invalidCalls = (texts, write) =>
  texts.map((content) => ({ content, text: writeCall(write(content)) })).filter(({ text }) => !isValid(text));

import fc from "fast-check";
import { withRawControls, withStrayEscapes } from "../../support/careless.js";
import { chooser, name, objects, text } from "./values.js";

/** Writes a value, with each part spelled as `style` says. */
export function write(value, style = {}) {
  const { string = JSON.stringify, key = JSON.stringify, scalar = JSON.stringify } = style;
  const { space = () => "", comma = () => ",", colon = () => ":", last = () => "" } = style;
  if (typeof value === "string") return string(value);
  if (typeof value !== "object" || value === null) return scalar(value);
  const members = Object.entries(value).map(([label, member], index) => {
    const start = Array.isArray(value) ? "" : key(label) + space() + colon() + space();
    return (index > 0 ? comma() : "") + space() + start + write(member, style) + space();
  });
  const body = members.length > 0 ? members.join("") + last() : space();
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}

const hex = (code, digits) => code.toString(16).padStart(digits, "0");

/** Any of the spellings that JSON allows. */
function validStyle(choose) {
  const string = (value) =>
    `"${value.replace(/[\s\S]/g, (unit) => {
      const plain = unit === "/" ? choose("/", "\\/") : JSON.stringify(unit).slice(1, -1);
      return choose(plain, plain, plain, `\\u${hex(unit.charCodeAt(0), 4)}`);
    })}"`;
  const scalar = (value) =>
    typeof value === "number"
      ? choose(String(value), value.toExponential(), value.toExponential().toUpperCase())
      : String(value);
  return { string, key: string, scalar, space: () => choose("", "", " ", "\n  ", "\t", "\r\n") };
}

/** As Python's `repr` writes it. */
function pythonString(value) {
  const quote = value.includes("'") && !value.includes('"') ? '"' : "'";
  const named = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", [quote]: `\\${quote}` };
  const body = Array.from(value, (character) => {
    const code = character.codePointAt(0);
    if (named[character] || character === " " || !/[\p{C}\p{Z}]/u.test(character))
      return named[character] ?? character;
    return code < 256 ? `\\x${hex(code, 2)}` : code < 65_536 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return quote + body.join("") + quote;
}

const pythonScalar = (value) => ({ true: "True", false: "False", null: "None" })[value] ?? String(value);

/** A backtick string can hold no text that looks like the end of one, in any reader. */
const fitsInBackticks = (value) => !/`\s*[,}\]]/.test(value);

/** After a drive's letter, `\t` and `\n` are read as the start of a folder's name. The guarantees list that limit. */
const strayUnlessDrive = (value) =>
  /^[a-z]:\\/i.test(value) ? JSON.stringify(value) : withStrayEscapes(value);

const written = (values, writer) =>
  fc.tuple(values, chooser).map(([value, choices]) => ({ value, text: writer(value, choices()) }));

export const validPayload = written(objects(), (value, choose) => write(value, validStyle(choose)));

const named = objects({ key: name });
const segment = fc.constantFrom(
  "Users",
  "new",
  "temp",
  "bob",
  "repo",
  "files",
  "x64",
  "My Documents",
  ".git",
  "a.txt",
);
const drivePath = fc
  .array(segment, { maxLength: 4 })
  .map((segments) => ({ path: ["C:", "Work", ...segments].join("\\") }));

/** For each kind of recovery: a value, and the text of a model that wrote it that way. */
export const carelessPayloads = {
  "control-character": written(objects(), (value) =>
    write(value, { string: withRawControls, key: withRawControls }),
  ),
  "invalid-escape": written(
    objects({
      string: fc.oneof(
        text,
        text.map((one) => `${one}\\d`),
      ),
    }),
    (value) => write(value, { string: strayUnlessDrive, key: strayUnlessDrive }),
  ),
  "backtick-string": written(objects({ key: name, string: text.filter(fitsInBackticks) }), (value, choose) =>
    write(value, { string: (one) => choose(`\`${one}\``, `\`${one}\``, JSON.stringify(one)) }),
  ),
  "trailing-comma": written(objects(), (value, choose) =>
    write(value, { last: () => choose(",", ", ", "") }),
  ),
  "code-fence": written(objects(), (value, choose) => {
    const fence = choose("```", "````", "~~~");
    return `${fence}${choose("json\n", "\n", "")}${write(value)}${choose("\n", "")}${fence}`;
  }),
  "double-encoded": validPayload.map(({ value, text }) => ({ value, text: JSON.stringify(text) })),
  // Some key is in single quotes. With no sign of Python at all, `\x1b` is a stray escape.
  "python-literal": written(named, (value) =>
    write(value, { string: pythonString, key: pythonString, scalar: pythonScalar, comma: () => ", " }),
  ),
  "bare-key": written(named, (value) => write(value, { key: String })),
  "stream-artifact": written(objects(), (value, choose) => choose("{}", write(value)) + write(value)),
  "windows-path": written(drivePath, (value) => write(value, { string: (one) => `"${one}"` })),
};

/** Several of those ways at once. */
export const mixedPayload = written(named, (value, choose) =>
  write(value, {
    // In double quotes and with no other sign of Python, `\x1b` is a stray escape.
    string: (one) =>
      choose(
        JSON.stringify,
        withRawControls,
        strayUnlessDrive,
        one.includes("'") ? JSON.stringify : pythonString,
      )(one),
    key: (one) => choose(JSON.stringify, String, pythonString)(one),
    scalar: (one) => choose(String, pythonScalar)(one),
    last: () => choose("", ","),
  }),
);

/** With the faults that only the lenient fallback mends. */
export const guessablePayload = written(named, (value, choose) =>
  write(value, {
    string: (one) =>
      /["“”]/.test(one)
        ? JSON.stringify(one)
        : choose(JSON.stringify(one), `“${JSON.stringify(one).slice(1, -1)}”`),
    comma: () => choose(" ", ",", "\n", ", // next\n", " /* next */ ,"),
    colon: () => choose(":", ":", " "),
  }),
);

/** Valid JSON, but for quotes inside strings that are not escaped. */
export const unescapedPayload = written(
  objects({
    key: name,
    string: fc.constantFrom(
      ...[
        'echo "hi" there',
        'say "hi"',
        '"hi"',
        'x = "a" + "b";',
        'split(" ")',
        'cut -d" " -f1',
        'sleep "5"',
      ],
      ...[
        '<a href="//host">',
        '{"a": "b"}',
        'x = ""',
        'grep "a" "b"',
        'f(" // x")',
        '5" nail',
        'a "true" b',
        "ls",
      ],
    ),
  }),
  (value) => write(value, { string: (one) => `"${one}"`, space: () => "\n" }),
);

export const anyPayload = fc
  .oneof(validPayload, mixedPayload, guessablePayload, ...Object.values(carelessPayloads))
  .map(({ text }) => text);

// An invalid escape or a raw control character shows a careless writer, whose valid escapes may be accidents too:
// `C:\Users\new` holds no line break. Each rule here names one structure in which an escape has two readings.
// None knows a command or a folder by name. `test/core/escape-rules.test.ts` has a look-alike for each.
import { openLiteral } from "./literals.js";
import { matchesAt } from "./tokens.js";

/** One valid escape of a careless string. */
export interface Escape {
  /** The string between its quotes, as written. */
  readonly body: string;
  readonly hasInvalid: boolean;
  /** It has a command such as `\section{` or `\alpha `, as LaTeX has. */
  readonly hasCommand: boolean;
  /** It has four backslashes in a row. */
  readonly hasFour: boolean;
  /** How many `\n` the string has, and how many raw line breaks. */
  readonly lines: number;
  readonly rawLines: number;
  /** Its backslash. */
  at: number;
  lineStart: number;
  /** The last backslash before it that is the text's own. */
  ownAt: number;
}

/** This many line breaks show a file, and not a path, a formula or a pattern. */
export const MANY_LINES = 3;
/** No rule looks further than this, which keeps them all linear. */
const REACH = 300;

function before({ body, at, lineStart, rawLines }: Escape): string {
  const text = body.slice(Math.max(lineStart, at - REACH), at);
  return rawLines > 0 ? text.slice(text.lastIndexOf("\n") + 1) : text;
}
const after = ({ body, at }: Escape): string => body.slice(at + 2, at + REACH);
const sits =
  (pattern: RegExp) =>
  ({ body, at }: Escape): boolean =>
    matchesAt(pattern, body, at);

const NAME = String.raw`[\w.~$%@*?()\u0080-\uffff-]`;
/** A drive, a variable or a dot. `Plan B:` ends a line, and no drive is called that. */
export const PATH_ROOT = String.raw`(?:(?<![\w\\])[C-Zc-h]:|%\w+%|\$env:\w+|(?:^|[ "'=])(?:\.\.?|~))`;

/** For each rule: the letters of the escapes that it judges, and whether it doubts one. */
export const ESCAPE_RULES: Record<string, [letters: string, doubts: (site: Escape) => boolean]> = {
  "rare escape": ["bf/", () => true],
  "pasted text": ["nrtu", ({ rawLines, lines }) => rawLines >= Math.max(MANY_LINES, lines)],
  "lone return": ["r", sits(/\\r(?!\\n|\n)/y)],
  "tab that does not indent": ["t", isStrayTab],
  "code point in a program": ["u", (site) => !isLetter(site) || openLiteral(before(site)) !== undefined],
  "line break in a literal": ["n", breaksLiteral],
  "line break in a pattern": ["nt", isInPattern],
  "line break in a path": ["nt", isInPath],
  "line break that starts a command": ["nt", startsCommand],
  "continued line": ["\\", continuesLine],
  "pair beside a single backslash": ["\\", isOwnPair],
  "pair that would leave a literal open": [
    "\\",
    sits(
      /(?<=')\\\\'[,;)\]: ](?![^'\n]{0,3}')|(?<=\\"\/?)\\\\\\"[,;)\]:\n ](?![^"\n]{0,3}\\")|(?<=[(= ]\/)\\\\\/[gimsuy]*[,)]/y,
    ),
  ],
  "pair that ends a formula's row": ["\\", sits(/(?=\\\\ [\w\\])(?<=\$\n?[^$\n]{0,80}[\w}] )/y)],
  "pair in a plain literal": ["\\", isPlainLiteralPair],
};

/** Most lines of source are empty, or end in a mark and have an indented line or a comment after them. */
const PLAIN_LINE_END =
  /\\n(?:(?<=[;{,}](?:\\r)?\\n)(?:[ })]|\\t)|(?: |\\t){0,64}(?:\*(?:[ /]|\\n)|\/\/[ \w/]|# ))/y;
/** In a file, so are these. */
const LINE_END_IN_FILE = [
  PLAIN_LINE_END.source,
  // After a statement, a comment or an empty line.
  String.raw`\\n(?<=(?:;|\\n\}?| \}|\*\/|\/\/)\\n)(?=(?:\\n)?[\w/ ])`,
  // Inside an expression that goes on, indented.
  String.raw`\\n(?:(?<=(?:[([]| =)\\n) {2}| {2,64}[|?:&]{1,2} )`,
].join("|");
const passing = (escapes: string): RegExp => new RegExp(String.raw`(?:(?:${escapes})[^\\]*){1,1024}`, "y");

const PAST_LINE_ENDS = /* @__PURE__ */ passing(String.raw`\\"|${LINE_END_IN_FILE}`);
const PAST_SINGLES = /* @__PURE__ */ passing(String.raw`\\[ntr"]`);

/** A pattern that passes, in one go, the escapes of a string that no rule need judge. Most of a file's are such. */
export function plainEscapes(
  { body, rawLines, hasCommand, hasInvalid }: Escape,
  hasDoubled: boolean,
): RegExp | undefined {
  // A writer who doubles the program's own `\n` means the ones that are single. The rules for pairs check that.
  if (hasInvalid && hasDoubled) return PAST_SINGLES;
  return body.length > REACH && rawLines === 0 && !hasCommand ? PAST_LINE_ENDS : undefined;
}

/** A backslash at the end of a line, and then `\n`, reads as a pair and the letter n. */
function continuesLine(site: Escape): boolean {
  const { body, at, lines, hasInvalid } = site;
  if (lines === 0 || !matchesAt(/\\\\(?:r\\)?n/y, body, at)) return false;
  if (matchesAt(/(?<=[ \t,;)]|\\t)\\\\(?:r\\)?n(?: {2}|\\t|\t)/y, body, at)) return true;
  return !hasInvalid && openLiteral(before(site)) === undefined;
}

function isStrayTab(site: Escape): boolean {
  const { body, at, lines, lineStart } = site;
  // Whatever the first of a run of tabs is, the others are the same.
  if (at - 2 >= lineStart && matchesAt(/(?<=[^\\]\\t|^\\t)/y, body, at)) return false;
  const line = before(site);
  return !/^[ \t]*$/.test(line) && (lines < MANY_LINES || openLiteral(line) !== undefined);
}

/** A program writes spaces, controls and ranges as code points. A writer of prose does so only for letters. */
function isLetter({ body, at }: Escape): boolean {
  const character = String.fromCharCode(Number.parseInt(body.slice(at + 2, at + 6), 16));
  return character > "\x7f" && !/[\p{Z}\p{Cc}\p{Cf}\p{Cn}\p{Co}]/u.test(character) && body[at + 6] !== "-";
}

const CLOSES_LITERAL = /\\n(\\"|')(?!\1)(?:[),;](?!\1)| [%+] )/y;

/** The line leaves a literal open, and what follows closes it. A template may hold real line breaks. */
function breaksLiteral(site: Escape): boolean {
  const { body, at, lineStart } = site;
  if (matchesAt(CLOSES_LITERAL, body, at)) return true;
  if (at === lineStart || matchesAt(PLAIN_LINE_END, body, at)) return false;
  const closer = openLiteral(before(site));
  if (closer === "`")
    return (
      /^(?:\\n)*(?:[A-Z$][^`\\]{0,200})?`(?!`)|^(?:\\n)?[A-Z](?:[^`\\]|\\n)*`(?!`)/.test(after(site)) ||
      matchesAt(/(?<=`)\\n\\n[A-Z]/y, body, at)
    );
  return closer !== undefined && after(site).includes(closer);
}

/** Literals of programs, and formulas on one line. */
const ENCLOSED =
  /'''.*'''|\\".*?\\"|'.*?'|`.*?`|(?<=[(=[ ]|^|\\n)\/.*?\/|\$.+?\$(?!$)|\\\( ?\S.*?\\\)|\\\[\\n.*?\\\]/g;

/** A short text that has a backslash of its own outside any literal, and is not laid out as a file is. */
function isInPattern({ body, lines, hasInvalid }: Escape): boolean {
  if (!hasInvalid || body.length > REACH) return false;
  if (/^\^|[^$]\$$| (?:\\r)?\\n(?! {2})/.test(body)) return true;
  const outside = body.replace(ENCLOSED, "");
  if (!/\\[^nrt"\\]/.test(outside)) return false;
  const isLaidOut =
    lines >= MANY_LINES || (lines === 2 && body.endsWith("\\n")) || /(?:^|\\n)(?:\\t| {2})+[\w*]/.test(body);
  return !isLaidOut || !/[ ;]/.test(body) || (lines < MANY_LINES && /\\[dswDSW](?![a-z])/.test(outside));
}

const PATH_BEFORE = /* @__PURE__ */ new RegExp(String.raw`${PATH_ROOT}(?:\\(?:${NAME}| (?=[\w(]))*)*$`);
const FOLDER_BEFORE = /* @__PURE__ */ new RegExp(
  String.raw`[\w\u0080-\uffff]\\(?![nrt"'\\)])(?:${NAME}| (?=[A-Z(]))+$`,
);
const FOLDER_AFTER = /* @__PURE__ */ new RegExp(
  String.raw`\\[nt](?:${NAME}| (?=[\w(])|\\[nrt](?=[\w.\\])){0,80}\\(?![\\nrt"'])(?:[*%~]|[\w.$@({\u0080-\uffff][\w.\\\u0080-\uffff-])`,
  "y",
);

/** A folder's name may start with this letter, or be nothing else. */
function isInPath(site: Escape): boolean {
  const { body, at, lineStart, ownAt } = site;
  if (
    (at === lineStart && at > 0) ||
    body[at + 2] === " " ||
    !matchesAt(/(?<=^|[\w.%:~)\u0080-\uffff])/y, body, at)
  )
    return false;
  if (matchesAt(FOLDER_AFTER, body, at)) return true;
  if (ownAt < lineStart && !matchesAt(/(?<=[.:%~A-Z])\\[nt]\w/y, body, at)) return false;
  const line = before(site).slice(-120);
  return PATH_BEFORE.test(line) || FOLDER_BEFORE.test(line);
}

/** `\nu` in a text with other commands, or where no line ends: after a space, or at the start of a formula. */
function startsCommand({ body, at, hasCommand }: Escape): boolean {
  return matchesAt(OUT_OF_PLACE, body, at) || (hasCommand && matchesAt(/\\[nt][a-z]/y, body, at));
}

const OUT_OF_PLACE =
  /(?=\\[nt][a-zA-Z])(?:(?<=[ $^_\n]|\\\(|(?:\\\(|\\\[ )[\w ^{}()=+-]{1,40})|(?<=\\\[)..(?:[^\\]|\\[^n]){0,80}\\\]|(?<=\$[\w ^{}=+-]{1,40})[^$]{1,40}\S\$(?![\w{(]))/y;

/** A writer who leaves `\d` single doubles only where JSON needs it, and only a file shows that much. */
function isOwnPair({ body, at, hasInvalid, hasCommand, lines, rawLines }: Escape): boolean {
  return (
    hasInvalid &&
    (lines < MANY_LINES ||
      hasCommand ||
      rawLines > 0 ||
      matchesAt(
        /\\\\(?:[^a-zA-Z"/\\]|[dswxpDSWP]|u(?![\da-fA-F]{4})|(?<=\[..)\/\]|(?<=[ "]..)[a-z][\w.-]+\\\w)/y,
        body,
        at,
      ))
  );
}

/** A program doubles a backslash itself in `'\\d+'` and `[\\/]`, and a writer who doubles would have made four. */
function isPlainLiteralPair({ body, at, hasFour }: Escape): boolean {
  return (
    !hasFour &&
    matchesAt(
      /(?=\\\\[dswpDSW$(*^[{?@!-])(?<=(?:[:=+,] |[a-z]\()(?:'|\\")[^'"\n\\]{0,32})|(?<=[:=] ')\\\\b(?!')|(?<=\/\[)\\\\\/\]/y,
      body,
      at,
    )
  );
}

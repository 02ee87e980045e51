// What the text around an escape says about it. `body` is a string as written, and `at` an escape's backslash.
// Each test looks only so far, which keeps them all linear.
import { matchesAt } from "./tokens.js";

const LONGEST_LINE = 400;
const LONGEST_PATH = 260;

/** The LaTeX commands that start like `\t` or `\n`, less that letter. */
const LATEX_AFTER_T =
  "au|anh?|ext(?:bf|it|rm|tt|sf|sc|style|width|color)?|heta|herefore|hanks|imes|ilde|iny|itle|frac|op?|oprule|oday|riangle[a-z]*|ableofcontents|ag(?=\\{)";
const LATEX_AFTER_N =
  "[uei]|e[qg]|abla|ot(?:in)?|[lg]eq|[lg]e|mid|cong|sim|subseteq|parallel|exists|earrow|warrow|atural|orm|ormalsize|ew(?:line|page|command|theorem|environment)|o(?:indent|number|tag|limits|cite)|ode(?=[[ ])";
const LATEX_COMMAND = /* @__PURE__ */ new RegExp(
  `\\\\(?:t(?:${LATEX_AFTER_T})|n(?:${LATEX_AFTER_N}))(?![a-zA-Z]|\\.\\w)`,
  "y",
);
/** A command that shows a text to be LaTeX. */
export const FORMULA =
  /\\(?:[^\W\d_bfnrtu][a-z]{2,}\{|usepackage|(?:alpha|gamma|delta|lambda|sigma|omega|mu|pi|phi|sum|prod|int|infty|partial|cdots?|[lv]dots|leq?|geq?|left|quad|hline|item|approx|sin|cos|log)(?![a-zA-Z]))/y;

export function isLatexCommand(body: string, at: number): boolean {
  return body.charCodeAt(at + 2) >= 0x61 && matchesAt(LATEX_COMMAND, body, at);
}

const NAME = String.raw`[\w.~$%@#*?+(){}\u0080-\uffff-]`;
// A backslash that no escape explains, before what could be the name of a folder or a glob.
const SEPARATOR = String.raw`\\(?![\\nrt"'])(?:[*%~]|[\w.$@({\u0080-\uffff][\w.\\\u0080-\uffff-])`;
const DRIVE = String.raw`(?<![\w\\])[A-Za-z]:`;
const GOES_ON_AS_NAME = /[\w.*?\u0080-\uffff-]|\\[^nr"]|\\[nr][\w?*\\]/y;
const PATH_BEFORE = /* @__PURE__ */ new RegExp(
  String.raw`(?:${DRIVE}|%\w+%|(?:^|[ "'=])\.\.?)$|(?:${DRIVE}\\|(?<!\\)${SEPARATOR})(?:${NAME}| (?=[\w(]))*$`,
);
const PATH_AFTER = /* @__PURE__ */ new RegExp(
  String.raw`(?:${NAME}| (?=[\w(])|\\[nrt](?=[\w.\\])){1,${LONGEST_PATH}}${SEPARATOR}`,
  "y",
);

const ROOTED_PATH_LAST = /* @__PURE__ */ new RegExp(
  String.raw`(?:${DRIVE}|%\w+%|\$env:\w+|(?:^|[ "'=])\.\.?)\\(?![nrt])(?:${NAME}| (?=[\w(])|\\(?![nrt"]))*$|[\w\u0080-\uffff]\\[A-Z]\w+(?: \w+)?$`,
);

/** Whether a line that holds an invalid escape ends in a path, whose last folder may be named `n`. */
export function followsRootedPath(body: string, at: number, lineStart: number): boolean {
  return ROOTED_PATH_LAST.test(body.slice(Math.max(lineStart, at - LONGEST_PATH), at));
}

/** Whether the escape's letter starts a name in a Windows path or glob: `C:\new`, `lib\types\*.ts`. */
export function isInsidePath(body: string, at: number): boolean {
  if (!matchesAt(GOES_ON_AS_NAME, body, at + 2)) return false;
  const window = body.slice(Math.max(0, at - LONGEST_PATH), at);
  const before = window.slice(Math.max(0, window.lastIndexOf("\\") - 3));
  // After a one-letter folder, as in `a\c\tests`, only a name counts: `\d\n\t` is a line of source.
  if (/(?<!\\)\\(?![nrt])[\p{L}\d]$/u.test(before) && body[at + 2] !== "\\") return true;
  return PATH_BEFORE.test(before) || matchesAt(PATH_AFTER, body, at + 1);
}

const DRIVE_WITH_ACCIDENT = /* @__PURE__ */ new RegExp(
  String.raw`${DRIVE}(?:\\[\w$]${NAME}{1,64}){1,8}\\[nrt]\w`,
  "y",
);

/** Whether a text holds a drive path that is written with single backslashes, one of which makes an escape. */
export function hasPathWithAccident(body: string): boolean {
  return matchesAtDrive(DRIVE_WITH_ACCIDENT, body);
}

function matchesAtDrive(pattern: RegExp, body: string): boolean {
  for (let at = body.indexOf(":\\", 1); at !== -1; at = body.indexOf(":\\", at + 2))
    if (matchesAt(pattern, body, at - 1)) return true;
  return false;
}

const ONLY_PATH = /^[\w\\.:@~$%()*\u0080-\uffff -]+$/;
const DRIVE_PATH = /* @__PURE__ */ new RegExp(
  String.raw`${DRIVE}\\(?:[bfrt]|n[\w.-]{0,64}\\[bfrt]|n[\w-]{1,64}\.\w)`,
  "y",
);
// A line break ends a command as well as it starts a name, so `cd src\nls` is left alone.
const CONTROL_IN_NAME = /^(?:[^\\ ]|\\n)*\\[bfrt]\w\S*$|^[A-Za-z]:\\n\w+$|^[\w.]+\\n[\w\\-]+\.\w{1,5}$/;

/** Whether a string with only valid escapes reads better as a Windows path: `D:\tools\run.exe`, `src\test.py`. */
export function looksLikePath(body: string): boolean {
  if (matchesAtDrive(DRIVE_PATH, body)) return true;
  return (
    body.length <= LONGEST_PATH && ONLY_PATH.test(body) && !/^\\t/.test(body) && CONTROL_IN_NAME.test(body)
  );
}

// How a line starts that goes on with the comment of the one before.
const NEXT_COMMENT_LINE = /\\n(?: |\\t)*(?:\* |\*\/|\/\/|# )/y;
const BEFORE_REGEX = /(?:^|[(=,:!&|?[;]|\breturn)\s*$|['"]s$/;
const STRING_PREFIX = /(?:^|\W)(?:[rRbBfFuUL]|[rR][bf]|[bf]r)$/;
const ENDS_TEMPLATE = /\\n(?:\\n)?(?:[A-Z$][^`\\]{0,200})?`(?!`)|(?<=`)\\n\\n[A-Z]/y;
const CLOSES_CALL = /\\n(\\"|')(?!\1)(?:[),;](?!\1)| [%+] )/y;

/** Whether the escape is inside a literal or regex of the program that the string holds: `print(\"a\n\")`. */
export function isInsideLiteral(body: string, at: number, lineStart: number): boolean {
  const isLineBreak = body[at + 1] === "n";
  if (isLineBreak && isPlainLineEnd(body, at, lineStart)) return false;
  if (matchesAt(CLOSES_CALL, body, at)) return true;
  // The start of a very long line is out of reach, and with it the count of its quotes.
  if (at - lineStart > LONGEST_LINE && !body.slice(at - LONGEST_LINE, at).includes("\n"))
    return !isLineBreak || /^\\n(?:\\"|')/.test(body.slice(at, at + 4));
  const before = body.slice(Math.max(lineStart, at - LONGEST_LINE), at);
  const open = openDelimiter(before.slice(before.lastIndexOf("\n") + 1));
  if (open === undefined || !isLineBreak) return open !== undefined;
  // A template literal may hold real line breaks.
  if (open === "`") return matchesAt(ENDS_TEMPLATE, body, at);
  return !matchesAt(NEXT_COMMENT_LINE, body, at) && body.slice(at + 2, at + LONGEST_LINE).includes(open);
}

/** Most lines of source are empty, or end in a mark and have an indented line after them. */
function isPlainLineEnd(body: string, at: number, lineStart: number): boolean {
  if (at === lineStart) return body[at + 2] !== "'" && body[at + 3] !== '"';
  const last = body[body.startsWith("\\r", at - 2) ? at - 3 : at - 1];
  const next = body[at + 2];
  return (last === ";" || last === "{" || last === "," || last === "}") && (next === " " || next === "}");
}

/** What would close the literal, regex or character class that a line of source leaves open. */
function openDelimiter(written: string): string | undefined {
  // JSON puts a backslash before each double quote. The rest are the program's.
  const line = written.replaceAll('\\"', '"');
  let open: string | undefined;
  for (let at = 0; at < line.length; at++) {
    const character = line[at] as string;
    if (character === "\\") at++;
    else if (open === "/" && character === "[") open = "]";
    else if (character === open) open = open === "]" ? "/" : undefined;
    else if (open || !"\"'`/".includes(character)) continue;
    // A docstring or a fence, which may hold real line breaks.
    else if (character !== "/" && line.startsWith(character + character, at + 1)) return undefined;
    else if (opensLiteral(line, at)) open = character;
  }
  // A pattern that stands alone has no delimiters, but its class is as good a sign.
  return open ?? (/\[\^$|\[\^?[^\s[\]]{0,24}\\[^\Wr]$|\[\^\\r$/.test(line.slice(-32)) ? "]" : undefined);
}

function opensLiteral(line: string, at: number): boolean {
  const before = line.slice(Math.max(0, at - 8), at);
  if (line[at] === "/") return !"/* >".includes(line[at + 1] ?? "x") && BEFORE_REGEX.test(before);
  // An apostrophe follows a letter.
  return line[at] !== "'" || !/[\w)\]`]$/.test(before) || STRING_PREFIX.test(before);
}

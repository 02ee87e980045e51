// In a careless string, `\n`, `\t` and `\r` may be layout, or a program's own escapes, or the start of a name.
// Each pattern runs on the decoded value, and its examples are as the model wrote them.
import { holdsName, ROOT } from "./careless-paths.js";
import type { EscapedString } from "./escapes.js";
import { type OpenLine, openLines, SLASH } from "./open-lines.js";
import { anyOf, lineEnd } from "./tokens.js";

/** This many line breaks show a file, and not a path, a formula or a pattern. */
export const MANY_LINES = 3;

/** Whether each `\n` plainly ends a line, each `\t` plainly indents, and each `\r` is part of a line break. */
export function isLayoutPlain(string: EscapedString): boolean {
  if (hasBreakInsideLine(string) || mayBeAnotherName(string)) return false;
  if (hasStrayReturn(string) || hasInnerTab(string)) return false;
  const { value } = string;
  const isFile = readsAsFile(string);
  const quotes = new OpenQuotes(value);
  for (const line of openLines(value)) {
    // Outside a file, a backslash that no literal holds shows a path, a formula or a pattern.
    if (!isFile && line.bare.includes("\\")) return false;
    if (quotes.areClosedBy(line) || !plainlyEnds(line, value)) return false;
  }
  return true;
}

/** After a `\n`: it follows a root, or a sign that needs more. Takes `C:\new` and `$\nu$`, but not `a;\nb`. */
const UNFINISHED = String.raw`(?<=(?:${ROOT}|[$^])\n)`;
/** After a `\n`: it stands inside a formula. Takes `$x\ngeq 0$`, but not `$x\necho $y`, whose `$` starts a variable. */
const IN_FORMULA = String.raw`(?=[^\n$]*\$(?![\w{(]))(?<=\$[^\n$]*\n)`;
/** After a `\n`: a name, and a further backslash. Takes `a\new folder\docs`, but not `a\nf(/\d/)`. */
const BEFORE_BACKSLASH = String.raw`[\w .-]*\\`;
const STARTS_NAME = `(?=[a-zA-Z])${anyOf(UNFINISHED, IN_FORMULA, BEFORE_BACKSLASH)}`;
/** After a `\n`: it follows a word and one space. Takes `a \neq b` and `Split on \n.`, but not Markdown's `a  \nb`. */
const STANDS_AS_WORD = String.raw`(?<=\S \r?\n)`;
const BREAK_INSIDE_LINE = new RegExp(String.raw`\n${anyOf(STANDS_AS_WORD, STARTS_NAME)}`);

/** Whether a `\n` stands where no line ends. It may start a name there, or be what a comment speaks of. */
function hasBreakInsideLine({ value }: EscapedString): boolean {
  return BREAK_INSIDE_LINE.test(value);
}

/** Takes `\newpage` and `\theta`, but not `\n  page`. */
const BEFORE_LETTER = /\n[a-zA-Z]|\t[a-z]/;

/** Among folders or commands with single backslashes, any `\n` or `\t` before a letter may be one more. */
function mayBeAnotherName({ value, invalid, hasPair }: EscapedString): boolean {
  return !hasPair && invalid > 0 && holdsName(value) && BEFORE_LETTER.test(value);
}

/** Half of a `\r\n`. Takes `\rho` and `a\nb`, but not `a\r\nb`. */
const LONE_HALF = /\r(?!\n)|\n(?<!\r\n)/;

/** A file ends all its lines alike. Where only some have a `\r`, those are the program's own. */
function hasStrayReturn({ value, hasReturn }: EscapedString): boolean {
  return hasReturn && LONE_HALF.test(value);
}

/** A tab after some text of its line. Takes `a\tb`, but not `a\n\tb`. */
const INNER_TAB = /\t(?<=\S *\t)/;

function hasInnerTab({ value, hasTab }: EscapedString): boolean {
  return hasTab && INNER_TAB.test(value);
}

/** Takes `let x`, but not `\d+\n\w+`. */
const TWO_WORDS = /\w +\S/;

function readsAsFile({ value, lineFeeds }: EscapedString): boolean {
  return lineFeeds >= MANY_LINES && TWO_WORDS.test(value) && !value.startsWith("^");
}

/** A quote after an operator or a bracket. Takes `f('a` and `x = r"a`, but not `echo 'a`. */
const PROGRAM_LITERAL = /[=(,[] ?[a-z]?["']/;
/** A shell's literal may hold real line breaks. One that goes on for more lines than this is taken to. */
const SHELL_LITERAL_LINES = 8;
const QUOTES = ['"', "'", "`"];

/** Finds a literal that one line opens and a later one closes. The `\n` between them may be the program's own. */
class OpenQuotes {
  /** For each quote that is open: the last place where a line can be taken to close it. */
  private readonly reach = new Map<string, number>();

  constructor(private readonly text: string) {}

  /** Takes the lines in order. A quote that closes nothing is noted as open. */
  areClosedBy({ bare, end }: OpenLine): boolean {
    for (const quote of QUOTES) {
      if (!bare.includes(quote)) continue;
      if (end <= (this.reach.get(quote) ?? -1)) return true;
      const isProgram = PROGRAM_LITERAL.test(bare);
      this.reach.set(quote, isProgram ? Infinity : lineEnd(this.text, end + 1, SHELL_LITERAL_LINES));
    }
    return false;
  }
}

/** A regex or a negated class that is still open. Takes `x = /a` and `[^a`, but not `x = a / b`. */
const OPEN_PATTERN = new RegExp(String.raw`${SLASH}[^/]*$|\[\^[^[\]]*$`);
/** A folder, which the next one may follow. Takes `cd \Users`, but not `cd \Users;`. */
const ENDS_IN_FOLDER = /\\\w+$/;
/** A line that is indented, blank or inside a block comment. Takes `  b` and ` * b`, but not `b`. */
const INDENTED_OR_BLANK = /^(?: {2}|\t| \*|\r?$)/;
/** Takes `f(x);` and `else:`, but not `\d+`. */
const ENDS_STATEMENT = /[;{}:)]$/;
/** Takes `return`, `}` and `# note`, but not `|\w+`. */
const STARTS_STATEMENT = /^[\w}#]/;

/** Whether the `\n` after a line can only end it. */
function plainlyEnds({ bare, end }: OpenLine, text: string): boolean {
  if (end === text.length) return true;
  const line = bare.endsWith("\r") ? bare.slice(0, -1) : bare;
  const next = text.slice(end + 1, lineEnd(text, end + 1));
  const mayGoOnAsPattern = next.includes("/") || next.includes("]") || line.includes("(/");
  if ((OPEN_PATTERN.test(line) && mayGoOnAsPattern) || ENDS_IN_FOLDER.test(line)) return false;
  if (INDENTED_OR_BLANK.test(next) || !line.includes("\\")) return true;
  return ENDS_STATEMENT.test(line) && STARTS_STATEMENT.test(next);
}

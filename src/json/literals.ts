import { matchesAt } from "./tokens.js";

const OPENER = /["'`/](?<!\\\\"|\\['`/]|\/\/)(?<!\/(?=[/* >]))/g;
/** For each opener: the rest of its literal. JSON puts a backslash before each double quote, and the rest are the program's. */
const REST: Record<string, RegExp> = {
  '"': /[^\\]*(?:\\(?:\\"|(?!\\")[^"])[^\\]*)*\\"/y,
  "'": /[^'\\]*(?:\\.[^'\\]*)*'/y,
  "`": /[^`\\]*(?:\\.[^`\\]*)*`/y,
  "/": /(?:[^/[\\]|\\.|\[(?:[^\]\\]|\\.)*\])*\//y,
};
const IN_CLASS = /(?:[^/[\\]|\\.|\[(?:[^\]\\]|\\.)*\])*\[(?:[^\]\\]|\\.)*\\?$/y;
/** A docstring or a fence, which may hold real line breaks. */
const TRIPLE = /'''|```|"\\"\\"/y;
const STARTS_REGEX = /(?<=(?:^|[(=,:!&|?[;]|\breturn)\s{0,7}|['"]s)/y;
/** An apostrophe follows a word, unless that is a prefix such as Python's `rb`. */
const APOSTROPHE = /(?<=[\w)\]`])(?<!(?:^|\W)[a-z]?[rbful])/iy;
/** A pattern that stands alone has no delimiters, but its class is as good a sign. */
const OPEN_CLASS = /(?<=\[\^|\[\^?[^\s[\]]{0,24}\\[^\Wr]|\[\^\\r)/y;

/** What would close the literal, regex or character class that a line of source, as written in JSON, leaves open. */
export function openLiteral(line: string): string | undefined {
  for (OPENER.lastIndex = 0; OPENER.test(line); ) {
    const at = OPENER.lastIndex - 1;
    const mark = line[at] as string;
    const rest = REST[mark] as RegExp;
    if (matchesAt(TRIPLE, line, at)) return undefined;
    if (mark === "/" ? !matchesAt(STARTS_REGEX, line, at) : mark === "'" && matchesAt(APOSTROPHE, line, at))
      continue;
    if (!matchesAt(rest, line, at + 1)) return mark === "/" && matchesAt(IN_CLASS, line, at + 1) ? "]" : mark;
    OPENER.lastIndex = rest.lastIndex;
  }
  return matchesAt(OPEN_CLASS, line, line.length) ? "]" : undefined;
}

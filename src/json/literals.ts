const BEFORE_REGEX = /(?:^|[(=,:!&|?[;]|\breturn)\s*$|['"]s$/;
const STRING_PREFIX = /(?:^|\W)[a-z]{1,2}$/i;
const OPEN_CLASS = /\[\^$|\[\^?[^\s[\]]{0,24}\\[^\Wr]$|\[\^\\r$/;

/** What would close the literal, regex or character class that a line of source, as written in JSON, leaves open. */
export function openLiteral(written: string): string | undefined {
  if (!/["'`/[]/.test(written)) return undefined;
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
  return open ?? (OPEN_CLASS.test(line.slice(-32)) ? "]" : undefined);
}

function opensLiteral(line: string, at: number): boolean {
  const lead = line.slice(Math.max(0, at - 8), at);
  if (line[at] === "/") return !"/* >".includes(line[at + 1] ?? "x") && BEFORE_REGEX.test(lead);
  // An apostrophe follows a word, unless that is a prefix such as Python's `rb`.
  return line[at] !== "'" || !/[\w)\]`]$/.test(lead) || (STRING_PREFIX.test(lead) && /[rbfuL]$/i.test(lead));
}

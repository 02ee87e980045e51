// llama.cpp turns each pattern into a grammar. It rejects the request over one that lacks an anchor, and at `\d` or
// `\-` it silently turns off the grammar of every tool.
import { anyOf } from "../../json/tokens.js";
import { compilePattern, LONGEST_TRANSLATED } from "../patterns.js";

// Input bounded by LONGEST_TRANSLATED.
const TOKEN = /* @__PURE__ */ new RegExp(
  anyOf(
    String.raw`\[(?:\\.|[^\\\]])*\]`, // [a-z]
    String.raw`\\(?:x[\da-f]{2}|u[\da-f]{4}|.)`, // \x41, \u0041, \d
    String.raw`\(\?<?[\w:=!]`, // (?: or (?<=
    String.raw`\{\d+,?\d*\}`, // {2,5}
    ".",
  ),
  "gis",
);
const CLASSES: Record<string, string> = {
  d: "0-9",
  w: "A-Za-z0-9_",
  s: String.raw` \t-\r\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff`,
};
/** The escapes that mean the same in a pattern and in a grammar. */
const SHARED_ESCAPE = /^\\(?:[nrt\\[\]]|x\w{2}|u\w{4})$/;
/** A dot would leave out line breaks. */
const ANY_TEXT = String.raw`([^\n]|\n)*`;

/** A pattern with the same meaning that survives as a grammar, or nothing if there is none. */
export function plainPattern(pattern: string, mostRepeats: number): string | undefined {
  const { source = "", flags } = compilePattern(pattern) ?? {};
  if (flags !== "u" || source.length > LONGEST_TRANSLATED) return undefined;
  const tokens = source.replace(/\\u\{([2-7][\da-f])\}/g, "\\x$1").match(TOKEN) ?? [];
  const plain = tokens.map((token, index) =>
    plainToken(token, /^[*+?{]/.test(tokens[index + 1] ?? ""), mostRepeats),
  );
  if (plain.includes(undefined)) return undefined;
  const branches = alternativesOf(plain as string[]).map(anchored);
  if (branches.includes(undefined)) return undefined;
  return branches.length > 1 ? `^(${branches.join("|")})$` : `^${branches[0]}$`;
}

function plainToken(token: string, isRepeated: boolean, mostRepeats: number): string | undefined {
  if (token[0] === "[") return plainClass(token);
  if (token[0] === "{")
    return token.match(/\d+/g)?.every((count) => Number(count) <= mostRepeats) ? token : undefined;
  if (token.startsWith("(?")) return token === "(?:" ? token : undefined;
  if (token[0] !== "\\") return token;
  const letter = token.slice(1);
  const members = CLASSES[letter.toLowerCase()];
  if (members) return `[${CLASSES[letter] ? "" : "^"}${members}]`;
  // In a grammar, a quantifier after an escape takes in the letters before it too.
  if (!isRepeated && (/^[$()*+.?^{|}]$/.test(letter) || SHARED_ESCAPE.test(token))) return token;
  return letter === "/" ? letter : plainClass(`[${token}]`);
}

function plainClass(token: string): string | undefined {
  if (/^\[\^?\]$|\\ud[89a-f]/i.test(token)) return undefined;
  const parts = (token.match(/\\(?:x[\da-f]{2}|u[\da-f]{4}|.)|[^\\]+/gis) ?? []).map((part) => {
    if (part[0] !== "\\" || SHARED_ESCAPE.test(part)) return part;
    const letter = part.slice(1);
    if (/\w/.test(letter)) return CLASSES[letter];
    return "-^".includes(letter) ? `\\x${letter.charCodeAt(0).toString(16)}` : letter;
  });
  return parts.includes(undefined) ? undefined : parts.join("");
}

function alternativesOf(tokens: readonly string[]): string[][] {
  const branches: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += token[0] === "(" ? 1 : token === ")" ? -1 : 0;
    if (token === "|" && depth === 0) branches.push([]);
    else branches.at(-1)?.push(token);
  }
  return branches;
}

/** One alternative as it matches a whole text, without its anchors. */
function anchored(tokens: readonly string[]): string | undefined {
  const [hasStart, hasEnd] = [tokens[0] === "^", tokens.at(-1) === "$"];
  const inner = tokens.slice(Number(hasStart), hasEnd ? -1 : undefined);
  if (inner.includes("^") || inner.includes("$")) return undefined;
  // zod writes `.*` on the open side, where it says nothing.
  if (!hasEnd && inner.at(-2) === "." && inner.at(-1) === "*") inner.length -= 2;
  if (!hasStart && inner[0] === "." && inner[1] === "*" && inner[2] !== "?") inner.splice(0, 2);
  return `${hasStart ? "" : ANY_TEXT}${inner.join("")}${hasEnd ? "" : ANY_TEXT}`;
}

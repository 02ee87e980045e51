// Servers write patterns for their own engine, most often Python's.
import { anyOf } from "../json/tokens.js";

const LEADING_FLAGS = /^(\^?)\(\?([aimsu]+)\)/;
/** A longer pattern is used as it is or not at all. It is never translated. */
export const LONGEST_TRANSLATED = 10_000;
// Input bounded by LONGEST_TRANSLATED.
const TOKEN = /* @__PURE__ */ new RegExp(
  anyOf(
    String.raw`\\[pPu]\{[^}]*\}|\\.`, // \p{L}, \A
    String.raw`\[(?:\\.|[^\\\]])*\]`, // [a-z]
    String.raw`\(\?P<|\(\?P=\w+\)`, // Python's named group, and a reference to one
    String.raw`\{\d+,?\d*\}|\{,\d*\}?`, // {2,5}, {,5}
    String.raw`[{}\]]`, // a brace or bracket that stands for itself
  ),
  "gsu",
);
// Not `^` and `$`, which the flag `m` would change.
const ANCHORS: Record<string, string> = { "\\A": "(?<![^])", "\\Z": "(?![^])", "\\z": "(?![^])" };

/** A pattern as a regular expression in Unicode mode, or nothing if it cannot be one. */
export function compilePattern(pattern: unknown): RegExp | undefined {
  if (typeof pattern !== "string") return undefined;
  const inline = LEADING_FLAGS.exec(pattern)?.[2] ?? "";
  const flags = `u${[..."ims"].filter((flag) => inline.includes(flag)).join("")}`;
  const source = pattern.replace(LEADING_FLAGS, "$1");
  const asWritten = compiled(source, flags);
  if (asWritten || source.length > LONGEST_TRANSLATED) return asWritten;
  return compiled(source.replace(TOKEN, translate), flags);
}

function compiled(source: string, flags: string): RegExp | undefined {
  try {
    // Pattern comes from the tool's schema.
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

/** Other engines also allow needless escapes and bare braces, which Unicode mode forbids. */
function translate(token: string): string {
  if (token.length === 1) return byCodePoint(token);
  if (token === "(?P<") return "(?<";
  if (token.startsWith("(?P=")) return `\\k<${token.slice(4, -1)}>`;
  if (/^\{,\d+\}$/.test(token)) return `{0${token.slice(1)}`;
  if (token[0] !== "[") return ANCHORS[token] ?? withoutNeedlessEscape(token);
  // Beside a class such as `\w`, a dash cannot make a range.
  return token.replace(/-?\\[dDsSwW]-?|\\./gsu, (part) =>
    /\\[dDsSwW]/.test(part) ? part.replaceAll("-", byCodePoint("-")) : withoutNeedlessEscape(part),
  );
}

function withoutNeedlessEscape(token: string): string {
  return /^\\[^a-zA-Z\d]$/u.test(token) ? byCodePoint(token.slice(1)) : token;
}

function byCodePoint(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

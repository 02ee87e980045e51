import { anyOf, isEscaped } from "../../json/tokens.js";

/** A path or a regex: text in which a backslash has a meaning of its own. */
const HAS_OWN_BACKSLASHES = /* @__PURE__ */ new RegExp(
  anyOf(
    String.raw`^[A-Za-z]:\\`, // C:\ at the start
    String.raw` [A-Z]:\\n[a-z]`, // cd C:\new
    String.raw`^\^|\.[*+]|\(\?`, // a regex's anchor, wildcard or group
    String.raw`[/[(|^]\\n`, // \n after a regex's operator
    String.raw`\\n[\]|*+?/](?![ */])`, // \n before one, unless that starts a list item or a comment
  ),
);
// An empty line, or a break before an item of a list or after a sentence.
const PROSE_BREAK = /\\n(?:\\n|[-*#] |\d+\. )\S|[.!?:]\\n\p{Lu}/u;
const LETTERS_OF_JSON = "nrt\"'\\u";

/**
 * Prose or a file whose line breaks are the two characters `\n`, from the start or from some point on. Either way
 * they are all in its last line. Those inside quotes are a program's own.
 */
export function isDoubleEscaped(whole: string): boolean {
  const trimmed = whole.trimEnd();
  const text = trimmed.slice(trimmed.lastIndexOf("\n") + 1);
  if (!text.includes("\\n") || HAS_OWN_BACKSLASHES.test(text)) return false;
  let breaks = 0;
  let readsAsLines = false;
  let quote: string | undefined;
  for (let at = 0; at < text.length; at++) {
    const character = text[at] as string;
    if (character === "\\") {
      const letter = text.charAt(++at);
      if (quote) continue;
      if (!LETTERS_OF_JSON.includes(letter)) return false;
      if (letter !== "n") continue;
      breaks++;
      // In `docs\new\notes`, each backslash is between two letters.
      readsAsLines ||= !/^\w\\n[a-z]$/.test(text.slice(at - 2, at + 2));
    } else if (quote) {
      if (character === quote) quote = undefined;
    } else if (character === '"' || character === "`" || (character === "'" && !isApostrophe(text, at))) {
      quote = character;
    }
  }
  const linesWithWords = text.split("\\n", 8).filter((line) => /\w \w/.test(line)).length;
  // Beside real line breaks, this may be the inside of a literal that an earlier line opened.
  if (text !== trimmed && (quote || !PROSE_BREAK.test(text))) return false;
  return breaks >= 2 && (linesWithWords >= 3 || (readsAsLines && (breaks >= 3 || linesWithWords >= 2)));
}

/** What stands before a literal's opening quote: no word, or only a prefix such as Python's `f` or SQL's `E`. */
const BEFORE_LITERAL = /(?:^|[^\w\u00c0-\u024f])(?:[bfru]{1,2}|e)?$/i;

/** Whether the `'` at an index is part of a word, and so opens no literal. */
export function isApostrophe(text: string, at: number): boolean {
  return !BEFORE_LITERAL.test(text.slice(Math.max(0, at - 3), at));
}

/** Every apostrophe, quote, `$` or backtick has a backslash, or every `<`, `>` and `&` is an HTML entity. */
export function isOverEscaped(text: string): boolean {
  const hasOnlyEntities = /&(?:lt|gt|amp);/.test(text) && !/[<>]|&(?!#?\w{1,8};)/.test(text);
  return hasOnlyEntities || [..."'\"$`"].some((character) => isAlwaysEscaped(text, character));
}

function isAlwaysEscaped(text: string, character: string): boolean {
  let at = text.indexOf(character);
  if (at === -1) return false;
  for (; at !== -1; at = text.indexOf(character, at + 1)) if (!isEscaped(text, at)) return false;
  return true;
}

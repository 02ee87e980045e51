// Splits a payload whose punctuation is wrong. Tokens end where the scanner's do: only comments and curly quotes,
// which the grammar lacks, are known here.
import {
  closingQuote,
  languageEnd,
  matchesAt,
  numeralEnd,
  runEnd,
  SHORTEST_FENCE,
  startsFence,
  startsNumeral,
  startsWord,
  wordEnd,
} from "../../json/tokens.js";

/** A key, a value or a punctuation mark of the payload. */
export interface Part {
  /** As written, except that curly quotes around a string are made straight. */
  text: string;
  kind: "string" | "word" | "mark";
  /** Nothing separates it from the part before. */
  touches: boolean;
}

const ANY_SPACE = /\s+/y;
const COMMENT = /\/\/[^\n\r]*|\/\*.*?\*\//sy;
// With a straight quote inside, the string may have been closed by it.
const CURLY_STRING = /[“”](?:[^“”"\\]|\\[^“”])*[“”]|[‘’](?:[^‘’'"\\]|\\[^‘’'])*[‘’]/y;
// An ellipsis stands for something left out, and `7 // 2` is a division in Python.
const IS_NO_REMARK = /\.\.\.|…|^\/\/[\s(]*\d[-+*/\d.,()\s]*$/;

/** The parts of a payload, without its comments and fence. Gives nothing at any doubt. */
export function splitPayload(payload: string): Part[] | undefined {
  const text = withoutFence(payload.trim());
  if (text === undefined) return undefined;
  const parts: Part[] = [];
  let touches = false;
  let lastQuote = '"';
  for (let at = 0; at < text.length; ) {
    const { kind, end } = tokenAt(text, at) ?? {};
    if (!kind || !end) return undefined;
    const written = text.slice(at, end);
    if (kind === "comment") {
      // Either sign suggests the rest of a string with an unescaped quote, as in `"href="//host""`.
      const mayBeText = (touches && parts.at(-1)?.kind !== "mark") || written.includes(lastQuote);
      if (mayBeText || IS_NO_REMARK.test(written)) return undefined;
    } else if (kind === "curly") {
      parts.push({ text: `"${written.slice(1, -1)}"`, kind: "string", touches });
    } else if (kind !== "space") {
      parts.push({ text: written, kind, touches });
    }
    if (kind === "string" || kind === "curly") lastQuote = written.slice(-1);
    touches = kind !== "space" && kind !== "comment";
    at = end;
  }
  return parts;
}

/** An unclosed string ends at 0. */
function tokenAt(
  text: string,
  at: number,
): { kind: Part["kind"] | "space" | "comment" | "curly"; end: number } | undefined {
  const first = text[at] as string;
  if ("{}[],:".includes(first)) return { kind: "mark", end: at + 1 };
  if (first === '"' || first === "'") return { kind: "string", end: closingQuote(text, first, at + 1) + 1 };
  if (startsNumeral(first)) return { kind: "word", end: numeralEnd(text, at) };
  if (startsWord(text, at)) return { kind: "word", end: wordEnd(text, at) };
  if (matchesAt(ANY_SPACE, text, at)) return { kind: "space", end: ANY_SPACE.lastIndex };
  if (matchesAt(COMMENT, text, at)) return { kind: "comment", end: COMMENT.lastIndex };
  return matchesAt(CURLY_STRING, text, at) ? { kind: "curly", end: CURLY_STRING.lastIndex } : undefined;
}

/** Gives nothing if a fence is opened and not closed. */
function withoutFence(payload: string): string | undefined {
  const first = payload.charAt(0);
  const length = startsFence(first) ? runEnd(payload, 0, first) : 0;
  if (length < SHORTEST_FENCE) return payload;
  const rest = payload.slice(languageEnd(payload, length));
  return rest.endsWith(payload.slice(0, length)) ? rest.slice(0, -length) : undefined;
}

// What shows that a reply only talks about a call.
import { closingQuote } from "../../json/tokens.js";

/** A fence may stand in a list or a block quote. Input bounded by LONGEST_LINE. */
const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})(?!.*`)/;
const INLINE_CODE = /(?<!`)(`{1,3})[^`\n][^\n]{0,400}?\1(?!`)/g;
const LONGEST_LINE = 2000;
/** A Chinese or Japanese sentence that is open before some markup, and one that goes on after it. */
const UNSPACED_LEAD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}，、] ?$/u;
const UNSPACED_REST = /^ ?[\p{sc=Han}\p{sc=Hiragana}，、。]/u;

/** The text with spaces in place of its fences, indented examples, block quotes and inline code, so that positions stay. */
export function withoutQuotes(text: string): string {
  let fence: string | undefined;
  return withoutIndentedExamples(text).replace(/.+/g, (line) => {
    const marks = FENCE.exec(line.slice(0, LONGEST_LINE))?.[1];
    const isQuoted = fence !== undefined || marks !== undefined || /^\s*>(?!>>)/.test(line);
    if (fence === undefined) fence = marks;
    else if (marks?.startsWith(fence)) fence = undefined;
    return isQuoted ? blank(line) : line.replace(INLINE_CODE, blank);
  });
}

function blank(quoted: string): string {
  return " ".repeat(quoted.length);
}

/** Markdown's other form of code: indented paragraphs, with prose before and after them. */
function withoutIndentedExamples(text: string): string {
  const paragraphs = text.split("\n\n");
  const isIndented = (paragraph: string): boolean =>
    paragraph.split("\n").every((line) => line === "" || line.startsWith("    ") || line.startsWith("\t"));
  const lastProse = paragraphs.findLastIndex((paragraph) => /^\p{L}/u.test(paragraph));
  let followsProse = false;
  return paragraphs
    .map((paragraph, index) => {
      if (isIndented(paragraph)) return followsProse && index < lastProse ? blank(paragraph) : paragraph;
      followsProse = /[\p{L}.:。：]$/u.test(paragraph.slice(-2));
      return paragraph;
    })
    .join("\n\n");
}

/**
 * Whether markup starts in the middle of a sentence, or in quotes. With `from`, a place inside the markup, the
 * sentence must also go on after it: models do start a real call without finishing their sentence.
 */
export function isInSentence(text: string, start: number, from?: number): boolean {
  const lead = text.slice(Math.max(0, start - 4), start);
  if (/(?:^|\s)["'‘]$|[“「『]$/.test(lead)) return true;
  if (from === undefined) return /[\p{L}\d,(] +$/u.test(lead);
  const [line = ""] = text.slice(from, from + LONGEST_LINE).split("\n", 1);
  const after = /[>}\])][^<>{}[\]()"]*$/.exec(line)?.[0].slice(1) ?? "";
  if (UNSPACED_LEAD.test(lead) && UNSPACED_REST.test(after)) return true;
  const goesOn = /^[,:;]? +\p{Ll}/u.test(after) && line.length < LONGEST_LINE;
  // Input bounded by the four characters of `lead`.
  return goesOn
    ? !/(?:^|[\n>])\s*$/.test(lead) || /[.!?]$/.test(after)
    : /^[.?]/.test(after) && /[\p{L},] $/u.test(lead);
}

/** Where the first bracket from `start` closes, or the end of the text if it never does. */
export function bracketsEnd(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at] as string;
    if (character === '"') at = closingQuote(text, character, at + 1);
    if (at === -1) break;
    if ("{[(".includes(character)) depth++;
    else if ("}])".includes(character) && --depth <= 0) return at + 1;
  }
  return text.length;
}

/** An opening fence and its language, at the very start. */
const OPENING_FENCE = /^(`{3,16}|~{3,16})([^`~\n]{0,80})\n/;

/** The fence that a reply starts with. One that is never closed takes the rest of the reply. */
export function leadingFence(reply: string): { language: string; code: string; isAll: boolean } | undefined {
  const [opening, marks, language = ""] = OPENING_FENCE.exec(reply) ?? [];
  if (!opening) return undefined;
  const closer = reply.indexOf(`\n${marks}`, opening.length - 1);
  const end = closer === -1 ? reply.length : closer;
  const isAll = /^\n?[`~]*$/.test(reply.slice(end));
  return { language: language.trim(), code: reply.slice(opening.length, end).trim(), isAll };
}

// Screens for text that stands in for the value that was meant.

import { categoryOf } from "../../base/problem.js";
import { readJson } from "../../json/arguments.js";
import { rulesOf } from "../../json/rules.js";
import { anyOf, matchesAt, opensContainer } from "../../json/tokens.js";
import type { JsonType } from "../../schema/node.js";
import { shapesAt, type Variant } from "../../schema/shape.js";
import { validatorOf } from "../../schema/validator.js";
import { namesOnePath, type Sign, type Site } from "./site.js";

/** `[a.md](http://a.md)`, `[a@b.c](mailto:a@b.c)`, or a URL in both places. `\1` is the text in the brackets. */
const OWN_TARGET = anyOf(String.raw`(?:https?:\/\/|mailto:)\1`, String.raw`(?=https?:\/\/)\1`);
const SELF_LINK = /* @__PURE__ */ new RegExp(String.raw`\[([^[\]]{1,256})\]\(${OWN_TARGET}\/?\)`);

const UNSPACED_LETTER = String.raw`[\p{sc=Han}\p{sc=Hiragana}]`;
/** Chinese and Japanese have no spaces. Their prose shows in its punctuation, or in words around a link. */
const UNSPACED_PROSE = /* @__PURE__ */ new RegExp(
  anyOf("[，。、：；！？]", String.raw`\)${UNSPACED_LETTER}`, String.raw`${UNSPACED_LETTER}\[https?:`),
  "u",
);

/** A value that is no prose, in which a name became a Markdown link to itself. */
export function isAutolink(text: string): boolean {
  return !/\s/.test(text) && text.includes("](") && SELF_LINK.test(text) && !UNSPACED_PROSE.test(text);
}

const ONLY_DOTS = /^(?:\.{3,}|…+)$/;
const ELLIPSIS = String.raw`(?:\.\.\.|…)`;
const REST_OF = "(?:rest|remainder) of (?:the )?";
const SOURCE_PART = String.raw`(?:\w{1,16} )?(?:file|code|function|class|method|content|implementation)s?`;
const IS_LEFT_OUT = "(?:is |remains? |stays? )?(?:unchanged|omitted|the same|as before|(?:goes )?here)";
const OLD_CODE = anyOf(`${REST_OF}(?:file|code)`, "(?:existing|previous|unchanged|remaining) code");
const SAYS_LEFT_OUT = /* @__PURE__ */ new RegExp(
  anyOf(
    String.raw`\b${REST_OF}${SOURCE_PART} ${IS_LEFT_OUT}`, // rest of the file is unchanged
    String.raw`${ELLIPSIS} ?\(?${OLD_CODE}\b`, // ... existing code
  ),
  "i",
);

const DOTS = "[. …]{0,4}";
/** `[`, `<`, `**` or `... (`. */
const MARKER_START = anyOf("[[<]", String.raw`\*{2,3}`, String.raw`${ELLIPSIS} ?\(`);
/** A closer, unless a link's target follows it, or stars. */
const MARKER_END = anyOf(String.raw`[\]>)](?![([])`, String.raw`\*{2,3}`);
const MARKER_WORD = String.raw`(?:truncated|redacted(?:_\w{1,32})?|omitted|elided)`;
const [WORDS_BEFORE, WORDS_AFTER] = [
  String.raw`(?:[\w,+]{1,16} ){0,3}`,
  String.raw`(?:[ :]{1,2}[\w,-]{1,16}){0,4}`,
];
/** What a harness leaves where it shortens a history or masks a secret, such as `[... 200 lines truncated]`. */
const MARKER = /* @__PURE__ */ new RegExp(
  `${MARKER_START}${DOTS}${WORDS_BEFORE}${MARKER_WORD}${WORDS_AFTER}${DOTS}${MARKER_END}`,
  "gi",
);
/** Code that writes a marker has it at the end of a literal. A setting whose value is one does too. */
const ENDS_LITERAL = /[. …]{0,4}(?:\\n){0,2}["'`]/y;
const STARTS_SETTING = /(?<=(?:[\w"]: ?|\w=)["'])/y;

export function findPlaceholder(text: string): Sign | undefined {
  if (ONLY_DOTS.test(text.trim()) || SAYS_LEFT_OUT.test(text)) return {};
  for (const { 0: found, index } of text.matchAll(MARKER)) {
    if (!matchesAt(ENDS_LITERAL, text, index + found.length) || matchesAt(STARTS_SETTING, text, index))
      return { found };
  }
  return undefined;
}

const RULES = /* @__PURE__ */ rulesOf();
/** A bracket and then a quote, as a list of strings or an object starts. `[id].tsx` and `{name}` do not. */
const STARTS_AS_DATA = /^[[{]\s*["']/;

/** How JSON and Python write null. A template may write either where the model meant no value. */
export const isNullAsText = (text: string): boolean => text === "null" || text === "None";

/** Text that is the JSON of another branch of its union, null where null is allowed too, or a list for one path. */
export function isStringifiedBranch(text: string, { shape, path }: Site): boolean {
  if (!shape || (!isNullAsText(text) && !opensContainer(text))) return false;
  const variants = shapesAt(shape, path).flatMap((one) => one.variants);
  // A schema that takes anything has no branches.
  const stating = (type: JsonType): Variant[] =>
    variants.filter(
      ({ types, parts }) => types.includes(type) && parts.some((part) => part.type ?? part.enum),
    );
  if (isNullAsText(text))
    return stating("null").length > 0 && stating("string").some((variant) => takesAsFreeText(variant, text));

  const trimmed = text.trimStart();
  const branches = stating(trimmed.startsWith("[") ? "array" : "object");
  // Where no text is allowed, coercion has already tried to read it, and the schema will say what is wrong.
  if (!variants.some((variant) => variant.admits(text))) return false;
  if (branches.length === 0) return namesOnePath(path.at(-1)) && isListOfStrings(text);
  const reading = readJson(text, RULES);
  if (reading.ok) return branches.some((variant) => variant.admits(reading.value));
  // A list that is cut off, or has doubtful escapes, is still no single path.
  return STARTS_AS_DATA.test(trimmed) && categoryOf(reading) !== "syntax";
}

function takesAsFreeText({ members, parts }: Variant, text: string): boolean {
  return !members && parts.every((part) => validatorOf(part)(text));
}

function isListOfStrings(text: string): boolean {
  const reading = readJson(text, RULES);
  return (
    reading.ok && Array.isArray(reading.value) && reading.value.every((item) => typeof item === "string")
  );
}

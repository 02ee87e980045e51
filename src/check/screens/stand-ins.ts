// Screens for text that stands in for the value that was meant.

import { categoryOf } from "../../base/problem.js";
import { readJson } from "../../json/arguments.js";
import { rulesOf } from "../../json/rules.js";
import { matchesAt, opensContainer } from "../../json/tokens.js";
import type { JsonType } from "../../schema/node.js";
import { shapesAt, type Variant } from "../../schema/shape.js";
import { validatorOf } from "../../schema/validator.js";
import type { Sign, Site } from "./site.js";

const SELF_LINK = /\[([^[\]]{1,256})\]\((?:(?:https?:\/\/|mailto:)\1|(?=https?:\/\/)\1)\/?\)/;

/** Chinese and Japanese have no spaces. Their prose shows in its punctuation, or in words around a link. */
const UNSPACED_PROSE = /[，。、：；！？]|\)[\p{sc=Han}\p{sc=Hiragana}]|[\p{sc=Han}\p{sc=Hiragana}]\[https?:/u;

/** A value that is no prose, in which a name became a Markdown link to itself. */
export function isAutolink(text: string): boolean {
  return !/\s/.test(text) && text.includes("](") && SELF_LINK.test(text) && !UNSPACED_PROSE.test(text);
}

const ONLY_DOTS = /^(?:\.{3,}|…+)$/;
const SAYS_LEFT_OUT =
  /\b(?:rest|remainder) of (?:the )?(?:\w{1,16} )?(?:file|code|function|class|method|content|implementation)s? (?:is |remains? |stays? )?(?:unchanged|omitted|the same|as before|(?:goes )?here)|(?:\.\.\.|…) ?\(?(?:(?:rest|remainder) of (?:the )?(?:file|code)|(?:existing|previous|unchanged|remaining) code)\b/i;

/** What a harness leaves where it shortens a history or masks a secret, and a model then copies. */
const MARKER =
  /(?:[[<]|\*{2,3}|(?:\.\.\.|…) ?\()[. …]{0,4}(?:[\w,+]{1,16} ){0,3}(?:truncated|redacted(?:_\w{1,32})?|omitted|elided)(?:[ :]{1,2}[\w,-]{1,16}){0,4}[. …]{0,4}(?:[\]>)](?![([])|\*{2,3})/gi;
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

/** Text that is the JSON of another branch of its union, or that spells null where null is allowed too. */
export function isStringifiedBranch(text: string, { shape, path }: Site): boolean {
  if (!shape || (text !== "null" && !opensContainer(text))) return false;
  const variants = shapesAt(shape, path).flatMap((one) => one.variants);
  // A schema that takes anything has no branches.
  const stating = (type: JsonType): Variant[] =>
    variants.filter(
      ({ types, parts }) => types.includes(type) && parts.some((part) => part.type ?? part.enum),
    );
  if (text === "null") return stating("null").length > 0 && stating("string").some(takesNullAsFreeText);

  const trimmed = text.trimStart();
  const branches = stating(trimmed.startsWith("[") ? "array" : "object");
  // Where no text is allowed, coercion has already tried to read it, and the schema will say what is wrong.
  if (branches.length === 0 || !variants.some((variant) => variant.admits(text))) return false;
  const reading = readJson(text, RULES);
  if (reading.ok) return branches.some((variant) => variant.admits(reading.value));
  // A list that is cut off, or has doubtful escapes, is still no single path.
  return STARTS_AS_DATA.test(trimmed) && categoryOf(reading) !== "syntax";
}

function takesNullAsFreeText({ members, parts }: Variant): boolean {
  return !members && parts.every((part) => validatorOf(part)("null"));
}

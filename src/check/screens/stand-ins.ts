// Screens for text that stands in for the value that was meant.
import { readJson } from "../../json/arguments.js";
import { rulesOf } from "../../json/rules.js";
import { matchesAt, opensContainer } from "../../json/tokens.js";
import { shapesAt } from "../../schema/shape.js";
import type { Sign, Site } from "./site.js";

const SELF_LINK = /\[([^[\]]{1,256})\]\((?:(?:https?:\/\/|mailto:)\1|(?=https?:\/\/)\1)\/?\)/;

/** A value with no white space, in which a name became a Markdown link to itself. */
export function isAutolink(text: string): boolean {
  return !/\s/.test(text) && text.includes("](") && SELF_LINK.test(text);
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

/** Text that is the JSON of another branch of its union. */
export function isStringifiedBranch(text: string, { shape, path }: Site): boolean {
  if (!shape || !opensContainer(text)) return false;
  const otherBranches = shapesAt(shape, path)
    .flatMap(({ variants }) => variants)
    // A schema that takes anything has no branches.
    .filter(({ parts }) =>
      parts.some((part) => part.type?.some((type) => type === "array" || type === "object")),
    );
  if (otherBranches.length === 0) return false;
  const reading = readJson(text, rulesOf([]));
  return reading.ok && otherBranches.some((variant) => variant.admits(reading.value));
}

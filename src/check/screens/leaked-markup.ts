// A server turns a model's call markup into JSON. When that goes wrong, some of the markup ends up inside a value.
import { anyOf, countOf, matchesAt } from "../../json/tokens.js";
import { isContainer, type JsonObject } from "../../json/value.js";
import { shapesAt } from "../../schema/shape.js";
import { CALL_TAG, CLOSER, PARAMETER_OPENER, SPECIAL_TOKEN } from "../markup.js";
import { isApostrophe } from "./escaping.js";
import { type Sign, type Site, signOf } from "./site.js";

/** How much of each end of a value is its edge. */
const EDGE = 256;
/** Each name of a tag costs a pass over the text. A value that closes this many in good order is a document. */
const MOST_NAMES = 32;

const FENCE = "```";
const OPENER_AT = /* @__PURE__ */ new RegExp(PARAMETER_OPENER, "y");
const CLOSER_AT = /* @__PURE__ */ new RegExp(CLOSER, "y");
const IS_CALL_TAG = /* @__PURE__ */ new RegExp(`^(?:${CALL_TAG})$`);
const VALUE_CLOSER = /parameter>|<\/arg_value>|<\|"\|>/g;
// After a leaked closer comes more of the call, or nothing.
const MORE_MARKUP = /* @__PURE__ */ new RegExp(String.raw`\s{0,64}(?:$|<\/?(?:${CALL_TAG})[\s=>])`, "y");
const NEXT_TAG = /\s{0,64}<([\w-]{1,64})>/y;
const TOKEN_FIRST = /* @__PURE__ */ new RegExp(`^(?:${SPECIAL_TOKEN})`);
const OPENER_FIRST = /* @__PURE__ */ new RegExp(`^<(${CALL_TAG})(?:>|=| name=)`);
const OPENING_TAG = anyOf(
  String.raw`<(?:\w+:)?(?:tool_calls?|function_calls|arg_key|arg_value)>`, // <minimax:tool_call>
  String.raw`<function=[\w.-]+>`,
  String.raw`<invoke name="[\w.-]+">`,
);
// Input bounded by EDGE.
const MARKUP_LAST = /* @__PURE__ */ new RegExp(`(?:${SPECIAL_TOKEN}|${OPENING_TAG})$`);
/** The token that ends a turn, after other text. A template or a transcript has other tokens before it. */
const TURN_END_LAST = /(?<=.\s?)<\|(?:im_end|eo[tm]_id|endoftext)\|>$/;
// gpt-oss's header for a next call, as in `commentary to=functions.ls {...`. Input bounded by EDGE.
const HARMONY_HEADER_LAST = /(?:commentary|analysis|assistant) ?to=functions\.[\w.-]+[^"'`\n]*(?:\{.*)?$/;

/** The end of a string and of its object, and perhaps the start of the next. */
const JSON_CLOSERS_LAST = /(["'])(?<=[^\s[{(=:,\\].)\]{0,8}\}[}\]]{0,16}(?:, ?\{?\1?)?$/;
const ENDS_IN_MARK = /[>\]},{"']/;
const BETWEEN_LETTERS = /(?<=\p{L})'(?=\p{L})/gu;

/** Call markup that swallowed another of the tool's keys, closes what was never opened, or stands at an edge. */
export function findLeakedMarkup(text: string, site: Site): Sign | undefined {
  const ownKey = site.path.findLast((key) => typeof key === "string");
  let tags: Tags | undefined;
  const seen = new Set(markupAtEdges(text));
  for (let at = text.indexOf("<"); at !== -1; at = text.indexOf("<", at + 1)) {
    const next = text.charAt(at + 1);
    // Source has many a `<T>` and `a < b`, and no family's tags start so.
    if (next !== "/" && next < "a") continue;
    const pattern = next === "/" ? CLOSER_AT : OPENER_AT;
    if (!matchesAt(pattern, text, at)) continue;
    const end = pattern.lastIndex;
    pattern.lastIndex = at;
    const [tag, ...groups] = pattern.exec(text) as RegExpExecArray;
    const name = groups.find(Boolean) as string;
    tags ??= new Tags(text, site);
    const isOpener = pattern === OPENER_AT;
    const isLeak = isOpener
      ? name !== ownKey && tags.swallows(name, at, end)
      : (name === ownKey || IS_CALL_TAG.test(name)) && tags.isStrayCloser(name, end);
    if (!isLeak) continue;
    seen.add(tag);
    const swallowed = isOpener ? name : tags.keyAt(end);
    // Markup in a code fence may be an example, which the model must be able to confirm.
    if (swallowed !== undefined && !tags.isInFence(at)) return { found: [...seen][0] as string, swallowed };
  }
  return signOf(seen);
}

function markupAtEdges(text: string): string[] {
  const head = text.slice(0, EDGE).trimStart();
  const tail = text.slice(-EDGE).trimEnd();
  return [markupFirst(text, head), markupLast(text, tail)].filter((found) => found !== undefined);
}

function markupFirst(text: string, head: string): string | undefined {
  const [opener, name] = OPENER_FIRST.exec(head) ?? [];
  const isNeverClosed = opener && !text.includes(`</${name}>`) && !head.includes("/>");
  return isNeverClosed ? `<${name}>` : TOKEN_FIRST.exec(head)?.[0];
}

function markupLast(text: string, tail: string): string | undefined {
  if (tail.includes("to=functions") && HARMONY_HEADER_LAST.test(tail)) return "to=functions";
  if (!ENDS_IN_MARK.test(tail.slice(-1))) return undefined;
  const turnEnd = TURN_END_LAST.exec(tail)?.[0];
  if (turnEnd && countOf("<|", text) === 1) return turnEnd;
  return MARKUP_LAST.exec(tail)?.[0] ?? strayJsonClosers(text, tail);
}

/** A piece of a JSON file ends in the same way, but there the quote or the brace closes one of the value's own. */
function strayJsonClosers(text: string, tail: string): string | undefined {
  const [closers, quote = ""] = JSON_CLOSERS_LAST.exec(tail) ?? [];
  if (!closers) return undefined;
  // An escaped quote opens and closes nothing.
  const before = text.slice(0, text.lastIndexOf(closers)).replace(/\\./g, "_");
  const quotesOnly = before.replace(BETWEEN_LETTERS, (mark, at) => (isApostrophe(before, at) ? "" : mark));
  const isInString = countOf(quote, quotesOnly) % 2 === 1;
  return isInString || countOf("{", before) > countOf("}", before) ? undefined : closers;
}

/** The tags of one value. What takes a pass over the text is worked out once. */
class Tags {
  private readonly isUnopened = new Map<string, boolean>();
  private lastCloser: number | undefined;
  /** The last code fence that `isInFence` has looked at. */
  private fence = { start: 0, end: 0 };
  private readonly text: string;
  private readonly site: Site;

  constructor(text: string, site: Site) {
    this.text = text;
    this.site = site;
  }

  /** A document that has such an element closes it, and goes on after it or starts with it. */
  swallows(key: string, start: number, end: number): boolean {
    const text = this.text;
    if (!this.isToolKey(key)) return false;
    this.lastCloser ??= lastMatchEnd(text, VALUE_CLOSER);
    const isInCode = /["'`]/.test(text.charAt(start - 1));
    if (this.lastCloser <= end) return !isInCode;
    return start > 0 && !this.isGiven(key) && matchesAt(MORE_MARKUP, text, this.lastCloser);
  }

  /** Source code that names a closer has a quote after it. */
  isStrayCloser(name: string, end: number): boolean {
    const text = this.text;
    if (!matchesAt(MORE_MARKUP, text, end) && this.keyAt(end) === undefined) return false;
    if (this.isUnopened.size >= MOST_NAMES) return false;
    const isUnopened = this.isUnopened.get(name) ?? closesUnopened(text, name);
    this.isUnopened.set(name, isUnopened);
    return isUnopened;
  }

  /** Whether a place is inside a code fence that closes. Places must be asked about in order. */
  isInFence(at: number): boolean {
    while (this.fence.end <= at) {
      const start = this.text.indexOf(FENCE, this.fence.end);
      const closer = start === -1 ? -1 : this.text.indexOf(`\n${FENCE}`, start);
      this.fence =
        closer === -1 ? { start: Infinity, end: Infinity } : { start, end: closer + 1 + FENCE.length };
    }
    return this.fence.start < at;
  }

  /** The tool's key that the next tag is named for, if it is. */
  keyAt(at: number): string | undefined {
    NEXT_TAG.lastIndex = at;
    const name = NEXT_TAG.exec(this.text)?.[1];
    return name !== undefined && this.isToolKey(name) ? name : undefined;
  }

  private isToolKey(key: string): boolean {
    const { shape, path } = this.site;
    const shapes = shape ? [shape, ...shapesAt(shape, path.slice(0, -1))] : [];
    return shapes.some(({ variants }) => variants.some((variant) => variant.declares(key)));
  }

  private isGiven(key: string): boolean {
    const { root, path } = this.site;
    const holder = path.slice(0, -1).reduce<unknown>((inner, step) => (inner as JsonObject)[step], root);
    return [root, holder].some((object) => isContainer(object) && Object.hasOwn(object, key));
  }
}

function closesUnopened(text: string, name: string): boolean {
  const [opener, closer] = [`<${name}`, `</${name}>`];
  return countOf(closer, text) > countOf(opener, text) || text.indexOf(closer) < text.indexOf(opener);
}

function lastMatchEnd(text: string, pattern: RegExp): number {
  let end = 0;
  for (pattern.lastIndex = 0; pattern.test(text); ) end = pattern.lastIndex;
  return end;
}

// The markup on either side of a tool's name. Each look goes only so far, which keeps the search linear.
import { anyOf } from "../../json/tokens.js";

/** Nearly every family's tags and prefixes say one of these, or hold the bars of a special token. */
export const CALL_WORD = "tool|call|func|invoke|action|[|｜‖]";
const SAYS_CALL = /* @__PURE__ */ new RegExp(CALL_WORD, "i");
const MOST_PIECES = 24;
const REACH = 400;

const TAG = String.raw`<[^<>\n]{1,80}>|\[\/?[A-Z_]{3,40}\]`;
/** What may touch the name: an open tag such as `<invoke name="`, or a quote. */
const TOUCHING = /(?<=(<(?:[^<>\s][^<>\n]{0,80}[="':._ ])?|["']))/y;
const QUOTED_KEY = String.raw`["']\w{1,40}["'] ?: ?`;
/** A short string, a number or a flat object, and the comma after it. */
const SIMPLE_VALUE = anyOf(
  String.raw`"[\w .:-]{0,80}",`,
  String.raw`\d{1,9},`,
  String.raw`\{[^{}]{0,400}\},`,
);
/** The pieces of markup that white space may follow. */
const SPACED_PIECE = anyOf(
  TAG, // <tool_call>, [TOOL_CALLS]
  String.raw`(?<=>)\w{1,20}`, // the word in <|channel|>commentary
  String.raw`\[(?:Tool|Function)[ _](?:[Uu]se|[Cc]all):`, // [Tool Use:
  "[[{]",
  `${QUOTED_KEY}${SIMPLE_VALUE}?`, // "name": or "type": "function",
);
/** `call:`, `functions.`, `to=` or `print(` before a name, or `functools` before `[{`. */
const PREFIX = String.raw`\w{1,40}(?:[:.=(](?=[\w"'])|(?=\[\{))`;
const PIECE_BEFORE = /* @__PURE__ */ new RegExp(String.raw`(?<=(${SPACED_PIECE}\s{0,16}|${PREFIX}))`, "y");
const CALL_PREFIX = /^(?:call|functions?|tools?|functools|default_api|to)\b/;
const LABEL_WORD = "(?:tool|call|calling|action|function|using)[ _]?";
const MARK = String.raw`[^\w\n]`;
/** One or two such words that start a line, as in ReAct's `Action: ls`, or `[Calling tool: ls`. */
const LABEL = /* @__PURE__ */ new RegExp(
  String.raw`(?:^|\n)${MARK}{0,4}(?:${LABEL_WORD}){1,2}(?:name|use)?${MARK}{1,4}$`,
  "i",
);
/** The keys whose value is a tool's name. Its one group has those that say so, such as `tool_name`. */
const NAMING_KEYS = anyOf("name", "action", "recipient_name", "((?:tool|function)(?:_?name)?)");
/** Such a key, up to where the name starts: `"name": "` or `"recipient_name": "functions.`. */
const NAME_KEY = /* @__PURE__ */ new RegExp(
  String.raw`["']${NAMING_KEYS}["'] ?: ?\s*["'](?:functions\.)?$`,
  "i",
);
const ARGUMENTS_KEY = /^(?:\w+_)?(?:arguments|parameters|args|params|input)$/;

/** The markup before a name. */
export interface Head {
  start: number;
  /** It says that a call follows: `<tool_call>`, `to=functions.`. */
  isMarked: boolean;
  /** The name is the value of a key such as `"name"`, in an object that is no part of other data. */
  isJson: boolean;
  /** That key is `"tool"` or the like. */
  namesTool: boolean;
  /** The object gave its arguments before the name. */
  hasArguments: boolean;
  /** The name is itself a tag's. */
  isTag: boolean;
  /** Nothing but a bracket or a label is before it on its line. */
  startsLine: boolean;
  hasLabel: boolean;
}

export function headBefore(text: string, nameStart: number): Head {
  const pieces: string[] = [];
  let start = nameStart;
  const take = (pattern: RegExp): boolean => {
    pattern.lastIndex = start;
    const piece = pattern.exec(text)?.[1];
    if (piece) pieces.push(piece);
    start -= piece?.length ?? 0;
    return Boolean(piece);
  };
  take(TOUCHING);
  while (pieces.length < MOST_PIECES && take(PIECE_BEFORE));

  const markup = text.slice(start, nameStart);
  const lead = text.slice(Math.max(0, start - 64), start);
  const nameKey = NAME_KEY.exec(markup);
  const outerKeys = Array.from(markup.matchAll(/["'](\w+)["'] ?: ?[[{]/g), ([, key]) => key as string);
  const isInData =
    /["}\]]\s*[:,]\s*$/.test(lead) ||
    outerKeys.some((key) => !SAYS_CALL.test(key) && !ARGUMENTS_KEY.test(key));
  const hasLabel = LABEL.test(lead + markup);
  return {
    start,
    isMarked: pieces.some((piece) => (/^(?:<|\[[A-Z])/.test(piece) ? SAYS_CALL : CALL_PREFIX).test(piece)),
    isJson: nameKey !== null && markup.includes("{") && !isInData,
    namesTool: nameKey?.[1] !== undefined,
    hasArguments: outerKeys.some((key) => ARGUMENTS_KEY.test(key)),
    isTag: pieces[0] === "<",
    startsLine: hasLabel || (/(?:^|\n)(?: {0,3}|>>>)$/.test(lead) && !/["'{<]/.test(markup)),
    hasLabel,
  };
}

/** What follows a name, if it is the start of arguments. */
export interface Body {
  /** Its first key is one of the tool's. */
  hasOwnKey?: boolean;
  /** It comes under a key such as `"arguments"`. */
  hasArgumentsKey?: boolean;
  /** It is an object with some quoted key, or a list of named values. */
  isOpen?: boolean;
  isEmpty?: boolean;
  /** The text ends before any arguments start. */
  isCut?: boolean;
}

/** `{`, `(` or `({`. */
const OPENING = String.raw`(?:\(\s*\{?|\{)\s*`;
const AFTER_OPENING = anyOf(
  String.raw`(\\?["'])?([\p{L}\w$.-]+)\\?["']?\s*([:=])`, // "key": or key=, with groups for quote, key and sign
  "([})])", // the closer, at once
  String.raw`\\?["']?[\w-]*["']?$`, // a key that the text ends in
);
// Input bounded by REACH.
const BRACKET = /* @__PURE__ */ new RegExp(`^${OPENING}${AFTER_OPENING}`, "u");
const NAMED_PART = anyOf(
  String.raw`["']([\w-]+)["']\s*:`, // "id":
  String.raw`([\w-]+)="([^"\n]*)"`, // name="dir"
  String.raw`<(\/?)([^<>\n]{1,80})>?`, // <parameter>, </name>
);
const NAMED = /* @__PURE__ */ new RegExp(`^${NAMED_PART}`);
/** What may stand between a name and its arguments. */
const FILLER_PART = anyOf(
  String.raw`\[[A-Z_]+\]\w*`, // [ARGS], [CALL_ID]a1
  String.raw`"[\w-]*\d[\w-]*"`, // "call_1"
  '"function"',
  String.raw`:\d+`, // the index in functions.ls:0
  "```\\w*",
  String.raw`[^\p{L}\w{(<"']`, // punctuation or white space
  String.raw`["'](?![\w-]+["']\s*:)`, // a quote that opens no key
);
// Input bounded by REACH.
const FILLER = /* @__PURE__ */ new RegExp(`^${FILLER_PART}`, "u");
const DEFINITION = /^\{\s*"(?:type"\s*:\s*"object"|properties")/;
/** Harmony writes `commentary json` here, and ReAct `Action Input`. */
const MOST_WORDS = 2;

export function bodyAfter(
  text: string,
  nameEnd: number,
  head: Head,
  declares: (key: string) => boolean,
): Body | undefined {
  const isWhole = text.length <= nameEnd + REACH;
  let rest = text.slice(nameEnd, nameEnd + REACH);
  let hasArgumentsKey = head.hasArguments;
  let words = head.isMarked || head.hasLabel ? MOST_WORDS : 0;
  if (hasArgumentsKey && /^["']\s*[},]/.test(rest)) return { hasArgumentsKey };
  for (let count = 0; count < 4 * MOST_PIECES; count++) {
    const bracket = BRACKET.exec(rest);
    if (bracket) {
      const [, quote, key, sign, closer] = bracket;
      if (DEFINITION.test(rest) || (rest[0] === "(" && count > 0)) return undefined;
      const isOpen = key !== undefined && (quote !== undefined || sign === "=");
      return {
        hasOwnKey: key !== undefined && declares(key),
        hasArgumentsKey,
        isOpen,
        isEmpty: closer !== undefined,
      };
    }
    // A call's arguments may be of any form, or broken, once their key has been seen.
    if (hasArgumentsKey && /^\s*[^\s{]/.test(rest)) return { hasArgumentsKey };
    if (isWhole && /^(?:["']\w*["']?)?\s*$/.test(rest)) return { isCut: true, hasArgumentsKey };

    const [named, jsonKey, attribute, value, slash, tag] = NAMED.exec(rest) ?? [];
    const key = jsonKey ?? attribute ?? (slash ? undefined : tag);
    if (jsonKey && ARGUMENTS_KEY.test(jsonKey)) hasArgumentsKey = true;
    else if ((key && declares(key)) || (value && declares(value))) return { hasOwnKey: true };
    else if (jsonKey && !/^(?:type|\w*id)$/.test(jsonKey)) return undefined;
    else if (tag && (slash ? SAYS_CALL.test(tag) && !/name/.test(tag) : /param|arg|input/i.test(tag)))
      return {};
    const piece = named ?? FILLER.exec(rest)?.[0] ?? (words-- > 0 ? /^\w+/.exec(rest)?.[0] : undefined);
    if (!piece) return undefined;
    rest = rest.slice(piece.length);
  }
  return undefined;
}

// The markup on either side of a tool's name. Each look goes only so far, which keeps the search linear.

/** Nearly every family's tags and prefixes say one of these, or hold the bars of a special token. */
export const CALL_WORD = "tool|call|func|invoke|action|[|｜‖]";
const SAYS_CALL = /* @__PURE__ */ new RegExp(CALL_WORD, "i");
const MOST_PIECES = 24;
const REACH = 400;

const TAG = String.raw`<[^<>\n]{1,80}>|\[\/?[A-Z_]{3,40}\]`;
/** What may touch the name: an open tag such as `<invoke name="`, or a quote. */
const TOUCHING = /(?<=(<(?:[^<>\s][^<>\n]{0,80}[="':._ ])?|["']))/y;
/** A tag, a word after one, a bracket, a JSON key with or without its value, or a prefix such as `call:`. */
const PIECE_BEFORE = /* @__PURE__ */ new RegExp(
  String.raw`(?<=((?:${TAG}|(?<=>)\w{1,20}|[[{]|["']\w{1,40}["'] ?: ?(?:"[\w .:-]{0,80}",|\d{1,9},|\{[^{}]{0,400}\},)?)\s{0,16}|\w{1,40}(?:[:.=(](?=[\w"'])|(?=\[\{))))`,
  "y",
);
const CALL_PREFIX = /^(?:call|functions?|tools?|functools|default_api|to)\b/;
/** As in ReAct's `Action: ls`, or `[Calling tool: ls`. */
const LABEL =
  /(?:^|\n)[^\w\n]{0,4}(?:(?:tool|call|calling|action|function|using)[ _]?){1,2}(?:name)?[^\w\n]{1,4}$/i;
const NAME_KEY =
  /["'](?:name|action|recipient_name|((?:tool|function)(?:_?name)?))["'] ?: ?\s*["'](?:functions\.)?$/i;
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

/** `{"key":`, `{key:` or `(key=`, or such a bracket with nothing whole in it. Input bounded by REACH. */
const BRACKET =
  /^(?:\(\s*\{?|\{)\s*(?:(\\?["'])?([\p{L}\w$.-]+)\\?["']?\s*([:=])|([})])|\\?["']?[\w-]*["']?$)/u;
/** A key of the call's own object, an attribute, or a tag. */
const NAMED = /^(?:["']([\w-]+)["']\s*:|([\w-]+)="([^"\n]*)"|<(\/?)([^<>\n]{1,80})>?)/;
/** What may stand between a name and its arguments. Input bounded by REACH. */
const FILLER =
  /^(?:\[[A-Z_]+\]\w*|"[\w-]*\d[\w-]*"|"function"|:\d+|```\w*|[^\p{L}\w{(<"']|["'](?![\w-]+["']\s*:))/u;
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

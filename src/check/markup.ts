// The markup in which models write calls, as sources of regular expressions. Servers parse it into JSON, and
// what they fail to parse shows up in a value, in the reply or in the reasoning.

/** DeepSeek's prefix, whose bars are full-width or ASCII, and a namespace such as MiniMax's. */
const PREFIX = String.raw`(?:[｜|]DSML[｜|] ?|\w{1,16}:)?`;

/** The names of the tags that hold calls. */
const CALL_WRAPPER = `${PREFIX}(?:tool_calls?|function_calls?)|[｜|]DSML[｜|] ?calls`;

/** The names of all tags of call markup. */
export const CALL_TAG = `${CALL_WRAPPER}|${PREFIX}(?:invoke|function|parameter|arg_key|arg_value)`;

/** Any closing tag. Its one group is the name. */
export const CLOSER = String.raw`<\/(${PREFIX}[\w.-]{1,64})>`;

/** The start of a parameter, in each family. One of its groups is the key. */
export const PARAMETER_OPENER = [
  String.raw`<${PREFIX}parameter(?: name="([\w.-]{1,64})"(?: string="\w{4,5}")?|=([\w.-]{1,64}))>`,
  String.raw`<arg_key>\s{0,8}([\w.-]{1,64})\s{0,8}<\/arg_key>`,
  String.raw`<\|"\|>, ?([\w.-]{1,64}):`,
].join("|");

/** The special tokens that start calls: Kimi, Gemma, DeepSeek, Llama and Mistral. */
const OPENING_TOKEN = String.raw`<\|tool_calls?(?:_section)?_begin\|>|<\|tool_call\|?>|<[｜|]tool▁calls?▁begin[｜|]>|<\|python_tag\|>|\[TOOL_CALLS\]`;

/** Those, the tokens inside and after a call, and Harmony's. */
export const SPECIAL_TOKEN = String.raw`${OPENING_TOKEN}|<\|(?:"|tool_call\w{1,24}|start|channel|constrain|message|call|end)\|>|<tool_call\|>|<[｜|]tool▁[a-z▁]{1,16}[｜|]>`;

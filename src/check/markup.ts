// The markup in which models write calls, as sources of regular expressions. Servers parse it into JSON, and
// what they fail to parse shows up in a value, in the reply or in the reasoning.
import { anyOf } from "../json/tokens.js";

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

/** The special tokens that start, divide and end calls. */
export const SPECIAL_TOKEN = anyOf(
  String.raw`<\|tool_call\w{1,24}\|>`, // Kimi: <|tool_call_begin|>
  String.raw`<\|tool_call\|?>|<tool_call\|>|<\|"\|>`, // Gemma
  "<[｜|]tool▁[a-z▁]{1,16}[｜|]>", // DeepSeek: <｜tool▁call▁begin｜>
  String.raw`<\|python_tag\|>`, // Llama
  String.raw`\[TOOL_CALLS\]`, // Mistral
  String.raw`<\|(?:start|channel|constrain|message|call|end)\|>`, // gpt-oss
);

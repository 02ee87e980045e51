// Finds a call that a model wrote as text. Each model family has its own markup, and next month brings another, so
// this looks for what they share: a tool's name, then its arguments, only markup between, and no sentence round it.
import { anyOf, opensContainer } from "../../json/tokens.js";
import type { Variant } from "../../schema/shape.js";
import type { Checker } from "../checker.js";
import { bodyAfter, CALL_WORD, type Head, headBefore } from "./markup.js";
import { bracketsEnd, isInSentence, leadingFence, withoutQuotes } from "./prose.js";

const WORD = /[\p{L}\w][\p{L}\w./-]{0,160}/gu;
/** What some families glue to a name: `functions.ls`, `<function_ls>`. */
const NAMESPACE = /^(?:functions?|tools?|default_api)[._]/;
const CLOSING_TAG = /<\/[^<>\n]{1,56}>/g;
const NAMES_CALL_PART = /* @__PURE__ */ new RegExp(`${CALL_WORD}|param|arg`, "i");
/** A tag or token that can only open calls. */
const CALLS_OPENER = anyOf(
  String.raw`<[^<>/\n]{0,16}(?:(?:tool|function).?calls?|python_tag)[^<>\n]{0,16}>`, // <tool_call>, <|python_tag|>
  String.raw`\[TOOL_CALLS\]`,
);
/** The end of the text, a bracket, or a name with either after it. */
const CALL_START = anyOf("$", "[{[<]", String.raw`[\w.:-]{1,128}\s{0,4}(?:$|[{[(<])`);
const WRAPPER = /* @__PURE__ */ new RegExp(String.raw`${CALLS_OPENER}\s*${CALL_START}`, "gi");
const PROSE_ENDING = anyOf(
  String.raw`[}\]>]\s+[^<>{}[\]"]*[.!?]`, // a sentence after the last bracket
  "。",
  String.raw`<\/[^<>]+>[^<>]+`, // words after a closing tag
);
// Input bounded by TAIL.
const PROSE_LAST = /* @__PURE__ */ new RegExp(`${PROSE_ENDING}$`);
/** A bare call that was cut inside its tool's name. */
const CUT_NAME = /^\[?\s*\{\s*"name"\s*(?::\s*(?:"([\w./-]*))?)?$/;
/** A closer, white space, a tag, or a token such as `[/TOOL_CALLS]`. */
const TRAILING_MARKUP = anyOf(
  String.raw`[\s"'}\]);,]`,
  String.raw`<[^<>\n]{1,40}>`,
  String.raw`\[\/?[A-Z_]+\]`,
);
/** A broken call seems to close early, and goes straight on with more of its own text, up to a bracket. */
const REST_OF_CALL = String.raw`[^\s.].{0,2000}[}\]]`;
/** What may follow the last bracket of a call that ends the reply. */
const NO_PROSE = /* @__PURE__ */ new RegExp(`^${TRAILING_MARKUP}{0,64}$|^${REST_OF_CALL}$`);
const TAIL = 256;
/** A reply that defines a function of a tool's name is a program, and may end in a call to that function. */
const DEFINING = ["function", "def", "fn", "func", "const", "let"];
const HARMONY_ROLE = "assistant(?:commentary|analysis)? ?";
const HARMONY_RECIPIENT = String.raw`to=(?:functions\.)?([\w.-]{1,128})(?![\w.-])`;
/** `json`, `(json` or a few stray characters in any script, but not the words of a sentence. */
const HARMONY_GAP = "(?!(?: [a-z]{1,16}){3} )[^{}]{0,48}";
/**
 * gpt-oss's header with its special tokens stripped, such as `assistantcommentary to=functions.grep json{`. The role
 * may be gone too. Its groups are the role and the name.
 */
const HARMONY_CALL = /* @__PURE__ */ new RegExp(
  String.raw`(?:(${HARMONY_ROLE})|\b(?=to=functions))${HARMONY_RECIPIENT}${HARMONY_GAP}\{`,
  "g",
);

/** The languages of a fence that holds no program. */
const CALL_LANGUAGES = ["", "json", "tool_code", "tool_call"];
/** A call as a program makes it, up to a first argument that is a literal or has a name. Its one group is the tool. */
const FUNCTION_CALL = /[\s;]*(?:await |print\()?([\w.-]{1,128})\(\s*(?:["'`\d[{)]|\w{1,64} ?[=:])/y;

/** Whether a reply holds a call to one of the gate's tools. One in quotes, or in a fence after a sentence, is an example. */
export function holdsCall(reply: string, checker: Checker): boolean {
  if (checker.tools.size === 0) return false;
  const fence = leadingFence(reply);
  if (fence && isOnlyCalls(fence.code, checker)) return true;
  // A reply that is nothing but such a fence quotes nothing.
  const text = fence?.isAll && CALL_LANGUAGES.includes(fence.language) ? fence.code : reply;
  const unquoted = withoutQuotes(text);
  const cutName = CUT_NAME.exec(text);
  if (cutName) return checker.names.all.some((name) => name.startsWith(cutName[1] ?? ""));
  // Raw Harmony has the model's reasoning in it too, whose fences need not close.
  const isRawHarmony = text.startsWith("analysis") || unquoted.includes("assistantfinal");
  if (hasHarmonyCall(isRawHarmony ? text : unquoted, checker)) return true;
  return (
    isOnlyClosers(text) || endsInWrapper(unquoted) || namedCallStart(text, unquoted, checker) !== undefined
  );
}

/** Whether a fence holds calls and nothing else, so that it is no program which happens to make one. */
function isOnlyCalls(code: string, checker: Checker): boolean {
  if (isOnlyFunctionCalls(code, checker)) return true;
  const start = namedCallStart(code, code, checker);
  if (opensContainer(code)) return start !== undefined;
  return start === 0 && (code.startsWith("<") || NO_PROSE.test(code.slice(bracketsEnd(code, 0))));
}

/** `run_query("SELECT 1")`, once or more. Elsewhere a call must name a key, since prose and code are full of these. */
function isOnlyFunctionCalls(code: string, checker: Checker): boolean {
  const startsCall = (at: number): boolean => {
    FUNCTION_CALL.lastIndex = at;
    const word = FUNCTION_CALL.exec(code)?.[1];
    return word !== undefined && toolIn(word, checker) !== undefined;
  };
  let end = 0;
  while (startsCall(end)) end = bracketsEnd(code, end);
  return end > 0 && NO_PROSE.test(code.slice(end));
}

/** The model may go on to make up the result and an answer, with no break, so no sentence can be told here. */
function hasHarmonyCall(text: string, { names }: Checker): boolean {
  for (const { 1: role, 2: word = "", index } of text.matchAll(HARMONY_CALL)) {
    const isTool = [word, word.replace(/(?:json|code|commentary)$/, "")].some(
      (name) => names.find(name) ?? names.findRespelled(name),
    );
    // Without a role, or with a space after `assistant`, it is also how a person would write about the header.
    const mayBeProse = role === undefined || role === "assistant ";
    if (isTool && !(mayBeProse && isInSentence(text, index))) return true;
  }
  return false;
}

/** All that is left of a call is its closing tags. A model may repeat them until the cap stops it, even inside one. */
function isOnlyClosers(text: string): boolean {
  const rest = text.replace(CLOSING_TAG, (tag) => (NAMES_CALL_PART.test(tag) ? "" : tag));
  return rest !== text && /^(?:<(?:\/[^<>\s]*)?)?$/.test(rest.trim());
}

/** The name may be cut off or made up, but a reply that ends inside such a wrapper was meant as a call. */
function endsInWrapper(text: string): boolean {
  let last: number | undefined;
  for (const { index } of text.matchAll(WRAPPER)) if (!isInSentence(text, index)) last = index;
  return last !== undefined && !PROSE_LAST.test(text.slice(last).slice(-TAIL));
}

/** The tool that a word names, and the namespace before that name. */
function toolIn(
  word: string,
  { names, tools }: Checker,
): { variants: readonly Variant[]; prefix: string } | undefined {
  const prefix = names.find(word) ? "" : (NAMESPACE.exec(word)?.[0] ?? "");
  const name = word.slice(prefix.length);
  const tool = tools.get((names.find(name) ?? names.findRespelled(name))?.name as string);
  return tool && { variants: tool.policy.schema?.structure.shape.variants ?? [], prefix };
}

/** Where the markup of the first call that counts begins. */
function namedCallStart(text: string, unquoted: string, checker: Checker): number | undefined {
  /** Brackets up to here have been followed already. Following them again for each name would be quadratic. */
  let followed = 0;
  for (const { 0: token, index } of unquoted.matchAll(WORD)) {
    const tool = toolIn(token, checker);
    if (!tool) continue;
    const nameEnd = index + token.length;
    const head = headBefore(text, index + tool.prefix.length);
    const form = formOf(text, nameEnd, head, tool.variants);
    if (!form || isInSentence(text, head.start, nameEnd)) continue;
    if (form === "marked") return head.start;
    if (index < followed) continue;
    followed = bracketsEnd(text, head.start);
    if (!NO_PROSE.test(text.slice(followed))) continue;
    const isDefined = text[nameEnd] === "(" && DEFINING.some((word) => text.includes(`${word} ${token}`));
    return isDefined ? undefined : head.start;
  }
  return undefined;
}

/** A marked call counts wherever it stands. A bare one may be data or an example, and must end the reply. */
function formOf(
  text: string,
  nameEnd: number,
  head: Head,
  variants: readonly Variant[],
): "marked" | "bare" | undefined {
  const declares = (key: string): boolean => variants.some((variant) => variant.declares(key));
  const body = bodyAfter(text, nameEnd, head, declares);
  if (!body) return undefined;
  if (head.isMarked) return body.isCut && isInSentence(text, head.start) ? undefined : "marked";
  if (head.isJson)
    return body.hasArgumentsKey || body.isCut || (head.namesTool && body.hasOwnKey) ? "bare" : undefined;
  if (head.isTag) return body.hasOwnKey ? "marked" : undefined;
  if (!head.startsLine || body.isCut) return undefined;
  // `ls{dir:src}` is no language's syntax, but `search{margin:0}` is CSS, so the key decides.
  if (text[nameEnd] === "{") return body.hasOwnKey ? "marked" : undefined;
  return body.hasOwnKey || body.isEmpty || (body.isOpen && variants.some(({ hasFreeKeys }) => hasFreeKeys))
    ? "bare"
    : undefined;
}

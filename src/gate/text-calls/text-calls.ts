// Finds a call that a model wrote as text. Each model family has its own markup, and next month brings another, so
// this looks for what they share: a tool's name, then its arguments, only markup between, and no sentence round it.
import { anyOf } from "../../json/tokens.js";
import type { Variant } from "../../schema/shape.js";
import type { Checker } from "../checker.js";
import { bodyAfter, CALL_WORD, type Head, headBefore } from "./markup.js";
import { bracketsEnd, isInSentence, withoutQuotes } from "./prose.js";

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

/** Whether a reply holds a call to one of the gate's tools, outside quotes and fences. */
export function holdsCall(reply: string, checker: Checker): boolean {
  if (checker.tools.size === 0) return false;
  // A reply that is nothing but a fence quotes nothing.
  const fenced = /^```(?:json|tool_code|tool_call)?\n([[{\w].*)\n```$/s.exec(reply)?.[1];
  const text = fenced === undefined || fenced.includes("\n```") ? reply : fenced.trim();
  const unquoted = withoutQuotes(text);
  const cutName = CUT_NAME.exec(text);
  if (cutName) return checker.names.all.some((name) => name.startsWith(cutName[1] ?? ""));
  // Raw Harmony has the model's reasoning in it too, whose fences need not close.
  const isRawHarmony = text.startsWith("analysis") || unquoted.includes("assistantfinal");
  if (hasHarmonyCall(isRawHarmony ? text : unquoted, checker)) return true;
  return isOnlyClosers(text) || endsInWrapper(unquoted) || hasNamedCall(text, unquoted, checker);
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

function hasNamedCall(text: string, unquoted: string, { names, tools }: Checker): boolean {
  const find = (word: string): string | undefined => (names.find(word) ?? names.findRespelled(word))?.name;
  /** Brackets up to here have been followed already. Following them again for each name would be quadratic. */
  let followed = 0;
  for (const { 0: token, index } of unquoted.matchAll(WORD)) {
    const prefix = names.find(token) ? "" : (NAMESPACE.exec(token)?.[0] ?? "");
    const tool = tools.get(find(token.slice(prefix.length)) as string);
    if (!tool) continue;
    const head = headBefore(text, index + prefix.length);
    const variants = tool.policy.schema?.structure?.shape.variants ?? [];
    const form = formOf(text, index + token.length, head, variants);
    if (!form || isInSentence(text, head.start, index + token.length)) continue;
    if (form === "marked") return true;
    if (index < followed) continue;
    followed = bracketsEnd(text, head.start);
    if (NO_PROSE.test(text.slice(followed)))
      return (
        text[index + token.length] !== "(" || !DEFINING.some((word) => text.includes(`${word} ${token}`))
      );
  }
  return false;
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

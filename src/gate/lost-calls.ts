// A call that the server failed to parse is only ever asked for again. Running it would also run the examples
// that a model merely quotes.
import { CALL_TAG, CALL_WRAPPER, OPENING_TOKEN, PREFIX, SPECIAL_TOKEN } from "../check/markup.js";
import type { NoCallCode } from "../feedback/messages.js";
import { readJson } from "../json/arguments.js";
import { extendedRepairs } from "../json/repairs.js";
import { rulesOf } from "../json/rules.js";
import { opensContainer } from "../json/tokens.js";
import { isObject, type JsonObject } from "../json/value.js";
import type { Turn } from "../types.js";
import { announcesCalls } from "./finish.js";
import type { ToolNames } from "./names.js";

const OPENER = [
  `<(?:${CALL_WRAPPER})>`,
  String.raw`<function=[\w.-]{1,128}>`,
  String.raw`<${PREFIX}invoke name="[\w.:-]{1,128}">`,
  String.raw`(?:<\|channel\|>|<\|start\|>)\w{0,16} ?to=(?:functions\.)?[\w.-]{1,128}|\bto=functions\.[\w.-]{1,128}`,
  OPENING_TOKEN,
].join("|");
// Fences and inline code are matched too, so that what is inside them is passed over.
const CODE_OR_OPENER = /* @__PURE__ */ new RegExp(
  `^ {0,3}(\`{3,}|~{3,})|(\`[^\`\\n]{1,400}\`)|${OPENER}`,
  "gm",
);
const MARKUP_LAST = /* @__PURE__ */ new RegExp(`(?:<\\/(?:${CALL_TAG})>|${SPECIAL_TOKEN})$`);
const CALL_CLOSER = /* @__PURE__ */ new RegExp(
  String.raw`<\/(?:${CALL_WRAPPER}|${PREFIX}(?:function|invoke))>|<tool_call\|>|<\|(?:call|tool_call\w{0,16}_end)\|>|▁end[｜|]>`,
);
// What follows an opener in a call, and not in a sentence about one.
const CALL_BODY = /^\s*(?:json|code)?\s*(?:$|[{[<]|(?:call:|functions\.)?[\w.:-]{1,128}\s{0,4}(?:$|[{[(<]))/;
const ENDS_A_SENTENCE = /[}\]]\s+[^{}[\]"]*[.!?。]$/;
const PYTHON_CALL =
  /^(?:tool_code\s+)?\[?(?:print\()?(?:default_api\.|functions\.)?([\w.-]{1,128})\((?:\s*\w+\s*=|\s*\{|\))/;
const THINKING = /^\s*<think(?:ing)?>(.*?)(?:<\/think(?:ing)?>|$)/s;
/** Enough of the end of a reply to see how it ends. */
const TAIL = 256;

/** Why a turn without calls is a failed round, if it is. */
export function lostCall(turn: Turn, names: ToolNames): NoCallCode | undefined {
  if (turn.otherCalls?.length) return undefined;
  const text = typeof turn.text === "string" ? turn.text : "";
  const [block = "", thoughts] = THINKING.exec(text) ?? [];
  // A model that has answered may have considered a call and dropped it.
  const said = text.slice(block.length).trim() || `${thoughts ?? turn.reasoning ?? ""}`.trim();
  if (names.all.length > 0 && (endsInMarkup(said) || isOnlyACall(said, names))) return "call-in-text";
  return announcesCalls(turn) ? "missing-call" : undefined;
}

function endsInMarkup(text: string): boolean {
  const openers = unfencedOpeners(text);
  if (!openers) return false;
  const tail = text.slice(-TAIL);
  if (MARKUP_LAST.test(tail)) return true;
  // Some families have no closer, and a server may have taken it for a stop sequence.
  const rest = text.slice(openers.lastEnd);
  return (
    CALL_BODY.test(rest.slice(0, TAIL)) && !CALL_CLOSER.test(rest) && !ENDS_A_SENTENCE.test(rest.slice(-TAIL))
  );
}

/** Where the last opener outside code ends, if there is one. */
function unfencedOpeners(text: string): { lastEnd: number } | undefined {
  let fence: string | undefined;
  let lastEnd: number | undefined;
  for (const { 0: matched, 1: marks, 2: inlineCode, index } of text.matchAll(CODE_OR_OPENER)) {
    if (marks && !fence) fence = marks;
    else if (marks?.startsWith(fence as string)) fence = undefined;
    else if (!marks && !inlineCode && !fence) lastEnd = index + matched.length;
  }
  return lastEnd === undefined ? undefined : { lastEnd };
}

function isOnlyACall(reply: string, names: ToolNames): boolean {
  const isTool = (name: unknown): boolean =>
    typeof name === "string" && (names.find(name) ?? names.findRespelled(name)) !== undefined;
  const text = /^```(?:json|tool_code|tool_call)?\n(.*)\n```$/s.exec(reply)?.[1]?.trim() ?? reply;
  if (/\)\]?$/.test(text.slice(-2)) && !text.includes("\n\n") && isTool(PYTHON_CALL.exec(text)?.[1]))
    return true;
  if (!opensContainer(text) || !/[}\]]$/.test(text.slice(-1))) return false;
  // Llama separates its calls with semicolons, and others with line breaks.
  const first = text.split(/(?<=\})\s{0,8}[;\n]\s{0,8}(?=\{"(?:name|type)")/, 1)[0] as string;
  const rules = rulesOf([...extendedRepairs, "doubtful-escape"]);
  const whole = readJson(text, rules);
  const reading = whole.ok || first === text ? whole : readJson(first, rules);
  if (!reading.ok) return false;
  const { value } = reading;
  const calls = [isObject(value) ? (value.tool_calls ?? value) : value].flat();
  return calls.length > 0 && calls.every((call) => isObject(call) && isTool(calledName(call)));
}

const NAME_KEYS = ["name", "tool", "tool_name", "function"];
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "input"];

/** The name in an object that has the keys of a call and no others. A tool's definition has a description. */
function calledName(object: JsonObject): unknown {
  const call = isObject(object.function) ? object.function : object;
  const keys = Object.keys(call).filter((key) => key !== "type" && key !== "id");
  const nameKey = keys.find((key) => NAME_KEYS.includes(key));
  return keys.length === 2 && nameKey && keys.some((key) => ARGUMENT_KEYS.includes(key))
    ? call[nameKey]
    : undefined;
}

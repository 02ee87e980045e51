// A call that the server failed to parse is only ever asked for again. Running it would also run the examples
// that a model merely quotes.

import type { NoCallCode } from "../base/codes.js";
import type { Turn } from "../base/types.js";
import type { Checker } from "./checker.js";
import { announcesCalls, statedEnding } from "./finish.js";
import { holdsCall } from "./text-calls/text-calls.js";
import { forbidsCalls } from "./tool-choice.js";

const THINKING = /^\s*<think(?:ing)?>(.*?)(?:<\/think(?:ing)?>|$)/s;
/** A truly empty answer takes a token or two. */
const FEWEST_SWALLOWED_TOKENS = 8;

/** What is amiss with a turn that has no calls, if anything is. */
export function noCallCode(turn: Turn, checker: Checker): NoCallCode | undefined {
  const { reasons, retriesLostCalls, retriesNoReply } = checker.settings;
  const { kind } = statedEnding(turn, reasons);
  const wantsCalls = !forbidsCalls(turn.toolChoice);
  if (kind === "malformed") return wantsCalls ? "malformed-call" : undefined;
  // Asking again would not get past a filter or a broken connection.
  if (kind === "interrupted" || turn.otherCalls?.length) return undefined;

  const { reply, thoughts } = wordsOf(turn);
  const mayHaveLostCall = wantsCalls && retriesLostCalls;
  // A model that has answered may have considered a call and dropped it.
  if (mayHaveLostCall && holdsCall(reply || thoughts, checker)) return "call-in-text";
  if (mayHaveLostCall && announcesCalls(turn)) return "missing-call";

  // A turn that was built without its text may well have had some.
  const isReplyKnown = turn.text !== undefined || thoughts !== "" || retriesNoReply;
  if (reply || turn.hasOtherOutput || !isReplyKnown) return undefined;
  const isSwallowed =
    !thoughts && visibleTokens(turn, kind === "cut") >= FEWEST_SWALLOWED_TOKENS && checker.tools.size > 0;
  // At the cap, that is how Ollama reports a call that was cut.
  if (mayHaveLostCall && isSwallowed) return "empty-turn";
  return kind === "normal" ? "no-reply" : undefined;
}

/** A server that does not parse thinking leaves it at the start of the text. */
function wordsOf({ text, reasoning }: Turn): { reply: string; thoughts: string } {
  const whole = typeof text === "string" ? text : "";
  const [block = "", thinking] = THINKING.exec(whole) ?? [];
  return { reply: whole.slice(block.length).trim(), thoughts: `${thinking ?? reasoning ?? ""}`.trim() };
}

/** Hidden reasoning that has no count of its own may have taken every token. */
function visibleTokens(turn: Turn, isCut: boolean): number {
  // A stream has no count unless its request asked for one, but a turn that was cut has used up its cap.
  const { outputTokens = (isCut && turn.maxOutputTokens) || 0, reasoningTokens, hasHiddenReasoning } = turn;
  return hasHiddenReasoning && !reasoningTokens ? 0 : outputTokens - (reasoningTokens ?? 0);
}

import type { Refuse, Round, Run, Turn } from "../base/types.js";
import type { Ending, TurnSize } from "../check/context.js";
import { skip } from "../check/verdict.js";
import { emptyCutFeedback, noCallFeedback, stopNotice, unfinishedNotice } from "../feedback/messages.js";
import { repeatFeedback, repeatNotice } from "../feedback/repeats.js";
import { argumentLength } from "../json/arguments.js";
import { DEFAULT_LIMITS } from "../json/rules.js";
import type { Checker } from "./checker.js";
import { endingOf } from "./finish.js";
import { noCallCode } from "./lost-calls.js";
import type { Settings } from "./options.js";

/** Decides a round from the verdicts of its calls. */
export function roundOf(
  verdicts: (Run | Refuse)[],
  turn: Turn,
  failedBefore: number,
  settings: Settings,
): Round {
  const refused = verdicts.findLast((verdict) => verdict.action === "refuse");
  if (!refused) return { action: "run", calls: verdicts as Run[], failedRounds: 0 };

  const ending = endingOf(turn, settings.reasons);
  const failedRounds = failedBefore + 1;
  const isStopping = failedRounds >= settings.maxFailedRounds;
  const held = verdicts.map((verdict) => (verdict.action === "run" ? skip(verdict, isStopping) : verdict));
  // A server may stream the start of a call before it finds that it cannot parse the rest.
  const why = ending.kind === "malformed" && { code: "malformed-call" };
  if (isStopping)
    return {
      action: "stop",
      calls: held,
      notice: stopNotice(failedRounds, refused, turn.maxOutputTokens),
      ...why,
      failedRounds,
    };
  // A turn that was stopped never gave its finish reason, so none of it may run.
  return {
    action: "retry",
    calls: settings.runsSiblings && !turn.stoppedEarly ? verdicts : held,
    ...why,
    failedRounds,
  };
}

/** Fails a round of good calls, because they have already given the same results `repeats` times. */
export function repeatedRound(
  calls: readonly Run[],
  repeats: number,
  failedBefore: number,
  settings: Settings,
): Round {
  const failedRounds = failedBefore + 1;
  const isStopping = failedRounds >= settings.maxFailedRounds;
  const skipped = calls.map((call) => ({
    ...skip(call, isStopping),
    feedback: repeatFeedback(call.shownName ?? call.name, repeats, isStopping),
  }));
  const failed = { calls: skipped, code: "repeated-round", failedRounds };
  return isStopping
    ? { action: "stop", ...failed, notice: repeatNotice(repeats) }
    : { action: "retry", ...failed };
}

/** Decides a turn that has no calls, or that was cancelled. */
export function roundWithoutCalls(turn: Turn, ending: Ending, failedBefore: number, checker: Checker): Round {
  const { settings } = checker;
  const code = turn.cancelled ? undefined : noCallCode(turn, checker);
  if (!code || (code === "no-reply" && !settings.retriesNoReply)) {
    const complete = ending.kind === "normal" && !turn.cancelled;
    const notice = complete || turn.cancelled ? undefined : unfinishedNotice(ending, turn.maxOutputTokens);
    return {
      action: "done",
      calls: [],
      complete,
      ...(notice && { notice }),
      ...(code && { code }),
      failedRounds: 0,
    };
  }
  const failedRounds = failedBefore + 1;
  const isCut = code === "empty-turn" && ending.kind === "cut";
  if (failedRounds >= settings.maxFailedRounds) {
    const notice = stopNotice(failedRounds, isCut ? "cut-turn" : code, turn.maxOutputTokens);
    return { action: "stop", calls: [], notice, code, failedRounds };
  }
  const feedback = isCut
    ? emptyCutFeedback(sizeOf({ ...turn, outputTokens: turn.outputTokens ?? turn.maxOutputTokens }).room)
    : noCallFeedback(code);
  return { action: "retry", calls: [], feedback, code, failedRounds };
}

// A server that parses a cut call may drop its open value, or the whole call. Only the token counts then show its size.

/** Most text has more, so an estimate by this is on the safe side. */
const CHARACTERS_PER_TOKEN = 2;
/** The markup around calls takes tokens too, which no turn shows. */
const MARKUP_LENGTH = 100;

export function sizeOf(turn: Turn): TurnSize {
  const { text = "", reasoning = "", reasoningTokens = 0, outputTokens = 0 } = turn;
  const calls = turn.calls.reduce((sum, call) => sum + argumentLength(call.arguments, DEFAULT_LIMITS), 0);
  const words = text.length + (reasoningTokens ? 0 : reasoning.length);
  const counted = turn.isCountSummed ? 0 : (outputTokens - reasoningTokens) * CHARACTERS_PER_TOKEN;
  const surplus = counted - calls - words;
  // Digits and Chinese take a token for each character, so a surplus must be well beyond what that explains.
  const hasSurplus = surplus > 2 * calls + words / 2 + MARKUP_LENGTH;
  const showsAllWords = turn.text !== undefined && (reasoningTokens > 0 || !turn.hasHiddenReasoning);
  return {
    room: calls + words + (hasSurplus ? surplus : 0) + reasoningTokens * CHARACTERS_PER_TOKEN,
    unseen: hasSurplus && showsAllWords ? surplus : 0,
  };
}

import type { Ending } from "../check/context.js";
import { type NoCallCode, noCallFeedback, skipFeedback, stopNotice } from "../feedback/messages.js";
import type { Refuse, Round, Run, Skip, Turn } from "../types.js";
import { endingOf } from "./finish.js";
import { lostCall } from "./lost-calls.js";
import type { ToolNames } from "./names.js";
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

  const ending = endingOf(turn, settings.normalFinishReasons);
  const failedRounds = failedBefore + 1;
  const isStopping = failedRounds >= settings.maxFailedRounds;
  const held = verdicts.map((verdict) => (verdict.action === "run" ? skip(verdict, isStopping) : verdict));
  // A server may stream the start of a call before it finds that it cannot parse the rest.
  const why = ending.kind === "malformed" && { code: "malformed-call" };
  if (isStopping)
    return { action: "stop", calls: held, notice: stopNotice(failedRounds, refused), ...why, failedRounds };
  // A turn that was stopped never gave its finish reason, so none of it may run.
  return {
    action: "retry",
    calls: settings.runsSiblings && !turn.stoppedEarly ? verdicts : held,
    ...why,
    failedRounds,
  };
}

/** Decides a turn that has no calls, or that was cancelled. */
export function roundWithoutCalls(
  turn: Turn,
  ending: Ending,
  failedBefore: number,
  settings: Settings,
  names: ToolNames,
): Round {
  const code = turn.cancelled ? undefined : failureOf(turn, ending, settings, names);
  if (!code)
    return {
      action: "done",
      calls: [],
      complete: ending.kind === "normal" && !turn.cancelled,
      failedRounds: 0,
    };
  const failedRounds = failedBefore + 1;
  return failedRounds >= settings.maxFailedRounds
    ? { action: "stop", calls: [], notice: stopNotice(failedRounds, code), code, failedRounds }
    : { action: "retry", calls: [], feedback: noCallFeedback(code), code, failedRounds };
}

function failureOf(
  turn: Turn,
  { kind }: Ending,
  settings: Settings,
  names: ToolNames,
): NoCallCode | undefined {
  if (turn.toolChoice?.toLowerCase() === "none") return undefined;
  if (kind === "malformed") return "malformed-call";
  // Asking again would not get past a filter or a broken connection.
  return kind !== "interrupted" && settings.retriesLostCalls ? lostCall(turn, names) : undefined;
}

function skip({ args: _, ...common }: Run, isStopping: boolean): Skip {
  return { ...common, action: "skip", feedback: skipFeedback(common.shownName ?? common.name, isStopping) };
}

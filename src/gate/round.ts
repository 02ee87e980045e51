import { MALFORMED_FEEDBACK, skipFeedback, stopNotice } from "../feedback/messages.js";
import { endingOf, reportsMalformedCall } from "../parse/finish.js";
import type { Finish, Refuse, Round, Run, Skip } from "../verdict.js";
import type { Settings } from "./options.js";

/** Decides a round from the verdicts of its calls. */
export function roundOf(
  verdicts: (Run | Refuse)[],
  turn: Finish,
  failedBefore: number,
  settings: Settings,
): Round {
  const ending = endingOf(turn, settings.normalFinishReasons);
  if (verdicts.length === 0 && (ending !== "interrupted" || !reportsMalformedCall(turn))) {
    return { action: "done", calls: [], complete: ending === "normal", failedRounds: 0 };
  }
  const refused = verdicts.findLast((verdict) => verdict.action === "refuse");
  if (verdicts.length > 0 && !refused) return { action: "run", calls: verdicts as Run[], failedRounds: 0 };

  const failedRounds = failedBefore + 1;
  const isStopping = failedRounds >= settings.maxFailedRounds;
  const held = verdicts.map((verdict) => (verdict.action === "run" ? skip(verdict, isStopping) : verdict));
  if (isStopping)
    return { action: "stop", calls: held, notice: stopNotice(failedRounds, refused), failedRounds };
  if (!refused) return { action: "retry", calls: [], feedback: MALFORMED_FEEDBACK, failedRounds };
  return { action: "retry", calls: settings.runsSiblings ? verdicts : held, failedRounds };
}

function skip({ args: _, ...common }: Run, isStopping: boolean): Skip {
  return { ...common, action: "skip", feedback: skipFeedback(common.name, isStopping) };
}

import { MALFORMED_FEEDBACK, skipFeedback, stopNotice } from "../feedback/messages.js";
import type { Ending } from "../parse/finish.js";
import type { Refuse, Round, Run, Skip } from "../verdict.js";
import type { Settings } from "./options.js";

/** Decides a round from the verdicts of its calls. */
export function roundOf(
  verdicts: (Run | Refuse)[],
  ending: Ending,
  failedBefore: number,
  settings: Settings,
): Round {
  if (verdicts.length === 0 && ending !== "malformed") {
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

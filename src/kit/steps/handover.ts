// What the application is shown of a checked turn, and the messages that it gets back.
import type { Result, Round } from "../../base/types.js";
import { skip } from "../../check/verdict.js";
import { DID_NOT_RUN } from "../../feedback/messages.js";
import { kindOfReason } from "../../gate/finish.js";
import type { Adapter } from "../adapters/adapter.js";
import type { AnyTurn } from "./request.js";

export interface Handover {
  turn: AnyTurn;
  round: Round;
  reply(results: Result[]): unknown[];
}

const NO_WAY_ON =
  "Stopped: the model's last turn could not be run, and the server holds a call of it that only its real result can answer.";

/** @param keepsHistory Whether the request asked the server to hold this turn. */
export function handoverOf(adapter: Adapter, turn: AnyTurn, round: Round, keepsHistory: boolean): Handover {
  const serverHeld = keepsHistory && isFinished(turn);
  // The next request must not name a turn that the server never finished.
  const shown = keepsHistory && !serverHeld ? { ...turn, responseId: undefined } : turn;
  const reply = (results: Result[]): unknown[] => adapter.reply(turn, round, results, { serverHeld });
  if (turn.otherCalls.length === 0 || allowsOtherCalls(round)) return { turn: shown, round, reply };

  // The application cannot answer a call that it never sees.
  const withheld = { ...shown, otherCalls: [] };
  const answered = (messages: readonly unknown[]): unknown[] =>
    adapter.mend?.(messages, { result: () => DID_NOT_RUN }).messages ?? [...messages];
  if (!serverHeld) return { turn: withheld, round, reply: (results) => answered(reply(results)) };
  // `mend` removes a call that takes no text as its answer, but the server's copy stays.
  const answers = turn.otherCalls.map((call) => answered([call]).slice(1));
  if (round.action === "retry" && answers.some((answer) => answer.length === 0))
    return handoverOf(adapter, turn, stopped(round), keepsHistory);
  return { turn: withheld, round, reply: (results) => [...reply(results), ...answers.flat()] };
}

function isFinished({ cancelled, finishReason }: AnyTurn): boolean {
  return !cancelled && finishReason !== null && kindOfReason(finishReason) !== "malformed";
}

/** Nothing checks the calls to a provider's built-in tools, so they may run only if their turn is good and whole. */
function allowsOtherCalls(round: Round): boolean {
  return round.action === "run" || (round.action === "done" && round.complete);
}

function stopped({ calls, failedRounds }: Round): Round {
  const held = calls.map((call) => (call.action === "run" ? skip(call, true) : call));
  return { action: "stop", calls: held, notice: NO_WAY_ON, failedRounds };
}

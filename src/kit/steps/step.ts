import { requireKnownOptions } from "../../base/mistakes.js";
import type { Result, Run } from "../../base/types.js";
import { RUN_OPTIONS, runCalls } from "../../gate/run-round.js";
import { JoinedSignal } from "../joined-signal.js";
import type { Handover } from "./handover.js";
import { keptResult } from "./kept-result.js";
import type { AnyTurn } from "./request.js";
import type { Step } from "./types.js";

interface Ran {
  results: Result[];
  messages: unknown[];
  /** What a checkpoint threw, for the loop to throw once the application has the messages. */
  saveFailure: { error: unknown } | undefined;
}

/** A step, with what the loop needs to know of it. */
export interface OpenStep {
  readonly step: Step<Run, AnyTurn, unknown>;
  wasRun(): boolean;
  /** What its `run` gave, once that has finished. */
  readonly ran: Ran | undefined;
  /** Waits for a `run` that the application did not wait for. */
  settled(): Promise<unknown>;
}

export function openStep(
  { turn, round, reply }: Handover,
  loopSignal: AbortSignal | undefined,
  leaving: AbortSignal,
): OpenStep {
  let running: Promise<Ran> | undefined;
  let ran: Ran | undefined;

  const run: OpenStep["step"]["run"] = async (handlers, given = {}) => {
    requireKnownOptions(given, [...RUN_OPTIONS, "checkpoint"]);
    const { checkpoint, ...options } = given;
    if (running) throw new TypeError("toolgate: step.run was called twice. A step runs once.");
    // A step that is run only after the loop was left is run on purpose.
    const joined = new JoinedSignal(loopSignal, options.signal, leaving.aborted ? undefined : leaving);
    let hasSaved = false;
    const save = async (results: Result[]): Promise<void> => {
      await checkpoint?.(reply(results));
      hasSaved = true;
    };
    const keeper = { keep: keptResult, save: checkpoint && save };
    running = runCalls(round, handlers, { ...options, signal: joined.signal }, keeper)
      .then(({ results, saveFailure }) => {
        // A handler starts only after a save. Rejecting then would lose its result, so the loop throws instead.
        if (saveFailure && (!hasSaved || leaving.aborted)) throw saveFailure.error;
        ran = { results, messages: reply(results), saveFailure };
        return ran;
      })
      .finally(() => joined.release());
    return [...(await running).messages];
  };

  return {
    step: { turn, round, run },
    get ran() {
      return ran;
    },
    wasRun: () => running !== undefined,
    settled: async () => running?.catch(() => {}),
  };
}

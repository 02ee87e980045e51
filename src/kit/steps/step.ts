import { requireKnownOptions } from "../../base/mistakes.js";
import type { Result, Round, Run } from "../../base/types.js";
import { RUN_OPTIONS, runCalls } from "../../gate/run-round.js";
import type { AnyTurn } from "./request.js";
import type { Step } from "./types.js";

/** A step, with what the loop needs to know of it. */
export interface OpenStep {
  readonly step: Step<Run, AnyTurn, unknown>;
  wasRun(): boolean;
  /** Waits for a `run` that the application did not wait for. */
  settled(): Promise<unknown>;
  /** Aborts the handlers of a `run` that is still going, because the application has left the loop. */
  abandon(): void;
}

export function openStep(
  turn: AnyTurn,
  round: Round,
  loopSignal: AbortSignal | undefined,
  reply: (results: Result[]) => unknown[],
): OpenStep {
  const leaving = new AbortController();
  let running: Promise<Result[]> | undefined;
  let hasFinished = false;

  const run: OpenStep["step"]["run"] = async (handlers, given = {}) => {
    requireKnownOptions(given, [...RUN_OPTIONS, "checkpoint"]);
    const { checkpoint, ...options } = given;
    if (running) throw new TypeError("toolgate: step.run was called twice. A step runs once.");
    const signal = AbortSignal.any([leaving.signal, loopSignal ?? [], options.signal ?? []].flat());
    running = runCalls(
      round,
      handlers,
      { ...options, signal },
      checkpoint && ((results) => checkpoint(reply(results))),
    );
    const results = await running;
    hasFinished = true;
    return reply(results);
  };

  return {
    step: { turn, round, run },
    wasRun: () => running !== undefined,
    settled: async () => running?.catch(() => {}),
    abandon() {
      if (running && !hasFinished) leaving.abort();
    },
  };
}

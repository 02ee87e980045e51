import type { Result, Round, Run } from "../../base/types.js";
import { sameJson } from "../../json/value.js";
import { resultText } from "../output.js";
import { Snapshot } from "./snapshot.js";

/** Counts the rounds in a row that had the same calls and the same results. */
export class RepeatWatch {
  private calls: unknown;
  private results: Snapshot | undefined;
  private count = 0;

  /** The calls of the round that is running. They are copied, since a handler may change its arguments. */
  private running: unknown;

  /** Takes the next round, and gives the number of rounds just before it that it would repeat. */
  repeatsIn(round: Round, otherCalls: readonly unknown[]): number {
    // What the application's own calls did is not known here.
    this.running =
      round.action === "run" && otherCalls.length === 0
        ? structuredClone(round.calls.map(identityOf))
        : undefined;
    if (!this.running || !sameJson(this.running, this.calls)) this.count = 0;
    return this.count;
  }

  /** Takes the results of that round, if it ran. */
  add(results: readonly Result[]): void {
    const snapshot = snapshotOf(results);
    this.count = snapshot && this.results?.equals(snapshot) ? this.count + 1 : 1;
    this.calls = this.running;
    this.results = snapshot;
  }
}

/** Blocks may hold an image, which must not be written as JSON. Nothing stands for results that cannot be compared. */
function snapshotOf(results: readonly Result[]): Snapshot | undefined {
  try {
    return new Snapshot(
      results.map(({ ok, output, isContent }) => [ok, isContent ? output : resultText(output)]),
    );
  } catch {
    return undefined;
  }
}

/** A free-text call has no `replay`. */
function identityOf({ name, replay, args }: Run): unknown[] {
  return [name, replay, typeof args === "string" ? args : null];
}

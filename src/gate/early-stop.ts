// Stopping a stream whose round is already lost. The turn records only that it was stopped: the gate finds the
// cause again from the same text, so a stored turn gives the same verdicts.

import { problem } from "../base/problem.js";
import type { Refuse, Run, ToolCall } from "../base/types.js";
import type { Context, Ending } from "../check/context.js";
import { checkCall } from "../check/pipeline.js";
import { refuse } from "../check/verdict.js";
import { CallWatch } from "../check/watch.js";
import { isStackOverflow } from "../json/value.js";
import type { Checker } from "./checker.js";

/** Follows the calls of one streamed turn. */
export class TurnWatch {
  private readonly calls = new Map<number, CallWatch>();
  private readonly checker: Checker;

  constructor(checker: Checker) {
    this.checker = checker;
  }

  /** Takes more of a call's text, and says whether nothing of the turn can run any more. A blank name is not known yet. */
  isLostAfter(index: number, call: ToolCall, delta: string): boolean {
    const { policy: gatePolicy, runsSiblings } = this.checker.settings;
    if (index >= gatePolicy.limits.calls) return true;
    // Until a call has a name, `delta` is all of its text.
    if (call.name === "") return delta.length > gatePolicy.limits.length;
    let watch = this.calls.get(index);
    if (!watch) {
      const { isKnown, policy } = this.checker.contextOf(call, index, {
        ending: STOPPED,
        callCount: index + 1,
        isSync: true,
      });
      if (!isKnown && !runsSiblings) return true;
      watch = new CallWatch(policy);
      this.calls.set(index, watch);
    }
    watch.push(delta);
    // Where siblings run, a later call still could.
    return runsSiblings ? watch.isRunaway : watch.cause !== undefined;
  }
}

const STOPPED: Ending = { kind: "normal", reason: undefined };

/** The verdicts of a turn that was stopped. A call that was whole by then is judged as usual. */
export function checkStoppedTurn(contexts: readonly Context[]): (Run | Refuse | Promise<Run | Refuse>)[] {
  const watched = contexts.map((context) => {
    const { call, gate } = context;
    if (context.turn.callCount > gate.mostCalls) return { context, cause: problem("too-many-calls") };
    if (!context.isKnown) return { context, cause: problem("unknown-tool") };
    const watch = new CallWatch(context.policy);
    watch.push(textOf(call.arguments));
    return { context, cause: watch.cause, isWhole: watch.isWhole && !call.unfinished };
  });
  // With no cause, another gate stopped the stream, and nothing vouches for any of it.
  const hasCause = watched.some(({ cause }) => cause);
  return watched.map(({ context, cause, isWhole }) =>
    !cause && isWhole && hasCause
      ? checkCall(context)
      : refuse(context, [cause ?? problem("stream-stopped")]),
  );
}

/** Arguments as the text that a watch reads. Some providers send them parsed. */
export function textOf(input: unknown): string {
  try {
    return typeof input === "string" ? input : JSON.stringify(input ?? {});
  } catch (error) {
    if (isStackOverflow(error)) return "";
    throw error;
  }
}

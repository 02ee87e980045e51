// Stopping a stream whose round is already lost. The turn records only that it was stopped: the gate finds the
// cause again from the same text, so a stored turn gives the same verdicts.
import type { Ending } from "../check/stages.js";
import { CallWatch } from "../check/watch.js";
import { refuseFault, refuseProblems, refuseUnknownTool } from "../feedback/refusal.js";
import { fault } from "../json/problem.js";
import { isStackOverflow } from "../json/value.js";
import type { Refuse, Run, ToolCall } from "../types.js";
import type { Checker } from "./checker.js";

/** Follows the calls of one streamed turn. */
export class TurnWatch {
  private readonly calls = new Map<number, CallWatch>();

  constructor(private readonly checker: Checker) {}

  /** Takes more of a call's text, and says whether nothing of the turn can run any more. A blank name is not known yet. */
  isLostAfter(index: number, call: ToolCall, delta: string): boolean {
    const { policy: gatePolicy, runsSiblings } = this.checker.settings;
    if (index >= gatePolicy.limits.calls) return true;
    if (call.name === "") return false;
    let watch = this.calls.get(index);
    if (!watch) {
      const { isKnown, policy } = this.checker.targetOf(call);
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
export function checkStoppedTurn(
  checker: Checker,
  calls: readonly ToolCall[],
  isSync: boolean,
): (Run | Refuse | Promise<Run | Refuse>)[] {
  const verdicts = calls.map((call, index) => {
    const target = checker.targetOf(call);
    const context = checker.contextOf(call, target, STOPPED, index, calls.length, isSync);
    if (calls.length > context.mostCalls) return { cause: refuseFault(context, fault("too-many-calls")) };
    if (!target.isKnown) return { cause: refuseUnknownTool(context) };
    const watch = new CallWatch(target.policy);
    watch.push(textOf(call.arguments));
    const { cause, isWhole } = watch;
    if (cause)
      return { cause: "ok" in cause ? refuseFault(context, cause) : refuseProblems(context, [cause]) };
    return { call, isWhole: isWhole && !call.unfinished, context };
  });
  // With no cause, another gate stopped the stream, and nothing vouches for any of it.
  const hasCause = verdicts.some(({ cause }) => cause);
  return verdicts.map((found, index) => {
    if (found.cause) return found.cause;
    return found.isWhole && hasCause
      ? checker.check(found.call, STOPPED, index, calls.length, isSync)
      : refuseFault(found.context, fault("stream-stopped"));
  });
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

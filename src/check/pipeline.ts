import { type CallContext, refuseFault, refuseProblems, refuseUnknownTool } from "../feedback/refusal.js";
import { fault } from "../json/problem.js";
import type { Refuse, Run } from "../types.js";
import { coerce } from "./coerce/coerce.js";
import type { Policy } from "./policy.js";
import { screen } from "./screens/screen.js";
import { checkEnding, type Ending, read, readForReplay } from "./stages.js";
import { refuseOverflow, run, validate } from "./validate.js";

/** A call, and its place in its turn. */
export interface CallInTurn extends CallContext {
  readonly ending: Ending;
  readonly index: number;
  readonly callCount: number;
  readonly mostCalls: number;
  readonly isSync: boolean;
}

/** Takes one call through the stages, in order. Only an async schema makes it give a promise. */
export function checkCall(context: CallInTurn, policy: Policy): Run | Refuse | Promise<Run | Refuse> {
  const { call, name, isKnown, ending, index, callCount, mostCalls } = context;
  try {
    if (callCount > mostCalls) return refuseFault(context, fault("too-many-calls"));

    const spoiled = checkEnding(ending, call, index, callCount);
    if (spoiled) return refuseFault(context, spoiled);

    if (!isKnown) return refuseUnknownTool(context, readForReplay(call.arguments, policy));
    if (!policy.schema) return checkFreeText(context, policy);

    const reading = read(call.arguments, policy);
    if (!reading.ok) return refuseFault(context, reading);

    const coerced = coerce(reading, policy);
    if (coerced.hazard) return refuseFault(context, coerced.hazard, coerced.repairs);

    const damage = screen(coerced.value, call.arguments, name, policy);
    if (damage) return refuseProblems(context, [damage], coerced);

    return validate(context, coerced, policy.schema, context.isSync);
  } catch (error) {
    return refuseOverflow(context, error);
  }
}

/** Free text has no grammar and no schema, so only its size and the screens apply. */
function checkFreeText(context: CallInTurn, policy: Policy): Run | Refuse {
  const text = context.call.arguments ?? "";
  if (typeof text !== "string") return refuseProblems(context, [{ path: [], code: "not-text" }]);
  if (text.length > policy.limits.length) return refuseFault(context, fault("too-long"));
  const damage = screen(text, text, context.name, policy);
  return damage ? refuseProblems(context, [damage]) : run(context, text, { value: {}, repairs: [] });
}

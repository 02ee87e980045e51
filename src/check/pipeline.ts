import { problem } from "../json/problem.js";
import type { Refuse, Run } from "../types.js";
import { coerce } from "./coerce/coerce.js";
import type { Context } from "./context.js";
import { prepare } from "./prepare.js";
import { screen } from "./screens/screen.js";
import { checkEnding, read, readForReplay } from "./stages.js";
import { refuseOverflow, validate } from "./validate.js";
import { refuse, run } from "./verdict.js";

/** Takes one call through the stages, in order. Only an async schema makes it give a promise. */
export function checkCall(context: Context): Run | Refuse | Promise<Run | Refuse> {
  const { call, index, name, isKnown, policy, turn, gate } = context;
  try {
    if (turn.callCount > gate.mostCalls) return refuse(context, [problem("too-many-calls")]);

    const spoiled = checkEnding(turn.ending, call, index, turn.callCount);
    if (spoiled) return refuse(context, [spoiled]);

    if (!isKnown) return refuse(context, [problem("unknown-tool")], readForReplay(call.arguments, policy));
    if (!policy.schema) return checkFreeText(context);

    const reading = read(call.arguments, policy);
    if (!reading.ok) return refuse(context, [reading]);

    const prepared = prepare(reading, name, policy);
    if (!prepared.ok) return refuse(context, [prepared]);

    const coerced = coerce(prepared, policy);
    if (coerced.hazard) return refuse(context, [coerced.hazard], { value: {}, repairs: coerced.repairs });

    // JSON in a string that could not be read is no value, and its own problem says more than a screen would.
    const isUnread = coerced.problems.some(({ isInString }) => isInString);
    const damage = isUnread ? [] : screen(coerced.value, call.arguments, name, policy);
    if (damage.length > 0) return refuse(context, damage, coerced);

    return validate(context, coerced, policy.schema);
  } catch (error) {
    return refuseOverflow(context, error);
  }
}

/** Free text has no grammar and no schema, so only its size and the screens apply. */
function checkFreeText(context: Context): Run | Refuse {
  const { call, name, policy } = context;
  const text = call.arguments ?? "";
  if (typeof text !== "string") return refuse(context, [problem("not-text")]);
  if (text.length > policy.limits.length) return refuse(context, [problem("too-long")]);
  const damage = screen(text, text, name, policy);
  return damage.length > 0 ? refuse(context, damage) : run(context, text, { value: {}, repairs: [] });
}

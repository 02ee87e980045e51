import { type Problem, problem } from "../base/problem.js";
import type { Refuse, Run } from "../base/types.js";
import type { Reading } from "../json/reader.js";
import type { JsonObject } from "../json/value.js";
import { type Coerced, coerce } from "./coerce/coerce.js";
import type { Context } from "./context.js";
import { prepare } from "./prepare.js";
import {
  CONFIRM_KEY,
  removeNestedToken,
  takesKeyAsData,
  tokenFor,
  withoutConfirmation,
} from "./screens/confirmation.js";
import { screen } from "./screens/screen.js";
import { checkEnding, read, readForReplay, withOpenValue } from "./stages.js";
import { refuseOverflow, validate } from "./validate.js";
import { refuse, run } from "./verdict.js";

/** Takes one call through the stages, in order. Only an async schema makes it give a promise. */
export function checkCall(context: Context): Run | Refuse | Promise<Run | Refuse> {
  const { call, index, isKnown, policy, turn, gate } = context;
  try {
    if (turn.callCount > gate.mostCalls) return refuse(context, [problem("too-many-calls")]);

    const spoiled = checkEnding(turn.ending, call, index, turn.callCount);
    if (spoiled) return refuse(context, [withOpenValue(spoiled, call.arguments, policy, turn.size)]);

    if (context.isForbidden)
      return refuse(context, [problem("tool-not-allowed")], readForReplay(call.arguments, policy));
    if (!isKnown) return refuse(context, [problem("unknown-tool")], readForReplay(call.arguments, policy));
    if (!policy.schema) return checkFreeText(context);

    const reading = read(call.arguments, policy);
    if (!reading.ok) return refuse(context, [reading]);

    const mended = mendAndScreen(reading, context);
    if ("ok" in mended) return refuse(context, [mended]);
    if (mended.fatal) return refuse(context, [mended.fatal], { value: {}, repairs: mended.repairs });
    if (mended.flagged) return refuse(context, mended.flagged, mended);

    return validate(context, mended, policy.schema);
  } catch (error) {
    return refuseOverflow(context, error);
  }
}

/** Arguments after `prepare` and coercion, with what the screens have against them. */
type Screened = Coerced & { flagged?: readonly Problem[] | undefined };

/** `_confirm` is taken out first, and put back only if it confirmed nothing and may be the tool's own. */
function mendAndScreen(reading: Reading<JsonObject>, context: Context): Screened | Problem {
  const { policy } = context;
  const answer = policy.takesConfirmation ? reading.value[CONFIRM_KEY] : undefined;
  if (answer === undefined) {
    const first = screened(reading, context);
    const token = "token" in first ? first.token : undefined;
    // A model may put the token beside the value that was flagged.
    return token && removeNestedToken(reading.value, token)
      ? answered(screened(reading, context), token)
      : first;
  }
  const without = answered(screened(withoutConfirmation(reading), context), answer);
  return "isConfirmed" in without || !takesKeyAsData(policy) ? without : screened(reading, context);
}

function answered(found: Screened | Problem, answer: unknown): Screened | Problem {
  if ("ok" in found || typeof answer !== "string") return found;
  return found.token === answer
    ? { ...found, answer, flagged: undefined, isConfirmed: true }
    : { ...found, answer };
}

function screened(reading: Reading<JsonObject>, { call, name, policy }: Context): Screened | Problem {
  const prepared = prepare(reading, name, policy);
  if (!prepared.ok) return prepared;
  const coerced = coerce(prepared, policy);
  // JSON in a string that could not be read is no value, and its own problem says more than a screen would.
  if (coerced.fatal || coerced.problems.some(({ isInString }) => isInString)) return coerced;
  const flagged = screen(coerced.value, call.arguments, name, policy);
  return flagged.length > 0
    ? { ...coerced, flagged, token: tokenFor(flagged, coerced.value, name, policy) }
    : coerced;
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

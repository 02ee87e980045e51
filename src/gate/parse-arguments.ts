import { badOption } from "../base/mistakes.js";
import { categoryOf, type Problem } from "../base/problem.js";
import type { CallError, Finish, Limits, Repair, RepairKind } from "../base/types.js";
import { checkEnding, withOpenValue } from "../check/stages.js";
import { readingAdvice, readingIssue, withText } from "../feedback/faults.js";
import { callError, faultLine, REASONS, refusalFeedback, safeName } from "../feedback/refusal-text.js";
import { argumentLength, impreciseNumerals, readArguments } from "../json/arguments.js";
import { rulesOf } from "../json/rules.js";
import { endingOf } from "./finish.js";
import { requireFinish } from "./misuse.js";

/** Options of `parseArguments`. */
export interface ParseOptions extends Finish {
  /** Goes into `error.toolName`, and into the feedback. */
  toolName?: string | undefined;
  /** The kinds of repair allowed. Default: `extendedRepairs`. */
  repairs?: readonly RepairKind[] | undefined;
  limits?: Partial<Limits> | undefined;
}

/** The outcome of `parseArguments`, in which a refusal has `feedback` for the model. */
export type ParseResult =
  | { ok: true; value: Record<string, unknown>; repairs: Repair[] }
  | { ok: false; error: CallError; feedback: string };

const OPTIONS = [
  ...["toolName", "repairs", "limits", "finishReason", "rawFinishReason", "finishReasons"],
  ...["outputTokens", "reasoningTokens", "isCountSummed", "maxOutputTokens"],
];
const DEFAULT_RULES = /* @__PURE__ */ rulesOf();
const UNLIMITED = /* @__PURE__ */ rulesOf(undefined, { length: Infinity, depth: Infinity, values: Infinity });

/**
 * Reads a call's arguments without a schema: finish reason, size, strict parse, truncation and recovery.
 *
 * @example
 * const parsed = parseArguments(call.function.arguments, { finishReason: choice.finish_reason });
 */
export function parseArguments(input: unknown, options: ParseOptions = {}): ParseResult {
  requireFinish(options);
  for (const name in options)
    if (!OPTIONS.includes(name) && !isTurn(options)) badOption(name, `one of ${OPTIONS.join(", ")}`);
  const { toolName = "", repairs, limits } = options;
  const rules = repairs === undefined && limits === undefined ? DEFAULT_RULES : rulesOf(repairs, limits);
  const ending = endingOf(options);
  const refuse = (cause: Problem): ParseResult => {
    const length = argumentLength(input, rules.limits);
    const advice = readingAdvice(cause, { length, room: length, followsCalls: false });
    const error = callError(cause, safeName(toolName), length, ending.reason);
    const faults = faultLine(readingIssue(cause, rules.limits));
    return { ok: false, error, feedback: refusalFeedback(toolName, REASONS[error.category], faults, advice) };
  };
  const spoiled = checkEnding(ending, undefined, 0, 1);
  if (spoiled) return refuse(withOpenValue(spoiled, input, rules));
  const reading = readArguments(input, rules);
  if (!reading.ok) return refuse(withText(reading, input));
  const imprecise = impreciseNumerals(reading)[0]?.imprecise;
  return imprecise ? refuse(imprecise) : { ok: true, value: reading.value, repairs: reading.repairs };
}

/** A whole turn may be passed for its finish, and has many more fields. */
function isTurn(options: ParseOptions): boolean {
  return "calls" in options;
}

/** Whether text is an unfinished payload: it ends inside an open string, array, object or fence. */
export function looksTruncated(text: string): boolean {
  const reading = readArguments(text, UNLIMITED);
  return !reading.ok && categoryOf(reading) === "truncated";
}

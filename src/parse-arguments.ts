import { callError, safeName } from "./feedback/errors.js";
import { isStackOverflow } from "./json.js";
import { argumentLength, BLANK, readArguments } from "./parse/arguments.js";
import type { Fault } from "./parse/fault.js";
import { endingFault, endingOf } from "./parse/finish.js";
import { readText } from "./parse/reader.js";
import { rulesOf } from "./parse/rules.js";
import type { CallError, Finish, Limits, Repair, RepairKind } from "./verdict.js";

/** Options of `parseArguments`. */
export interface ParseOptions extends Finish {
  /** Goes into `error.toolName`. */
  toolName?: string | undefined;
  /** The kinds of repair allowed. Default: `narrowRepairs`. */
  repairs?: readonly RepairKind[] | undefined;
  limits?: Partial<Limits> | undefined;
}

/** The outcome of `parseArguments`. */
export type ParseResult =
  { ok: true; value: Record<string, unknown>; repairs: Repair[] } | { ok: false; error: CallError };

const DEFAULT_RULES = /* @__PURE__ */ rulesOf();

/**
 * Reads a call's arguments without a schema: finish reason, size, strict parse, truncation and recovery.
 *
 * @example
 * const parsed = parseArguments(call.function.arguments, { finishReason: choice.finish_reason });
 */
export function parseArguments(input: unknown, options: ParseOptions = {}): ParseResult {
  const { repairs, limits } = options;
  const rules = repairs === undefined && limits === undefined ? DEFAULT_RULES : rulesOf(repairs, limits);
  const refuse = (cause: Fault): ParseResult => ({
    ok: false,
    error: callError(cause, safeName(options.toolName ?? ""), argumentLength(input, rules.limits), options),
  });
  const reading = endingFault(endingOf(options), true) ?? readArguments(input, rules);
  if (!reading.ok) return refuse(reading);
  return reading.imprecise
    ? refuse(reading.imprecise)
    : { ok: true, value: reading.value, repairs: reading.repairs };
}

/** Whether text is an unfinished payload: it ends inside an open string, array, object or fence. */
export function looksTruncated(text: string): boolean {
  if (BLANK.test(text)) return false;
  const rules = rulesOf(undefined, { depth: Infinity, values: Infinity });
  try {
    let reading = readText(text, rules);
    if (reading.ok && typeof reading.value === "string" && /^\s*\{/.test(reading.value))
      reading = readText(reading.value, rules);
    return !reading.ok && reading.category === "truncated";
  } catch (error) {
    // Only comparing two very deep values under one key recurses.
    if (isStackOverflow(error)) return false;
    throw error;
  }
}

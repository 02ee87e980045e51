// The stages of `pipeline.ts` that are too small for a file of their own.
import type { Findings } from "../feedback/refusal.js";
import { impreciseNumerals, readArguments } from "../json/arguments.js";
import { type Fault, fault } from "../json/problem.js";
import type { Reading } from "../json/reader.js";
import type { Rules } from "../json/rules.js";
import type { JsonObject } from "../json/value.js";
import type { ToolCall } from "../types.js";
import { LONGEST_GUESS, type Policy } from "./policy.js";

/** How a turn ended, as the gate has judged its finish reasons. */
export interface Ending {
  readonly kind: "normal" | "cut" | "malformed" | "interrupted";
  /** The reason that decided it. */
  readonly reason: string | null | undefined;
  /** For a cut: the number of calls that had started, if more may have followed. */
  readonly callCount?: number | undefined;
}

/** A cut spoils the call that was being written, which may parse all the same: servers close cut text. */
export function checkEnding(
  ending: Ending,
  call: ToolCall | undefined,
  index: number,
  count: number,
): Fault | undefined {
  const { kind, reason, callCount = count } = ending;
  if (kind === "interrupted" || kind === "malformed")
    return fault(reason === null ? "no-finish-reason" : "interrupted");
  if (kind === "cut" && index >= Math.min(callCount, count) - 1) return fault("cut-turn");
  return call?.unfinished ? fault("unfinished-call") : undefined;
}

/** Size, strict parse, truncation and recovery, and then the fallback. */
export function read(input: unknown, policy: Policy): Reading<JsonObject> | Fault {
  const reading = readArguments(input, policy);
  if (
    reading.ok ||
    reading.category !== "syntax" ||
    typeof input !== "string" ||
    input.length > LONGEST_GUESS
  )
    return reading;
  return policy.fallback?.["~guess"](input, policy) ?? reading;
}

/** The history keeps the arguments of a call to an unknown tool, if they can be read. */
export function readForReplay(input: unknown, rules: Rules): Findings | undefined {
  const reading = readArguments(input, rules);
  return reading.ok && impreciseNumerals(reading).length === 0 ? reading : undefined;
}

// The stages of `pipeline.ts` that are too small for a file of their own.

import { categoryOf, type Problem, problem } from "../base/problem.js";
import type { Path, ToolCall } from "../base/types.js";
import { impreciseNumerals, readArguments } from "../json/arguments.js";
import type { Reading } from "../json/reader.js";
import type { Rules } from "../json/rules.js";
import { isContainer, type JsonObject } from "../json/value.js";
import type { Ending, TurnSize } from "./context.js";
import { LONGEST_GUESS, type Policy } from "./policy.js";
import type { Findings } from "./verdict.js";

/** A cut spoils the call that was being written, which may parse all the same: servers close cut text. */
export function checkEnding(
  ending: Ending,
  call: ToolCall | undefined,
  index: number,
  count: number,
): Problem | undefined {
  const { kind, reason, callCount = count } = ending;
  if (kind === "interrupted" || kind === "malformed")
    return problem(reason === null ? "no-finish-reason" : "interrupted");
  if (kind === "cut" && index >= Math.min(callCount, count) - 1) return problem("cut-turn");
  return call?.unfinished ? problem("unfinished-call") : undefined;
}

/** A cut that the provider reported, with the value that was being written. In closed text that is the last one. */
export function withOpenValue(
  spoiled: Problem,
  input: unknown,
  rules: Rules,
  size?: () => TurnSize,
): Problem {
  if (categoryOf(spoiled) !== "truncated") return spoiled;
  const reading = readArguments(input, rules);
  if (!reading.ok)
    return reading.code === "cut-text"
      ? { ...spoiled, path: reading.path, arrived: reading.arrived }
      : spoiled;
  // The call is whole as far as it goes, so the cut came in what the server dropped.
  if (spoiled.code === "cut-turn" && size?.().unseen) return { ...spoiled, isRestDropped: true };
  const path: Path = [];
  let value: unknown = reading.value;
  while (isContainer(value)) {
    const key = Array.isArray(value) ? value.length - 1 : (Object.keys(value).at(-1) ?? "");
    path.push(key);
    value = (value as JsonObject)[key];
  }
  return typeof value === "string" ? { ...spoiled, path, arrived: value.length } : spoiled;
}

/** Size, strict parse, truncation and recovery, and then the fallback. */
export function read(input: unknown, policy: Policy): Reading<JsonObject> | Problem {
  const reading = readArguments(input, policy);
  if (
    reading.ok ||
    categoryOf(reading) !== "syntax" ||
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

import { type Problem, problem } from "../base/problem.js";
import type { Limits, Repair, RepairKind } from "../base/types.js";
import { readValid } from "./fast-path.js";
import type { Numeral } from "./numbers.js";
import { Reader, type Reading } from "./reader.js";
import { logRepair } from "./repairs.js";
import type { Rules } from "./rules.js";
import { survey } from "./survey.js";
import { isBlank } from "./tokens.js";
import { copyJson, isObject, isStackOverflow, type JsonObject } from "./value.js";

/** How a payload starts that was encoded once too often. */
export const DOUBLE_ENCODED = /^\s*(?:\{|```)/;

/** Reads text of any JSON type. */
export function readJson(text: string, rules: Rules): Reading | Problem {
  return readValid(text, rules) ?? new Reader(rules).end(text);
}

/** Reads the JSON that a string held. Positions are left out, since they are not those of the text that was sent. */
export function readNested(text: string, rules: Rules): Reading | Problem {
  // Only the reader sees that `\t` may be the start of a folder's name.
  const mayHoldPath = text.includes("\\") && /\\[bfnrt]/.test(text);
  const reading = (mayHoldPath ? undefined : readValid(text, rules)) ?? new Reader(rules, true).end(text);
  return withoutPositions(reading);
}

export function withoutPositions<Value>(reading: Reading<Value> | Problem): Reading<Value> | Problem {
  if (!reading.ok) return { ...reading, position: undefined };
  for (const { imprecise } of impreciseNumerals(reading)) (imprecise as Problem).position = undefined;
  return reading;
}

/** The numbers of a reading whose value is not what was written. */
export function impreciseNumerals({ numerals }: Reading): Numeral[] {
  if (!numerals) return [];
  return [...numerals.values()].flatMap((members) =>
    [...members.values()].filter(({ imprecise }) => imprecise),
  );
}

/** Reads a call's arguments, text or parsed, into an object that shares nothing with the input. */
export function readArguments(input: unknown, rules: Rules): Reading<JsonObject> | Problem {
  try {
    return typeof input === "string" ? readPayload(input, rules) : readParsed(input ?? {}, rules.limits);
  } catch (error) {
    if (isStackOverflow(error)) return problem("too-complex");
    throw error;
  }
}

function readParsed(input: unknown, limits: Limits): Reading<JsonObject> | Problem {
  if (!isObject(input)) return problem("not-object");
  const found = survey(input, limits);
  if (found.problem) return found.problem;
  const value = copyJson(input);
  return { ok: true, value, repairs: [], size: found.values, isText: false, numerals: undefined };
}

function readPayload(text: string, rules: Rules): Reading<JsonObject> | Problem {
  if (text.length > rules.limits.length) return problem("too-long");
  if (isBlank(text)) return readParsed({}, rules.limits);
  const reading = readJson(text, rules);
  if (!reading.ok) return withTrueCause(reading, text);
  const { value, repairs } = reading;
  if (isObject(value)) return reading as Reading<JsonObject>;
  if (value === null && repairs.length === 0) return readParsed({}, rules.limits);
  if (typeof value !== "string" || !rules.allowed.has("double-encoded") || !DOUBLE_ENCODED.test(value)) {
    return problem("not-object");
  }
  const inner = readNested(value, rules);
  if (!inner.ok) return inner;
  if (!isObject(inner.value)) return problem("not-object");
  return withRepair(repairs, "double-encoded", inner as Reading<JsonObject>);
}

const MOST_RESTARTS_TRIED = 8;

/** Some servers send all the text so far as each delta: `{"a{"a":1}`. Report that, or the model would check its quotes. */
export function withTrueCause(found: Problem, text: string): Problem {
  const { code, position = 0 } = found;
  if (!code.startsWith("expected-") || code === "expected-end" || text[0] !== "{") return found;
  for (
    let at = text.indexOf("{", 1), tried = 0;
    at !== -1 && at <= position;
    at = text.indexOf("{", at + 1)
  ) {
    if (text.startsWith(text.slice(0, at), at)) return problem("repeated-start", [], { position: at });
    if (++tried === MOST_RESTARTS_TRIED) break;
  }
  return found;
}

/** The same reading, with `kind` and the repairs that led to it listed first. */
export function withRepair<Value>(
  earlier: Repair[],
  kind: RepairKind,
  reading: Reading<Value>,
): Reading<Value> {
  const repairs = [...earlier];
  for (const repair of [{ kind, path: [] }, ...reading.repairs])
    logRepair(repairs, repair.kind, () => repair.path);
  return { ...reading, repairs };
}

/** The length to report for a refused call. */
export function argumentLength(input: unknown, limits: Limits): number {
  if (typeof input === "string") return input.length;
  if (input === undefined || input === null) return 0;
  try {
    return survey(input, limits).problem ? 0 : JSON.stringify(input).length;
  } catch {
    // Only a raised depth limit leads here, by a stack overflow.
    return 0;
  }
}

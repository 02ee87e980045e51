import { copyJson, isObject, isStackOverflow, type JsonObject } from "../json.js";
import { logRepair } from "../repairs.js";
import type { Limits, Repair, RepairKind } from "../verdict.js";
import { readValid } from "./fast-path.js";
import { type Fault, fault } from "./fault.js";
import { type Reading, readText } from "./reader.js";
import type { Rules } from "./rules.js";
import { survey } from "./survey.js";

export const BLANK = /^[ \t\r\n\ufeff]*$/;

/** Reads text of any JSON type. */
export function readJson(text: string, rules: Rules): Reading | Fault {
  return readValid(text, rules.limits) ?? readText(text, rules);
}

/** Reads a call's arguments, text or parsed, into an object that shares nothing with the input. */
export function readArguments(input: unknown, rules: Rules): Reading<JsonObject> | Fault {
  try {
    return typeof input === "string" ? readPayload(input, rules) : readParsed(input ?? {}, rules.limits);
  } catch (error) {
    if (isStackOverflow(error)) return fault("too-complex");
    throw error;
  }
}

function readParsed(input: unknown, limits: Limits): Reading<JsonObject> | Fault {
  if (!isObject(input)) return fault("not-object");
  const found = survey(input, limits);
  if (found.fault) return found.fault;
  return {
    ok: true,
    value: copyJson(input),
    repairs: [],
    size: found.values,
    text: undefined,
    imprecise: undefined,
  };
}

function readPayload(text: string, rules: Rules): Reading<JsonObject> | Fault {
  if (text.length > rules.limits.length) return fault("too-long");
  if (text[0] !== "{" && BLANK.test(text)) return readParsed({}, rules.limits);
  const reading = readJson(text, rules);
  if (!reading.ok || isObject(reading.value)) return reading as Reading<JsonObject> | Fault;
  const { value, repairs } = reading;
  if (value === null && repairs.length === 0) return readParsed({}, rules.limits);
  if (typeof value !== "string" || !rules.allowed.has("double-encoded") || !/^\s*(?:\{|```)/.test(value)) {
    return fault("not-object");
  }
  const inner = readJson(value, rules);
  // A position in the inner text would point at the wrong place in the text that was sent.
  if (!inner.ok) return { ...inner, position: undefined };
  if (!isObject(inner.value)) return fault("not-object");
  return after(repairs, "double-encoded", inner as Reading<JsonObject>);
}

/** The same reading, with `kind` and the repairs that led to it listed first. */
export function after<Value>(earlier: Repair[], kind: RepairKind, reading: Reading<Value>): Reading<Value> {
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
    return survey(input, limits).fault ? 0 : JSON.stringify(input).length;
  } catch {
    // Only a raised depth limit leads here, by a stack overflow.
    return 0;
  }
}

import { requireSync } from "../base/mistakes.js";
import type { Problem } from "../base/problem.js";
import type { Numerals } from "../json/numbers.js";
import type { Reading } from "../json/reader.js";
import { survey } from "../json/survey.js";
import { copyJson, isContainer, isObject, type JsonObject, owns } from "../json/value.js";
import type { Policy } from "./policy.js";

/** A reading after the application's own mending: the gate's `prepare`, and then the tool's. */
export function prepare(
  reading: Reading<JsonObject>,
  toolName: string,
  { preparers, limits }: Policy,
): Reading<JsonObject> | Problem {
  if (preparers.length === 0) return reading;
  let { value, size } = reading;
  for (const preparer of preparers) {
    const given: unknown = preparer(copyJson(value), { toolName });
    requireSync(given, "prepare");
    if (!isObject(given))
      throw new TypeError(
        `toolgate: prepare gave no object for "${toolName}". Return the arguments to check.`,
      );
    const found = survey(given, limits);
    if (found.problem) return found.problem;
    [value, size] = [given, found.values];
  }
  return withNumerals({ ...reading, value: copyJson(value), size, numerals: undefined }, reading);
}

/**
 * Carries over how numbers were written, for those that are still in their place. `prepare` saw a number that lost
 * digits only rounded, so if that one was moved, copied or changed, the call is refused.
 */
function withNumerals(
  after: Reading<JsonObject>,
  before: Reading<JsonObject>,
): Reading<JsonObject> | Problem {
  const written = before.numerals;
  if (!written) return after;
  const numerals: Numerals = new Map();
  let lost: Problem | undefined;
  let hasMovedNumerals = false;
  function visit(old: JsonObject, current: unknown): void {
    const holder = (isContainer(current) ? current : {}) as JsonObject;
    for (const [key, numeral] of written?.get(old) ?? []) {
      if (Object.is(holder[key], old[key])) {
        numerals.set(holder, (numerals.get(holder) ?? new Map()).set(key, numeral));
      } else {
        hasMovedNumerals = true;
        lost ??= numeral.imprecise;
      }
    }
    for (const [key, member] of Object.entries(old))
      if (isContainer(member)) visit(member as JsonObject, owns(holder, key) ? holder[key] : undefined);
  }
  visit(before.value, after.value);
  // A copy of a number, also in a string, has no spelling either.
  const [countsBefore, countsAfter] = [numberCounts(before.value), numberCounts(after.value)];
  for (const { text, imprecise } of [...written.values()].flatMap((members) => [...members.values()])) {
    const rounded = String(Math.abs(Number(text)));
    if ((countsAfter.get(rounded) ?? 0) <= (countsBefore.get(rounded) ?? 0)) continue;
    hasMovedNumerals = true;
    lost ??= imprecise;
  }
  return lost ?? { ...after, numerals, hasMovedNumerals };
}

/** How often each number, without its sign, stands in a value's JSON text. */
function numberCounts(value: JsonObject): Map<string, number> {
  const counts = new Map<string, number>();
  for (const [number] of JSON.stringify(value).matchAll(/\d+(?:\.\d+)?(?:e[+-]\d+)?/g))
    counts.set(number, (counts.get(number) ?? 0) + 1);
  return counts;
}

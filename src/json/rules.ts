import { badOption, isBound } from "../base/mistakes.js";
import type { Limits, RepairKind } from "../base/types.js";
import { extendedRepairs } from "./repairs.js";
import { isObject, owns } from "./value.js";

/** What a reading may repair, and how much it may read. */
export interface Rules {
  allowed: ReadonlySet<RepairKind>;
  limits: Limits;
}

export const DEFAULT_LIMITS: Limits = {
  length: 16_777_216,
  depth: 128,
  values: 100_000,
  calls: 1024,
  whitespace: 4096,
};

/** Checks the two options. `otherwise` has the limits that are not given. */
export function rulesOf(
  repairs: readonly RepairKind[] = extendedRepairs,
  limits: Partial<Limits> = {},
  otherwise = DEFAULT_LIMITS,
): Rules {
  const kinds = [...extendedRepairs, "doubtful-escape"];
  if (!Array.isArray(repairs)) badOption("repairs", "an array");
  for (const kind of repairs) {
    if (!kinds.includes(kind)) badOption("repairs", `an array of ${kinds}, not "${kind}"`);
  }
  if (!isObject(limits)) badOption("limits", "an object");
  const merged = { ...otherwise };
  for (const [name, bound] of Object.entries(limits)) {
    if (!owns(merged, name)) badOption(`limits.${name}`, `one of ${Object.keys(merged)}`);
    if (bound === undefined) continue;
    if (!isBound(bound)) badOption(`limits.${name}`, "a whole number above 0");
    merged[name as keyof Limits] = bound;
  }
  return { allowed: new Set(repairs), limits: merged };
}

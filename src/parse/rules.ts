import { isObject, owns } from "../json.js";
import { extendedRepairs, narrowRepairs } from "../repairs.js";
import type { Limits, RepairKind } from "../verdict.js";

/** What a reading may repair, and how much it may read. */
export interface Rules {
  allowed: ReadonlySet<RepairKind>;
  limits: Limits;
}

const DEFAULT_LIMITS: Limits = { length: 16_777_216, depth: 128, values: 100_000, calls: 1024 };

export function badOption(name: string, expected: string): never {
  throw new TypeError(`toolgate: the option "${name}" must be ${expected}.`);
}

export function isBound(value: unknown): boolean {
  return value === Infinity || (Number.isInteger(value) && (value as number) > 0);
}

export function rulesOf(repairs: readonly RepairKind[] = narrowRepairs, limits: Partial<Limits> = {}): Rules {
  const kinds = [...extendedRepairs, "doubtful-escape", "guessed"];
  if (!Array.isArray(repairs)) badOption("repairs", "an array");
  for (const kind of repairs) {
    if (!kinds.includes(kind)) badOption("repairs", `an array of ${kinds}, not "${kind}"`);
  }
  if (!isObject(limits)) badOption("limits", "an object");
  const merged = { ...DEFAULT_LIMITS };
  for (const [name, bound] of Object.entries(limits)) {
    if (!owns(merged, name)) badOption(`limits.${name}`, `one of ${Object.keys(merged)}`);
    if (bound === undefined) continue;
    if (!isBound(bound)) badOption(`limits.${name}`, "a whole number above 0");
    merged[name as keyof Limits] = bound;
  }
  return { allowed: new Set(repairs), limits: merged };
}

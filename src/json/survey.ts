import { type Problem, problem } from "../base/problem.js";
import type { Limits } from "../base/types.js";
import { isContainer, type JsonObject, owns } from "./value.js";

/** What one walk over a parsed value found. */
export interface Survey {
  values: number;
  keys: number;
  characters: number;
  hasNumber: boolean;
  hasZero: boolean;
  hasUnsafeInteger: boolean;
  problem: Problem | undefined;
}

/** Whether merging this entry into another object could reach a prototype. */
export function isUnsafeEntry(key: string, value: unknown): boolean {
  return key === "__proto__" || (key === "constructor" && isContainer(value) && owns(value, "prototype"));
}

/** Checks a parsed value for limits and unsafe keys. The limits also end the walk over a cyclic value. */
export function survey(value: unknown, limits: Limits): Survey {
  const found: Survey = {
    values: 0,
    keys: 0,
    characters: 0,
    hasNumber: false,
    hasZero: false,
    hasUnsafeInteger: false,
    problem: undefined,
  };
  found.problem = visit(value, 1, limits, found);
  if (found.characters > limits.length) found.problem = problem("too-long");
  return found;
}

function visit(value: unknown, depth: number, limits: Limits, found: Survey): Problem | undefined {
  if (++found.values > limits.values) return problem("too-many-values");
  if (typeof value === "string") {
    found.characters += value.length;
  } else if (typeof value === "number") {
    if (!Number.isFinite(value)) return problem("imprecise-number");
    found.hasNumber = true;
    if (value === 0) found.hasZero = true;
    else if (Math.abs(value) >= 2 ** 53) found.hasUnsafeInteger = true;
  } else if (isContainer(value)) {
    if (depth > limits.depth) return problem("too-deep");
    return Array.isArray(value)
      ? visitItems(value, depth, limits, found)
      : visitKeys(value, depth, limits, found);
  } else if (value !== null && typeof value !== "boolean") {
    return problem("not-json");
  }
  return undefined;
}

function visitItems(items: unknown[], depth: number, limits: Limits, found: Survey): Problem | undefined {
  for (let index = 0; index < items.length; index++) {
    const inner = visit(items[index], depth + 1, limits, found);
    if (inner) return under(index, inner);
  }
  return undefined;
}

function visitKeys(object: JsonObject, depth: number, limits: Limits, found: Survey): Problem | undefined {
  // A Date or a Map has no keys, and would pass as `{}`. The first test spares plain objects the slower one.
  if (object.constructor !== Object && Object.prototype.toString.call(object) !== "[object Object]") {
    return problem("not-json");
  }
  for (const key in object) {
    if (!owns(object, key)) continue;
    const member = object[key];
    if (isUnsafeEntry(key, member)) return problem("unsafe-key", [key]);
    if (member === undefined) continue;
    found.keys++;
    found.characters += key.length;
    const inner = visit(member, depth + 1, limits, found);
    if (inner) return under(key, inner);
  }
  return undefined;
}

function under(key: string | number, inner: Problem): Problem {
  inner.path.unshift(key);
  return inner;
}

// What an undeclared key may stand for, when it is harmless, and what to report when it is not.

import { type Problem, problem } from "../base/problem.js";
import type { Path } from "../base/types.js";
import { isObject, type JsonObject } from "../json/value.js";
import type { Variant } from "./shape.js";

/** No declared key is spelled this long, and folding millions of characters would fill the heap. */
const LONGEST_SPELLING = 1024;
const foldedKeys = new WeakMap<Variant, Map<string, string[]>>();

/** A key or a listed value without the spaces or the pair of quotes around it. */
export function unquoted(text: string): string {
  const trimmed = text.trim();
  const isQuoted =
    trimmed.length > 2 && "\"'`".includes(trimmed.charAt(0)) && trimmed.endsWith(trimmed.charAt(0));
  return (isQuoted ? trimmed.slice(1, -1).trim() : trimmed) || text;
}

function fold(key: string): string {
  return unquoted(key).toLowerCase().replace(/[_-]/g, "");
}

/** The declared keys that equal `key` but for case, `_`, `-`, and quotes or spaces around it. */
export function respellings(variant: Variant, key: string): readonly string[] {
  if (key.length > LONGEST_SPELLING) return [];
  let folded = foldedKeys.get(variant);
  if (!folded) {
    folded = new Map();
    for (const declared of variant.keys)
      folded.set(fold(declared), [...(folded.get(fold(declared)) ?? []), declared]);
    foldedKeys.set(variant, folded);
  }
  return folded.get(fold(key)) ?? [];
}

/** Whether nothing is lost if the schema ignores this undeclared key, which may be an alias of a declared one. */
export function isHarmless(variant: Variant, object: JsonObject, key: string, aliasOf?: string): boolean {
  const value = object[key];
  // Under a respelling or an alias, null is a value for a key that takes it: `dueDate: null` means "clear it".
  if (value === null)
    return !(aliasOf === undefined ? respellings(variant, key) : [aliasOf]).some(
      (own) => !Object.hasOwn(object, own) && variant.property(own).admits(null),
    );
  // So is empty text: `newText: ""` means "delete it".
  if (value === "") return respellings(variant, key).length === 0;
  return isEmptyKey(object, key);
}

/** Some models send `{"":""}` or `{"":{}}` when they have no argument to give. */
export function isEmptyKey(object: JsonObject, key: string): boolean {
  const value = object[key];
  return key === "" && (value === "" || (isObject(value) && Object.keys(value).length === 0));
}

export function undeclaredKey(variant: Variant, key: string): Problem {
  const nesting = key.length > LONGEST_SPELLING ? [] : stepsOf(key);
  const isFlattened = nesting.length > 1 && variant.declares(nesting[0] as string);
  return isFlattened
    ? problem("flattened-key", [key], { keys: nesting })
    : problem("undeclared-key", [key], { keys: variant.keys });
}

/** `edits[0].old` as a path. */
function stepsOf(key: string): Path {
  return (key.match(/[^.[\]]+/g) ?? []).map((step, index) =>
    index > 0 && /^\d+$/.test(step) ? Number(step) : step,
  );
}

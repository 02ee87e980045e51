import { type JsonObject, sameJson } from "../json.js";
import type { Rules } from "../parse/rules.js";
import type { Variant } from "../schema/shape.js";
import { Fit, fittedValue } from "./fit.js";

export interface CoercionRules extends Rules {
  refusesUnknownKeys: boolean;
}

/** An object with its keys in place. `origins` gives, for each key, the one that held its value. */
export interface Arrangement {
  fit: Fit;
  origins: Map<string, string>;
}

const WRAPPERS = ["arguments", "args", "input", "parameters", "params", "properties"];
const foldedKeys = new WeakMap<Variant, Map<string, string | undefined>>();

function fold(key: string): string {
  return key.toLowerCase().replace(/[_-]/g, "");
}

/** The one declared key that equals `key` but for case, `_` and `-`. */
function keyByCase(key: string, variant: Variant): string | undefined {
  let folded = foldedKeys.get(variant);
  if (!folded) {
    folded = new Map();
    for (const declared of variant.keys)
      folded.set(fold(declared), folded.has(fold(declared)) ? undefined : declared);
    foldedKeys.set(variant, folded);
  }
  return folded.get(fold(key));
}

/** The key that a model may have put around all its arguments. */
export function wrapperKey(object: JsonObject, variants: readonly Variant[]): string | undefined {
  const [key = "", ...others] = Object.keys(object);
  const isWrapper = others.length === 0 && WRAPPERS.includes(key);
  return isWrapper && variants.every((variant) => !variant.hasFreeKeys && !variant.declares(key))
    ? key
    : undefined;
}

/** An undeclared key that holds this says nothing, so ignoring it loses nothing. */
function saysNothing(value: unknown): boolean {
  return value === null || value === "";
}

function isEmpty(value: unknown): boolean {
  return saysNothing(value) || (Array.isArray(value) && value.length === 0);
}

/**
 * Moves each undeclared key to the declared one that it stands for, or finds fault with it.
 * `fitAs` fits a key's value as it would be under another key, so that `"a"` and `["a"]` do not conflict.
 */
export function arrangeKeys(
  variant: Variant,
  object: JsonObject,
  aliases: ReadonlyMap<string, string> | undefined,
  { allowed, refusesUnknownKeys }: CoercionRules,
  fitAs: (key: string, target: string) => Fit | undefined,
): Arrangement | undefined {
  const fit = new Fit(object);
  const origins = new Map(Object.keys(object).map((key) => [key, key]));

  function place(key: string, kind: "alias" | "key-case", target: string): "placed" | "left" | "conflict" {
    const value = object[key];
    const rival = origins.get(target);
    const isVacant = rival === undefined || (kind === "alias" && isEmpty(object[rival]));
    const isRedundant = kind === "alias" ? isEmpty(value) : saysNothing(value);
    const isRepeat = !isVacant && !isRedundant;
    const asTarget = isRepeat ? fitAs(key, target) : undefined;
    if (isRepeat && !sameJson(fittedValue(asTarget, value), fittedValue(fitAs(rival, target), object[rival])))
      return "conflict";
    const moves =
      isVacant && (!saysNothing(value) || (rival === undefined && variant.property(target).admits(value)));
    // A key that says nothing is left for the schema, unless its target can use it or the schema would refuse it.
    if (!allowed.has(kind) || (!moves && saysNothing(value) && !variant.isClosed)) return "left";
    origins.delete(key);
    if (moves) origins.set(target, key);
    fit.repair(kind, [target]);
    // A repeat is dropped, but the repairs that showed it to be one did apply.
    if (asTarget?.isClean) fit.include(asTarget, target);
    return "placed";
  }

  for (const key of Object.keys(object)) {
    if (variant.declares(key)) continue;
    const alias = aliases?.get(key);
    const kind = alias !== undefined && variant.declares(alias) ? "alias" : "key-case";
    const target = kind === "alias" ? alias : keyByCase(key, variant);
    const outcome =
      target !== undefined && (allowed.has(kind) || refusesUnknownKeys) ? place(key, kind, target) : "left";
    if (outcome === "conflict") {
      // One conflict settles it, and comparing every further spelling with a large value would be quadratic.
      fit.fault({ path: [key], code: "conflict", target: target as string });
      break;
    }
    if (outcome === "left" && refusesUnknownKeys && !saysNothing(object[key])) {
      fit.fault({ path: [key], code: "undeclared", variant });
    }
  }
  if (fit.isClean && !fit.isChanged) return undefined;
  fit.value = Object.fromEntries(Array.from(origins, ([key, origin]) => [key, object[origin]]));
  return { fit, origins };
}

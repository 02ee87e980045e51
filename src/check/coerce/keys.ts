import { MOST_PROBLEMS, problem } from "../../base/problem.js";
import { type JsonObject, sameJson } from "../../json/value.js";
import { isEmptyKey, isHarmless, respellings, undeclaredKey, unquoted } from "../../schema/keys.js";
import type { Variant } from "../../schema/shape.js";
import type { Policy } from "../policy.js";
import { Fit, fittedValue } from "./fit.js";
import { keepsLoneLetters } from "./values.js";

/** An object with its keys in place. `origins` gives, for each key, the one that held its value. */
export interface Arrangement {
  fit: Fit;
  origins: Map<string, string>;
}

export const WRAPPERS = ["arguments", "args", "input", "parameters", "params", "properties"];

/** The key that a model may have put around all its arguments. */
export function wrapperKey(object: JsonObject, variants: readonly Variant[]): string | undefined {
  const [key = "", ...others] = Object.keys(object);
  const isWrapper = others.length === 0 && WRAPPERS.includes(key);
  return isWrapper && variants.every((variant) => !variant.hasFreeKeys && !variant.declares(key))
    ? key
    : undefined;
}

/** The one declared key that an undeclared one stands for, and the repair that would move it there. */
export function targetOf(
  variant: Variant,
  key: string,
  aliases: ReadonlyMap<string, string> | undefined,
): { kind: "alias" | "key-case"; target: string } | undefined {
  const alias = aliases?.get(key);
  if (alias !== undefined && variant.declares(alias)) return { kind: "alias", target: alias };
  const [target, rival] = respellings(variant, key).filter((declared) => meansTheSame(key, declared));
  return target === undefined || rival !== undefined ? undefined : { kind: "key-case", target };
}

/** `-D` is another option than `-d`, and `-tag` excludes what `tag` selects. */
function meansTheSame(sent: string, declared: string): boolean {
  const isDashed = (key: string): boolean => unquoted(key).startsWith("-");
  return isDashed(sent) === isDashed(declared) && keepsLoneLetters(sent, declared);
}

/** Models fill in the keys that they do not need with these. */
function isEmpty(value: unknown): boolean {
  return value === null || value === "" || (Array.isArray(value) && value.length === 0);
}

/**
 * Moves each undeclared key to the declared one that it stands for, or finds fault with it.
 * `fitAs` fits a key's value as it would be under another key, so that `"a"` and `["a"]` do not conflict.
 */
export function arrangeKeys(
  variant: Variant,
  object: JsonObject,
  keys: readonly string[],
  isTop: boolean,
  { aliases: topAliases, allowed, refusesUnknownKeys, isStrict }: Policy,
  fitAs: (key: string, target: string) => Fit | undefined,
): Arrangement | undefined {
  const aliases = isTop ? topAliases : undefined;
  const fit = new Fit(object);
  /** For each key that changes: the key that now gives it its value, or null if it is gone. */
  const moves = new Map<string, string | null>();

  /** Says what became of an undeclared key that stands for `target`. */
  function place(key: string, kind: "alias" | "key-case", target: string): "placed" | "left" | "conflict" {
    const value = object[key];
    /** The key whose value the target has so far. */
    const rival = moves.get(target) ?? (Object.hasOwn(object, target) ? target : undefined);
    const saysNothing = value === null || (value === "" && kind === "alias");
    const settle = (change: "move" | "drop", repairs?: Fit): "placed" | "left" => {
      // A key that says nothing is left for the schema, unless the schema would refuse it.
      if (!allowed.has(kind) || (change === "drop" && saysNothing && !variant.isClosed)) return "left";
      moves.set(key, null);
      if (change === "move") moves.set(target, key);
      fit.repair(kind, [target]).include(repairs, target);
      return "placed";
    };

    if (rival === undefined) {
      // A null moves like any value. In its place, `null-optional` decides whether it stands for nothing.
      const isUnfitBlank = saysNothing && value === "" && !variant.property(target).admits(value);
      return settle(isUnfitBlank ? "drop" : "move");
    }
    if (saysNothing) return settle("drop");
    if (kind === "alias" && isEmpty(object[rival])) return settle("move");
    if (kind === "alias" && isEmpty(value)) return settle("drop");
    const asTarget = fitAs(key, target);
    if (!sameJson(fittedValue(asTarget, value), fittedValue(fitAs(rival, target), object[rival])))
      return "conflict";
    // A repeat is dropped, but the repairs that showed it to be one did apply.
    return settle("drop", asTarget?.isClean ? asTarget : undefined);
  }

  // A model that opens an object for a null alone means that null. Without `deleted_at: null` a filter takes everything.
  const givesNoKey =
    !isTop &&
    variant.keys.length > 0 &&
    !keys.some((key) => variant.declares(key) || targetOf(variant, key, aliases));
  for (const key of keys) {
    if (variant.declares(key)) continue;
    const { kind, target = "" } = targetOf(variant, key, aliases) ?? {};
    const isIgnorable = isHarmless(variant, object, key, kind === "alias" ? target : undefined);
    if (isStrict && object[key] === null && isIgnorable) {
      // It is an optional key of another branch of the union, which the model had to write.
      moves.set(key, null);
      fit.repair("null-optional", [key]);
      continue;
    }
    if (allowed.has("empty-key") && isEmptyKey(object, key)) {
      moves.set(key, null);
      fit.repair("empty-key", [key]);
      continue;
    }
    const outcome = kind && (allowed.has(kind) || refusesUnknownKeys) ? place(key, kind, target) : "left";
    if (outcome === "conflict") {
      // One conflict settles it, and comparing every further spelling with a large value would be quadratic.
      fit.refuse(problem("conflicting-keys", [key], { keys: [target] }));
      break;
    }
    const mayClearTarget = kind !== undefined && object[key] === null && !Object.hasOwn(object, target);
    if (
      outcome === "left" &&
      refusesUnknownKeys &&
      !variant.hasFreeKeys &&
      (!isIgnorable || mayClearTarget || (givesNoKey && key !== ""))
    ) {
      // Feedback lists no more, so the rest of the object need not be looked at.
      if (fit.refuse(undeclaredKey(variant, key)).gateErrors >= MOST_PROBLEMS)
        return { fit, origins: new Map() };
    }
  }
  if (fit.isClean && !fit.isChanged) return undefined;
  const origins = new Map(keys.map((key) => [key, key]));
  for (const [key, origin] of moves) {
    if (origin === null) origins.delete(key);
    else origins.set(key, origin);
  }
  fit.value = Object.fromEntries(Array.from(origins, ([key, origin]) => [key, object[origin]]));
  return { fit, origins };
}

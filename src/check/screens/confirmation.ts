// A screen is a guess, so a model that was right can answer it. The token stands for the flagged values, and the model
// learns it only from the feedback: it cannot confirm in advance, and the gate needs no memory.
import { digest } from "../../base/digest.js";
import type { Problem } from "../../base/problem.js";
import type { Reading } from "../../json/reader.js";
import { isContainer, type JsonObject } from "../../json/value.js";
import type { Policy } from "../policy.js";

export const CONFIRM_KEY = "_confirm";

/** The token that would confirm all that the screens found in a value, if it can be confirmed. */
export function tokenFor(
  flagged: readonly Problem[],
  value: JsonObject,
  toolName: string,
  { takesConfirmation, isStrict }: Policy,
): string | undefined {
  const isFinal = ({ code, swallowed, hasMore }: Problem): boolean =>
    code === "custom-screen" || swallowed !== undefined || hasMore === true;
  if (!takesConfirmation || isStrict || flagged.length === 0 || flagged.some(isFinal)) return undefined;
  const digests = flagged.map(({ path }) => {
    const text = path.reduce<unknown>((inner, key) => (inner as JsonObject)[key], value);
    return digest(JSON.stringify(path)) + digest(text as string);
  });
  // It starts with a letter, or a model or a server might make a number of it.
  return `k${digest(toolName + digests.sort().join()).slice(-6)}`;
}

/** The same reading without the key. */
export function withoutConfirmation(reading: Reading<JsonObject>): Reading<JsonObject> {
  const { [CONFIRM_KEY]: _, ...value } = reading.value;
  if (!reading.numerals) return { ...reading, value };
  const numerals = new Map(reading.numerals);
  const own = new Map(numerals.get(reading.value));
  own.delete(CONFIRM_KEY);
  numerals.delete(reading.value);
  return { ...reading, value, numerals: numerals.set(value, own) };
}

/** Deletes each `_confirm` that holds this token, at any depth, and says whether there was one. */
export function removeNestedToken(value: unknown, token: string): boolean {
  if (!isContainer(value)) return false;
  const isHere = !Array.isArray(value) && value[CONFIRM_KEY] === token && delete value[CONFIRM_KEY];
  return Object.values(value).reduce<boolean>(
    (found, member) => removeNestedToken(member, token) || found,
    isHere,
  );
}

/** Whether the key may be an argument of the tool's own. */
export function takesKeyAsData({ schema }: Policy): boolean {
  const variants = schema?.structure.shape.variants ?? [];
  return variants.some((variant) => variant.hasFreeKeys || variant.declares(CONFIRM_KEY));
}

import type { Problem } from "../base/problem.js";

export const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

function significantDigits(numeral: string): string {
  const mantissa = numeral.replace(/[eE].*/, "").replace(".", "");
  return /[1-9](?:\d*[1-9])?/.exec(mantissa)?.[0] ?? "";
}

export function keepsDigits(numeral: string, value: number): boolean {
  return Number.isFinite(value) && significantDigits(numeral) === significantDigits(String(value));
}

/** Whether a numeral overflows, underflows or is a whole number that loses digits. */
export function isImprecise(numeral: string, value: number): boolean {
  return (value === 0 || Math.abs(value) >= 2 ** 53) && !keepsDigits(numeral, value);
}

/** A number that does not print as it was written, such as `3.10`, or a long id. */
export interface Numeral {
  readonly text: string;
  /** Set if its value is not what was written. */
  readonly imprecise: Problem | undefined;
}

/** Such numbers, by their container and key. */
export type Numerals = Map<object, Map<string | number, Numeral>>;

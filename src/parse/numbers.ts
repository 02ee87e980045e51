export const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

function significantDigits(numeral: string): string {
  const mantissa = numeral.replace(/[eE].*/, "").replace(".", "");
  return /[1-9](?:\d*[1-9])?/.exec(mantissa)?.[0] ?? "";
}

export function keepsDigits(numeral: string, value: number): boolean {
  return Number.isFinite(value) && significantDigits(numeral) === significantDigits(String(value));
}

/**
 * The value of a JSON numeral, or NaN if it overflows, underflows or is a whole number that loses digits.
 * No JSON text gives NaN, so it can mark the place until coercion has had its chance to keep the digits as text.
 */
export function numberOf(numeral: string): number {
  const value = Number(numeral);
  const isAtRisk = value === 0 || Math.abs(value) >= 2 ** 53;
  return isAtRisk && !keepsDigits(numeral, value) ? Number.NaN : value;
}

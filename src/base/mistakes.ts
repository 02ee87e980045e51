// The errors for a programmer's mistake, as against a model's.

export function badOption(name: string, expected: string): never {
  throw new TypeError(`toolgate: the option "${name}" must be ${expected}.`);
}

/** A misspelt option would be ignored, and `aprove` would let every call run. */
export function requireKnownOptions(options: object, known: readonly string[]): void {
  for (const name of Object.keys(options))
    if (!known.includes(name)) badOption(name, `one of ${known.join(", ")}`);
}

/** Whether an option's value can be a limit. */
export function isBound(value: unknown): boolean {
  return value === Infinity || (Number.isInteger(value) && (value as number) > 0);
}

/** Throws if a user's function gave a promise, which the gate cannot wait for. */
export function requireSync(result: unknown, what: string): void {
  if (typeof (result as PromiseLike<unknown> | undefined)?.then !== "function") return;
  // The mistake is reported once, and not again as an unhandled rejection.
  Promise.resolve(result).catch(() => {});
  throw new TypeError(`toolgate: ${what} must not be async.`);
}

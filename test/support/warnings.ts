import { onTestFinished, vi } from "vitest";

/** The gate's warnings, for the length of a test. */
export function spyOnWarnings() {
  const warnings = [];
  const spy = vi
    .spyOn(console, "warn")
    .mockImplementation((message) => void (/^toolgate/.test(message) && warnings.push(message)));
  onTestFinished(() => spy.mockRestore());
  return warnings;
}

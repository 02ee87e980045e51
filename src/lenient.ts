import type { RepairKind } from "./base/types.js";
import { splitPayload } from "./check/lenient/parts.js";
import { propose } from "./check/lenient/proposal.js";
import type { Fallback } from "./check/policy.js";
import { readArguments, withoutPositions, withRepair } from "./json/arguments.js";

// Spellings that jsonrepair mends without changing a value. A guess covers them, whatever `repairs` allows.
const SPELLINGS: readonly RepairKind[] = ["control-character", "python-literal", "bare-key"];

/**
 * A fallback for those who prefer a checked guess to a retry. It mends missing commas and colons, comments,
 * curly quotes and extra closers, and reports `guessed`. It never changes a key or a value, and never closes
 * cut text.
 *
 * @example
 * const gate = createGate(tools, { fallback: lenient });
 */
export const lenient: Fallback = {
  "~guess"(text, { allowed, limits }) {
    const parts = splitPayload(text);
    const proposal = parts && propose(parts);
    if (proposal === undefined) return undefined;
    const rules = { allowed: new Set([...allowed, ...SPELLINGS]), limits };
    const reading = withoutPositions(readArguments(proposal, rules));
    if (!reading.ok) return undefined;
    const repairs = reading.repairs.filter(({ kind }) => allowed.has(kind));
    return withRepair([], "guessed", { ...reading, repairs });
  },
};

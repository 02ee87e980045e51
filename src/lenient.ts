import { propose } from "./lenient/proposal.js";
import { tokenize } from "./lenient/tokens.js";
import { after, readArguments } from "./parse/arguments.js";
import type { Fallback } from "./pipeline.js";
import type { RepairKind } from "./verdict.js";

const LONGEST = 16_384;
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
    const tokens = text.length <= LONGEST ? tokenize(text) : undefined;
    const proposal = tokens && propose(tokens);
    if (proposal === undefined) return undefined;
    const reading = readArguments(proposal, { allowed: new Set([...allowed, ...SPELLINGS]), limits });
    if (!reading.ok) return undefined;
    return after([], "guessed", {
      ...reading,
      repairs: reading.repairs.filter(({ kind }) => allowed.has(kind)),
      // A position in the proposal would point at the wrong place in the text that was sent.
      imprecise: reading.imprecise && { ...reading.imprecise, position: undefined },
    });
  },
};

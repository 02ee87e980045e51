// A server that parses a cut call may drop its open value, or the whole call. Only the token counts then show its size.

import type { Turn } from "../base/types.js";
import type { TurnSize } from "../check/context.js";
import { argumentLength } from "../json/arguments.js";
import { DEFAULT_LIMITS } from "../json/rules.js";

/** Most text has more, so an estimate by this is on the safe side. */
const CHARACTERS_PER_TOKEN = 2;
/** The markup around calls takes tokens too, which no turn shows. */
const MARKUP_LENGTH = 100;

export function sizeOf(turn: Turn): TurnSize {
  const { text = "", reasoning = "", reasoningTokens = 0, outputTokens = 0 } = turn;
  const calls = turn.calls.reduce((sum, call) => sum + argumentLength(call.arguments, DEFAULT_LIMITS), 0);
  const words = text.length + (reasoningTokens ? 0 : reasoning.length);
  const counted = turn.isCountSummed ? 0 : (outputTokens - reasoningTokens) * CHARACTERS_PER_TOKEN;
  const surplus = counted - calls - words;
  // Digits and Chinese take a token for each character, so a surplus must be well beyond what that explains.
  const hasSurplus = surplus > 2 * calls + words / 2 + MARKUP_LENGTH;
  const showsAllWords = turn.text !== undefined && (reasoningTokens > 0 || !turn.hasHiddenReasoning);
  return {
    room: calls + words + (hasSurplus ? surplus : 0) + reasoningTokens * CHARACTERS_PER_TOKEN,
    unseen: hasSurplus && showsAllWords ? surplus : 0,
  };
}

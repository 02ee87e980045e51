import type { Problem } from "../json/problem.js";

/** What is known of a cut call, beside its problem. */
export interface Cut {
  /** Characters of the call that arrived, or that the server seems to have dropped. */
  readonly length: number;
  /** Whole calls came before it in its turn. */
  readonly followsCalls: boolean;
}

/** A call this short was not cut for its own size. */
const SHORTEST_BLAMED = 200;

export const IN_PARTS =
  "Each call must be whole by itself: put the rest in further calls that add to the first, since a second write would replace it.";
const CLOSE_ALL = "that each quote and bracket is closed, and a final backslash doubled";

/** "Send less" is not enough: the model does not know by how much. */
export function cutAdvice({ code, isInString }: Problem, { length, followsCalls }: Cut): string {
  // Where the provider reports no cut, the model may only have forgotten to close its text.
  const isUnreported = code === "cut-text";
  const fewer = followsCalls && !isInString ? "Send fewer calls at once. " : "";
  if (length >= SHORTEST_BLAMED && !isInString) {
    const closing = isUnreported ? ` If you did finish it, check ${CLOSE_ALL}.` : "";
    return `Nothing was done. ${fewer}Send at most ${roundedDown(length / 2)} characters in one call. ${IN_PARTS}${closing}`;
  }
  if (isUnreported) return `Nothing was done. ${fewer}Check ${CLOSE_ALL}, and send the call again.`;
  const before = code === "cut-turn" && !fewer ? ", and keep your reasoning and text before it short" : "";
  return `Nothing was done. ${fewer}Send the call again${before}.`;
}

/** To two significant digits. */
function roundedDown(count: number): number {
  const step = 10 ** Math.floor(Math.log10(count) - 1);
  return Math.floor(count / step) * step;
}

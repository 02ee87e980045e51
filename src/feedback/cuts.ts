import type { Problem } from "../base/problem.js";

/** What is known of a cut call, beside its problem. */
export interface Cut {
  /** Characters of the call that arrived, or that the server seems to have dropped. */
  readonly length: number;
  /** Characters that its whole turn had room for. */
  readonly room: number;
  /** Whole calls came before it in its turn. */
  readonly followsCalls: boolean;
}

/** A call this short was not cut for its own size. */
const SHORTEST_BLAMED = 200;

export const IN_PARTS =
  "Send parts only if the tool can append, as further calls that add to the first: a second write would replace it.";
const CLOSE_ALL = "that each quote and bracket is closed, and a final backslash doubled";

/** "Send less" is not enough: the model does not know by how much. */
export function cutAdvice({ code, isInString }: Problem, { length, room, followsCalls }: Cut): string {
  // Where the provider reports no cut, the model may only have forgotten to close its text.
  const isUnreported = code === "cut-text";
  const fewer = followsCalls && !isInString ? "Send fewer calls at once. " : "";
  const isCrowdedOut = code === "cut-turn" && !fewer && (length < SHORTEST_BLAMED || length < room / 2);
  if (length >= SHORTEST_BLAMED && !isInString) {
    const closing = isUnreported ? ` If you did finish it, check ${CLOSE_ALL}.` : "";
    const shorter = isCrowdedOut ? "Keep your reasoning and text short. " : "";
    return `Nothing was done. ${fewer}${shorter}${sizeAdvice(room)}${closing}`;
  }
  if (isUnreported) return `Nothing was done. ${fewer}Check ${CLOSE_ALL}, and send the call again.`;
  const before = isCrowdedOut ? ", and keep your reasoning and text before it short" : "";
  return `Nothing was done. ${fewer}Send the call again${before}.`;
}

/** How much to send at once, after a cut in a turn that had room for this many characters. */
export function sizeAdvice(room: number): string {
  return `Make it shorter: at most ${roundedDown(room / 2)} characters in one call. ${IN_PARTS}`;
}

/** To two significant digits. */
function roundedDown(count: number): number {
  const step = 10 ** Math.max(0, Math.floor(Math.log10(count) - 1));
  return Math.floor(count / step) * step;
}

/** Less than half a million characters is never worth merging. */
const SHORTEST_STEP = 2 ** 19;

/**
 * `text + piece`, for text that grows by many small pieces. Engines only link the two, which is fast, but millions of
 * links would fill the heap. So each time that it has grown by a few per cent they are merged, which slicing does.
 */
export function grown(text: string, piece: string): string {
  const whole = text + piece;
  if (whole.length < SHORTEST_STEP || text === "") return whole;
  const step = Math.max(SHORTEST_STEP, largestPowerOfTwoIn(text.length / 32));
  const crossesStep = Math.floor(whole.length / step) > Math.floor(text.length / step);
  return crossesStep ? whole.slice(0, 1) + whole.slice(1) : whole;
}

function largestPowerOfTwoIn(count: number): number {
  return 2 ** Math.floor(Math.log2(count));
}

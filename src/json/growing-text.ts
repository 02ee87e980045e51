/** Less than half a million characters is never worth merging. */
const SHORTEST_STEP_BITS = 19;

/**
 * `text + piece`, for text that grows by many small pieces. Engines only link the two, which is fast, but millions of
 * links would fill the heap. So each time that it has grown by a few per cent they are merged, which slicing does.
 */
export function grown(text: string, piece: string): string {
  const whole = text + piece;
  const changed = text.length ^ whole.length;
  const isStep = changed >>> SHORTEST_STEP_BITS !== 0 && changed > text.length / 32 && text !== "";
  return isStep ? whole.slice(0, 1) + whole.slice(1) : whole;
}

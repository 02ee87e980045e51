/** Shorter text is never worth merging. */
const SHORTEST_STEP_BITS = 18;

/**
 * `text + piece`, for text that grows by many small pieces. Engines only link the two, which is fast, but millions of
 * links would fill the heap. So each time that it has grown by a few per cent they are merged, which slicing does.
 */
export function grown(text: string, piece: string): string {
  const whole = text + piece;
  const stepBits = Math.max(SHORTEST_STEP_BITS, 27 - Math.clz32(text.length));
  return (text.length ^ whole.length) >>> stepBits === 0 ? whole : whole.slice(0, 1) + whole.slice(1);
}

// Whether JSON text would fit in the heap. A process that runs out of it cannot catch that.
import { getHeapStatistics } from "node:v8";

/** Text, and what that is parsed into, must fit the heap together. No string can be much longer than the second. */
export const LARGEST_SIZE = Math.min(getHeapStatistics().heap_size_limit / 8, 500e6);

/** Each of these may start a value, a key or a line, also in JSON that stands inside a string. */
const STARTS_A_PART = /[{[,:\n]/g;
const SIZE_OF_A_PART = 16;
const SIZE_OF_AN_OBJECT = 64;

/** How much room text needs once it is read, as a number of plain characters. `{}` takes far more than its two. */
export function sizeOf(text: string): number {
  let size = text.length;
  while (STARTS_A_PART.test(text))
    size += text[STARTS_A_PART.lastIndex - 1] === "{" ? SIZE_OF_AN_OBJECT : SIZE_OF_A_PART;
  return size;
}

/** A compiled schema takes several times the room of the data that it is made from. */
export const LARGEST_SIZE_OF_SCHEMAS = LARGEST_SIZE / 8;

// Reads JSON as logs hold it.
import { getHeapStatistics } from "node:v8";
import * as kit from "../../kit.js";

/** An escape, a quote, or a number that Python's `json` writes although JSON has no such thing. */
const MARK = /\\.|"|NaN|Infinity/g;

/** The object that a log's text spells. NaN is read as infinity, which a check refuses just the same. */
export function objectIn(text: string): kit.Fields | undefined {
  return (
    kit.strictObject(text) ??
    (/NaN|Infinity/.test(text) ? kit.strictObject(withJsonNumbers(text)) : undefined)
  );
}

function withJsonNumbers(text: string): string {
  let [written, from, isInString] = ["", 0, false];
  for (const { 0: mark, index } of text.matchAll(MARK)) {
    if (mark === '"') isInString = !isInString;
    else if (!isInString && !mark.startsWith("\\")) {
      written += `${text.slice(from, index)}1e999`;
      from = index + mark.length;
    }
  }
  return written + text.slice(from);
}

/** A record's text, and what that is parsed into, must fit the heap together. No string can be much longer than the second. */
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

// Reads JSON as logs hold it.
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

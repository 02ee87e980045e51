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
  let isInString = false;
  return text.replace(MARK, (mark) => {
    if (mark === '"') isInString = !isInString;
    return isInString || (mark !== "NaN" && mark !== "Infinity") ? mark : "1e999";
  });
}

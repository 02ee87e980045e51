import { jsonrepair } from "jsonrepair";
import { type Part, splitPayload } from "./parts.js";

// A string that ends or starts like this may be a piece of a longer one: `"x.split(" ")"`.
const ENDS_ABRUPTLY = /(?:^.|[\s([{<=,:+]).$/s;
const STARTS_ABRUPTLY = /^.(?:.$|[\s)\]}>,;:+]|\.(?![\w./]))/s;
const NAME = /^.[\p{L}\d_$][\p{L}\d_$.-]*.$/u;

/**
 * Lets jsonrepair punctuate the parts, and gives the resulting text if that is all it did. jsonrepair sees a
 * numbered stand-in for each key and value, so it cannot change one.
 */
export function propose(parts: readonly Part[]): string | undefined {
  if (parts[0]?.text !== "{") return undefined;
  const masked = parts.map(({ kind, text }, index) => (kind === "mark" ? text : `"${index}"`));
  const proposed = repaired(masked.join(" "));
  if (!proposed) return undefined;

  const pieces: string[] = [];
  const lastValue = parts.findLastIndex(({ text }) => !isCloser(text));
  let at = 0;
  for (const [index, text] of proposed.entries()) {
    if (text !== masked[at] && (text === "," || text === ":")) {
      const isKey = text === "," && proposed[index + 2] === ":";
      if (!canInsert(text, parts[at - 1], parts[at], isKey)) return undefined;
      pieces.push(text);
      continue;
    }
    if (masked[at] === "," && isCloser(text) && isCloser(masked[at + 1])) at++;
    // An extra closer is dropped only after the last value, where it cannot move one to another level.
    while (at > lastValue && at < masked.length && masked[at] !== text) at++;
    if (masked[at] !== text) return undefined;
    pieces.push((parts[at++] as Part).text);
  }
  return at > lastValue ? pieces.join("") : undefined;
}

function repaired(text: string): string[] | undefined {
  try {
    return splitPayload(jsonrepair(text))?.map((part) => part.text);
  } catch {
    // It throws at text that it cannot mend, and overflows the stack on deep nesting.
    return undefined;
  }
}

function isCloser(text: string | undefined): boolean {
  return text === "}" || text === "]";
}

/** Whether a mark is missing between two parts, and they are not the pieces of a string with unescaped quotes. */
function canInsert(mark: string, left: Part | undefined, right: Part | undefined, isKey: boolean): boolean {
  if (!left || !right) return false;
  if (mark === ":") return isName(left) && (right.kind === "mark" || !right.touches);
  if (isKey && isName(right)) return true;
  if (right.touches && (left.kind !== "mark" || right.kind !== "mark")) return false;
  return (
    !(left.kind === "string" && ENDS_ABRUPTLY.test(left.text)) &&
    !(right.kind === "string" && STARTS_ABRUPTLY.test(right.text))
  );
}

function isName({ kind, text }: Part): boolean {
  return kind === "string" && NAME.test(text);
}

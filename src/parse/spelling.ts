import { isContainer, type JsonObject } from "../json.js";
import { type Reading, readText } from "./reader.js";
import type { Rules } from "./rules.js";

/** For each object and array of a reading, a twin whose numbers are the characters that were written. */
export type Spellings = Map<object, JsonObject>;

/** Reads the text a second time. Few calls need a number's spelling, so the first reading does not keep it. */
export function spellingsOf(text: string, value: Reading["value"], rules: Rules): Spellings {
  const spellings: Spellings = new Map();
  const pair = (original: unknown, twin: unknown): void => {
    if (!isContainer(original)) return;
    spellings.set(original, twin as JsonObject);
    for (const [key, member] of Object.entries(original)) pair(member, (twin as JsonObject)[key]);
  };
  const second = readText(text, rules, true);
  if (second.ok) pair(value, second.value);
  return spellings;
}

// Parsing JSON and writing it again rounds long numbers, moves keys such as "1", and loses the spacing.
import * as kit from "../../kit.js";

/**
 * JSON text for `after`, in which all that has not changed stands as it does in `text`.
 *
 * @param before What `text` parses to.
 */
export function editedJson(text: string, before: unknown, after: unknown): string {
  if (before === after) return text;
  const start = text.length - text.trimStart().length;
  const end = text.trimEnd().length;
  const inside = (): string[] => splitAtCommas(text.slice(start + 1, end - 1));
  let value: string;
  if (kit.isFields(before) && kit.isFields(after)) value = `{${editedMembers(inside(), before, after)}}`;
  else if (Array.isArray(before) && Array.isArray(after)) value = `[${editedItems(inside(), before, after)}]`;
  else value = JSON.stringify(after);
  return text.slice(0, start) + value + text.slice(end);
}

function editedMembers(members: readonly string[], before: kit.Fields, after: kit.Fields): string {
  // Of a key that is given twice the last value counts, as in `JSON.parse`.
  const edited = new Map<string, string>();
  const byKey = new Map(members.map((member) => [JSON.parse(keyOf(member)) as string, member]));
  for (const [key, member] of byKey) {
    if (!Object.hasOwn(after, key) || after[key] === undefined) continue;
    const valueStart = member.indexOf(":", keyOf(member).length) + 1;
    edited.set(
      key,
      member.slice(0, valueStart) + editedJson(member.slice(valueStart), before[key], after[key]),
    );
  }
  for (const [key, value] of Object.entries(after))
    if (!byKey.has(key) && value !== undefined)
      edited.set(key, `${JSON.stringify(key)}:${JSON.stringify(value)}`);
  return [...edited.values()].join(",");
}

/** An item that is not one of the old ones is taken for a changed copy of the next old one, if that is gone. */
function editedItems(
  items: readonly string[],
  before: readonly unknown[],
  after: readonly unknown[],
): string {
  const places = new Map(before.map((item, place) => [item, place]));
  const kept = new Set(after);
  let next = 0;
  const edited = after.map((item) => {
    const isNextGone = next < before.length && !kept.has(before[next]);
    const place = item === before[next] ? next : (places.get(item) ?? (isNextGone ? next : undefined));
    if (place === undefined) return JSON.stringify(item);
    next = place + 1;
    return editedJson(items[place] as string, before[place], item);
  });
  return edited.join(",");
}

/** The members of an object or the items of a list, each with the white space around it. */
function splitAtCommas(inside: string): string[] {
  const pieces: string[] = [];
  let [start, depth] = [0, 0];
  for (let at = 0; at < inside.length; at++) {
    const mark = inside[at];
    if (mark === '"') at = closingQuote(inside, at);
    else if (mark === "{" || mark === "[") depth++;
    else if (mark === "}" || mark === "]") depth--;
    else if (mark === "," && depth === 0) {
      pieces.push(inside.slice(start, at));
      start = at + 1;
    }
  }
  return inside.trim() === "" ? [] : [...pieces, inside.slice(start)];
}

/** A member's text up to the end of its key. */
function keyOf(member: string): string {
  return member.slice(0, closingQuote(member, member.indexOf('"')) + 1);
}

function closingQuote(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); ; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
}

import { list, quote } from "./quoting.js";

const LONGEST_COMPARED = 64;
const PREFIX_ENDS = ["__", ".", "/", ":"];

export const SEE_NAMES_ABOVE = "The result of the first such call lists the tools.";

export function unknownToolAdvice(name: string, names: readonly string[], isListedAbove: boolean): string {
  if (names.length === 0) return "No tools are available. Answer without one.";
  const ranked = byNearness(name, names).map(quote);
  return isListedAbove
    ? `The nearest name is ${ranked[0]}. ${SEE_NAMES_ABOVE}`
    : `If no tool here does what you need, say so. Otherwise use one of these exact names (nearest first): ${list(ranked)}.`;
}

export function toolChoiceAdvice(chosen: readonly string[]): string {
  return chosen.length === 0 ? "Answer without a tool." : `Call only ${list(chosen.map(quote))}.`;
}

/** Tool names, the nearest to a wrong one first. They are only ever suggested: `read_file` is near `write_file`. */
function byNearness(name: string, names: readonly string[]): string[] {
  const wrong = name.slice(0, LONGEST_COMPARED).toLowerCase();
  const ending = name.slice(-LONGEST_COMPARED).toLowerCase();
  return names
    .map((candidate) => {
      const lower = candidate.toLowerCase();
      // The name lacks only its server's prefix, as `read` does of `files__read`.
      if (PREFIX_ENDS.some((end) => lower.endsWith(end + wrong)))
        return { candidate, distance: -2 * LONGEST_COMPARED };
      // Markup or arguments are often glued to a name that is right. The longest such name comes first.
      if (wrong.startsWith(lower) || ending.endsWith(lower)) return { candidate, distance: -lower.length };
      const isPart = wrong.length > 2 && (lower.includes(wrong) || wrong.includes(lower));
      return { candidate, distance: editDistance(wrong, lower) / (isPart ? LONGEST_COMPARED : 1) };
    })
    .sort((left, right) => left.distance - right.distance)
    .map(({ candidate }) => candidate);
}

/** Whether one key looks like a slip for another, as `content` for `contents`, or `file_path` for `path`. */
export function isNear(wrong: string, right: string): boolean {
  const [sent, own] = [wrong, right].map((key) => key.slice(0, LONGEST_COMPARED).toLowerCase()) as [
    string,
    string,
  ];
  const shortest = Math.min(sent.length, own.length);
  return (
    (shortest > 2 && (sent.includes(own) || own.includes(sent))) || editDistance(sent, own) <= shortest / 3
  );
}

function editDistance(left: string, right: string): number {
  const row = Array.from({ length: right.length + 1 }, (_, index) => index);
  for (let i = 0; i < left.length; i++) {
    let diagonal = i;
    row[0] = i + 1;
    for (let j = 0; j < right.length; j++) {
      const above = row[j + 1] as number;
      row[j + 1] = Math.min(above + 1, (row[j] as number) + 1, diagonal + (left[i] === right[j] ? 0 : 1));
      diagonal = above;
    }
  }
  return row[right.length] as number;
}

const LONGEST_COMPARED = 64;

/** Tool names, the nearest to a wrong one first. They are only ever suggested: `read_file` is near `write_file`. */
export function byNearness(name: string, names: readonly string[]): string[] {
  const wrong = name.slice(0, LONGEST_COMPARED).toLowerCase();
  return names
    .map((candidate) => {
      const lower = candidate.toLowerCase();
      const isPart = wrong.length > 2 && (lower.includes(wrong) || wrong.includes(lower));
      return { candidate, distance: editDistance(wrong, lower) / (isPart ? LONGEST_COMPARED : 1) };
    })
    .sort((left, right) => left.distance - right.distance)
    .map(({ candidate }) => candidate);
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

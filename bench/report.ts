let misses = 0;

/** Prints a Markdown table, whose columns are the keys of the rows. */
export function printTable(title, rows) {
  const lines = [Object.keys(rows[0]), Object.keys(rows[0]).map(() => "---"), ...rows.map(Object.values)];
  console.log(`\n## ${title}\n\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}

/** A figure, marked if it is wrong or beyond its bound. A miss also fails the run. */
export function judged(figure, holds) {
  if (!holds) misses++;
  return holds ? String(figure) : `${figure} (missed)`;
}

export function conclude() {
  console.log(misses === 0 ? "\nEvery bound holds." : `\nBounds missed: ${misses}.`);
  process.exitCode = misses === 0 ? 0 : 1;
}

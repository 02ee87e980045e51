import { counted, fitted, type Paint, printable } from "../terminal.js";
import type { Counts, Finding, Row, Tally } from "./tally.js";

// These keep the report to one screen.
const MOST_SUCCEEDED = 5;
const MOST_OTHERS = 3;
const MOST_ROWS = 8;

/** The refused calls that succeeded come first: they are the cost of enforcing, or damage that went unseen. */
function grouped({ findings }: Tally): [succeeded: Finding[], others: Finding[], lost: Finding[]] {
  const isRefused = ({ fault }: Finding): boolean => fault.tool !== undefined;
  return [
    findings.filter((one) => isRefused(one) && one.place.outcome === "succeeded"),
    findings.filter((one) => isRefused(one) && one.place.outcome !== "succeeded"),
    findings.filter((one) => !isRefused(one)),
  ];
}

/** The lines of the report for people. With `showsAll`, it lists every finding, and is as long as that takes. */
export function* textReport(tally: Tally, paint: Paint, showsAll: boolean): Generator<string> {
  const [succeeded, others, lost] = grouped(tally);
  function* section(title: string, findings: Finding[], most: number): Generator<string> {
    if (findings.length === 0) return;
    const shown = showsAll ? findings : findings.slice(0, most);
    const part = shown.length < findings.length ? ` (the first ${most}: --json lists all)` : "";
    yield `${title}: ${findings.length.toLocaleString("en")}${part}`;
    for (const { fault, place, text } of shown) {
      const { file, tool, code } = fault;
      yield `  ${printable(file)}:${place.line}  ${tool ? `${fitted(tool, 40)}  ` : ""}${code}`;
      if (text) yield `    ${printable(text)}`;
    }
    yield* advice(findings);
    yield "";
  }
  yield* section(paint("red", "Refused, but succeeded in the log"), succeeded, MOST_SUCCEEDED);
  yield* section(paint("yellow", "Refused, and failed or of unknown outcome"), others, MOST_OTHERS);
  yield* section(paint("yellow", "Lost calls"), lost, MOST_OTHERS);
  if (tally.rows.size > 0) yield* [...table(tally, paint), ""];
  yield `Read ${counted(tally.turns, "model turn")} in ${counted(tally.files, "file")}.`;
  yield* caveats(tally);
}

/** The options that would let at least a tenth of some refused calls through, the best two. */
function advice(findings: readonly Finding[]): string[] {
  const counts = new Map<string, number>();
  for (const { fault, place } of findings) {
    // Turning the screens off lets all damage run, so only a call that went well speaks for it.
    for (const option of fault.options)
      if (place.outcome === "succeeded" || !option.startsWith("screens"))
        counts.set(option, (counts.get(option) ?? 0) + 1);
  }
  return [...counts]
    .filter(([, count]) => count >= findings.length / 10)
    .sort(([, left], [, right]) => right - left)
    .slice(0, 2)
    .map(([option, count]) => `  ${option} would let ${count.toLocaleString("en")} of these run.`);
}

function table({ rows, total }: Tally, paint: Paint): string[] {
  const trouble = ({ refused, lostCalls }: Counts): number => refused + lostCalls;
  const sorted = [...rows.values()].sort(
    (left, right) =>
      trouble(right) - trouble(left) || right.repaired - left.repaired || right.calls - left.calls,
  );
  const numbers = ({ calls, run, repaired, refused, lostCalls }: Counts): string[] =>
    [calls, run, repaired, refused, lostCalls].map(String);
  const cellsOf = (row: Row): string[] => [
    fitted(row.model ?? "(no model)", 24),
    fitted(row.tool ?? "(no call)", 20),
    ...numbers(row),
  ];
  const rest = sorted.length - MOST_ROWS;
  const cells = [
    ["Model", "Tool", "Calls", "Run", "Repaired", "Refused", "Lost"],
    ...sorted.slice(0, MOST_ROWS).map(cellsOf),
    ["All", rest > 0 ? `(${rest} not shown)` : "", ...numbers(total)],
  ];
  const widths = (cells[0] as string[]).map((_, column) =>
    Math.max(...cells.map((row) => row[column]?.length ?? 0)),
  );
  return cells.map((row, index) => {
    const line = row
      .map((cell, column) => cell[column < 2 ? "padEnd" : "padStart"](widths[column] ?? 0))
      .join("  ");
    return index === 0 ? paint("bold", line) : line;
  });
}

/** All that was not checked, so that a quiet report cannot pass for an all-clear. */
export function caveats({
  unreadLines,
  firstUnread,
  unreadFiles,
  skipped,
  callsWithoutSchema,
  otherCalls,
  notes,
}: Tally): string[] {
  return [
    unreadLines > 0 && `Could not read ${counted(unreadLines, "line")}, the first at ${firstUnread}.`,
    ...[...skipped].slice(0, MOST_OTHERS).map(([path, why]) => `Could not read ${path}: ${why}.`),
    skipped.size > MOST_OTHERS &&
      `Could not read ${counted(skipped.size - MOST_OTHERS, "more file")}: --json lists all.`,
    unreadFiles.length > 0 &&
      `Found no model turn in ${counted(unreadFiles.length, "file")}, such as ${unreadFiles[0]}.`,
    callsWithoutSchema > 0 &&
      `Without schemas, names, keys and types went unchecked in ${counted(callsWithoutSchema, "call")}. To check them, save a request that your agent sent, or the result of an MCP server's tools/list, as a JSON file, and give it as --tools.`,
    otherCalls > 0 && `The gate does not check ${counted(otherCalls, "call")} to providers' built-in tools.`,
    ...notes,
  ].flatMap((line) => (line ? [printable(line)] : []));
}

/** The lines of the report for programs. There may be millions of findings, so it is never one string. */
export function* jsonReport(tally: Tally): Generator<string> {
  const { files, turns, total, unreadLines } = tally;
  const unreadFiles = [...tally.skipped.keys(), ...tally.unreadFiles];
  yield `${printable(JSON.stringify({ files, turns, ...total, unreadLines, unreadFiles })).slice(0, -1)},"findings":[`;
  let left = tally.findings.length;
  for (const group of grouped(tally)) {
    for (const { fault, place, text } of group) {
      const { file, model, tool, code } = fault;
      const finding = { file, line: place.line, model, tool, code, outcome: place.outcome, text };
      yield printable(JSON.stringify(finding)) + (--left > 0 ? "," : "");
    }
  }
  yield "]}";
}

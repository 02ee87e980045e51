import type { Round } from "toolgate";

/** The rows of a model's report, in order. A row may have a detail after it, such as a code. */
const ROWS = [
  "calls",
  "would run as sent",
  "would run repaired",
  "repaired",
  "would be skipped",
  "would be refused",
  "refused",
  "replies",
  "lost call",
] as const;

/** Counts verdicts by model. It keeps no argument text. */
export class Tally {
  private readonly byModel = new Map<string, Map<string, number>>();
  private readonly total = new Map<string, number>();

  add(model: string, round: Round): void {
    const own = this.byModel.get(model) ?? new Map<string, number>();
    this.byModel.set(model, own);
    const count = (row: (typeof ROWS)[number], detail?: string): void => {
      const label = detail ? `${row}: ${detail}` : row;
      for (const counts of [own, this.total]) counts.set(label, (counts.get(label) ?? 0) + 1);
    };

    if (round.calls.length === 0) count("replies");
    if (round.action === "retry" && round.code) count("lost call", round.code);
    for (const verdict of round.calls) {
      count("calls");
      if (verdict.action === "refuse") {
        count("would be refused");
        count("refused", verdict.error.code);
      } else if (verdict.action === "skip") {
        count("would be skipped");
      } else {
        count(verdict.repairs.length > 0 ? "would run repaired" : "would run as sent");
        for (const kind of new Set(verdict.repairs.map((repair) => repair.kind))) count("repaired", kind);
      }
    }
  }

  report(): string {
    const models = [...this.byModel].sort(([left], [right]) => left.localeCompare(right));
    return [...models, ["All models", this.total] as const]
      .map(([title, counts]) => section(title, counts))
      .join("\n\n");
  }
}

function section(title: string, counts: ReadonlyMap<string, number>): string {
  const labels = [...counts.keys()].sort();
  const lines = ROWS.flatMap((row) => labels.filter((label) => label.split(":")[0] === row)).map(
    (label) => `${String(counts.get(label)).padStart(9)}  ${label.includes(":") ? "  " : ""}${label}`,
  );
  return [title, ...lines].join("\n");
}

import * as kit from "../kit.js";
import type { Judged } from "./judge.js";
import type { LoggedTurn, Place } from "./log.js";

/** A refused or a lost call. */
export interface Finding {
  file: string;
  place: Place;
  model: string | undefined;
  /** None for a lost call. */
  tool: string | undefined;
  code: string;
  /** The options that would each let it run. */
  options: readonly string[];
  /** The start of its arguments, or the end of the reply that lost it. Only kept for `--show`. */
  text: string | undefined;
}

export interface Counts {
  calls: number;
  run: number;
  repaired: number;
  refused: number;
  lostCalls: number;
}

export type Row = Counts & { model: string | undefined; tool: string | undefined };

const LONGEST_SHOWN = 200;
/** A model can make up any number of names. */
const MOST_ROWS = 10_000;
const NO_OPTIONS: readonly string[] = [];

const noCounts = (): Counts => ({ calls: 0, run: 0, repaired: 0, refused: 0, lostCalls: 0 });

/** Arguments can be glued to a name, so only its first word is kept. It is copied, or it would keep them all alive. */
const firstWord = (name: string): string =>
  [...(/^[\p{L}\w.:/-]{0,128}/u.exec(name.trim())?.[0] ?? "")].join("");

/** All that a replay found. */
export class Tally {
  readonly total = noCounts();
  readonly rows = new Map<string, Row>();
  readonly findings: Finding[] = [];
  readonly unreadFiles: string[] = [];
  readonly notes = new Set<string>();
  files = 0;
  turns = 0;
  unreadLines = 0;
  firstUnread: string | undefined;
  callsWithoutSchema = 0;
  otherCalls = 0;

  constructor(private readonly keepsText: boolean) {}

  add(
    file: string,
    { turn, line, places, model: logged }: LoggedTurn,
    { round, lacksSchemas, optionsFor }: Judged,
  ): void {
    const model = kit.nonEmpty(logged)?.slice(0, LONGEST_SHOWN);
    const shown = (text: () => string): string | undefined =>
      this.keepsText ? [...text()].join("") : undefined;
    this.turns++;
    this.otherCalls += turn.otherCalls?.length ?? 0;
    if (lacksSchemas) this.callsWithoutSchema += round.calls.length;
    if (round.action === "retry" && round.calls.length === 0) {
      this.count(model, undefined, "lostCalls");
      const text = shown(() => (turn.text || turn.reasoning || "").slice(-LONGEST_SHOWN));
      this.findings.push({
        file,
        place: { line, outcome: "unknown" },
        model,
        tool: undefined,
        code: `${round.code}`,
        options: NO_OPTIONS,
        text,
      });
    }
    for (const [index, verdict] of round.calls.entries()) {
      const tool = firstWord(verdict.name);
      if (verdict.action !== "refuse") {
        this.count(model, tool, "calls", "run", ...(verdict.repairs.length > 0 ? ["repaired" as const] : []));
        continue;
      }
      this.count(model, tool, "calls", "refused");
      const options = optionsFor(index);
      this.findings.push({
        file,
        place: places[index] ?? { line, outcome: "unknown" },
        model,
        tool,
        code: `${verdict.error.code}`,
        options: options.length > 0 ? options : NO_OPTIONS,
        text: shown(() => kit.resultText(turn.calls[index]?.arguments ?? "").slice(0, LONGEST_SHOWN)),
      });
    }
  }

  private count(model: string | undefined, tool: string | undefined, ...keys: (keyof Counts)[]): void {
    const key = JSON.stringify([model, tool]);
    if (!this.rows.has(key) && this.rows.size < MOST_ROWS) this.rows.set(key, { model, tool, ...noCounts() });
    for (const counts of [this.total, this.rows.get(key) ?? noCounts()])
      for (const one of keys) counts[one]++;
  }
}

import * as kit from "../../kit.js";
import { firstWord } from "../terminal.js";
import type { Judged } from "./judge.js";
import type { CallSite, LoggedTurn } from "./log.js";

/** What many findings have in common. A log may have millions, so they share it. */
export interface Fault {
  file: string;
  model: string | undefined;
  /** None for a lost call. */
  tool: string | undefined;
  code: string;
  /** The options that would each let the call run. */
  options: readonly string[];
}

/** A refused or a lost call. */
export interface Finding {
  fault: Fault;
  place: CallSite;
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

const noCounts = (): Counts => ({ calls: 0, run: 0, repaired: 0, refused: 0, lostCalls: 0 });

/** All that a replay found. */
export class Tally {
  readonly total = noCounts();
  readonly rows = new Map<string, Row>();
  readonly findings: Finding[] = [];
  readonly unreadFiles: string[] = [];
  /** Why each file that could not be opened, or read to its end, was not. */
  readonly skipped = new Map<string, string>();
  readonly notes = new Set<string>();
  private readonly faults = new Map<string, Fault>();
  files = 0;
  turns = 0;
  unreadLines = 0;
  firstUnread: string | undefined;
  callsWithoutSchema = 0;
  otherCalls = 0;

  constructor(private readonly keepsText: boolean) {}

  /** Whether all that may hold a call was read. */
  get isWhole(): boolean {
    return this.unreadLines === 0 && this.skipped.size === 0;
  }

  skip(path: string, why: string): void {
    this.skipped.set(path, why);
  }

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
      this.note(
        { file, model, tool: undefined, code: `${round.code}`, options: [] },
        { line, outcome: "unknown" },
        text,
      );
    }
    for (const [index, verdict] of round.calls.entries()) {
      const tool = firstWord(verdict.name);
      if (verdict.action !== "refuse") {
        this.count(model, tool, "calls", "run", ...(verdict.repairs.length > 0 ? ["repaired" as const] : []));
        continue;
      }
      this.count(model, tool, "calls", "refused");
      this.note(
        { file, model, tool, code: verdict.error.code, options: optionsFor(index) },
        places[index] ?? { line, outcome: "unknown" },
        shown(() => kit.resultText(turn.calls[index]?.arguments ?? "").slice(0, LONGEST_SHOWN)),
      );
    }
  }

  private note(own: Fault, place: CallSite, text: string | undefined): void {
    const key = JSON.stringify(own);
    const fault = this.faults.get(key) ?? own;
    if (this.faults.size < MOST_ROWS) this.faults.set(key, fault);
    this.findings.push({ fault, place, text });
  }

  private count(model: string | undefined, tool: string | undefined, ...keys: (keyof Counts)[]): void {
    const key = JSON.stringify([model, tool]);
    if (!this.rows.has(key) && this.rows.size < MOST_ROWS) this.rows.set(key, { model, tool, ...noCounts() });
    for (const counts of [this.total, this.rows.get(key) ?? noCounts()])
      for (const one of keys) counts[one]++;
  }
}

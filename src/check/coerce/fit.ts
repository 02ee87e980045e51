import { MOST_PROBLEMS, type Problem, problem } from "../../base/problem.js";
import type { Path, Repair, RepairKind } from "../../base/types.js";
import { impreciseNumerals } from "../../json/arguments.js";
import type { Numeral } from "../../json/numbers.js";
import type { Reading } from "../../json/reader.js";
import { logRepair } from "../../json/repairs.js";
import { isContainer } from "../../json/value.js";
import type { Unchosen } from "../../schema/branches.js";

type FitNote =
  | Repair
  | Problem
  | { key: string | number | undefined; inner: Fit }
  | { lost: Numeral }
  | { keptAsText: Numeral };

/** Everything that a fit noted, with full paths. */
interface Report {
  repairs: Repair[];
  problems: Problem[];
  /** The numbers whose value is not what was written, less those that became text. */
  lost: Map<Numeral, Problem> | undefined;
}

/**
 * What fitting a value to a shape came to. A value that fits as it is has no `Fit`, so clean calls allocate
 * nothing. Paths are relative, which lets the branches of a union share the fit of a member.
 */
export class Fit {
  /** Places that the schema will refuse. Saying why is its job. */
  schemaErrors = 0;
  /** Places that the gate refuses itself, whatever the schema says. */
  gateErrors = 0;
  isChanged = false;
  /** Made on first use and no larger than needed, since most fits hold one note or none. */
  private notes: FitNote[] | undefined = undefined;

  constructor(public value: unknown) {}

  get isClean(): boolean {
    return this.schemaErrors === 0 && this.gateErrors === 0;
  }

  mismatch(): this {
    this.schemaErrors++;
    return this;
  }

  refuse(found: Problem): this {
    if (this.gateErrors++ < MOST_PROBLEMS) this.note(found);
    return this;
  }

  repair(kind: RepairKind, path: Path = []): this {
    this.isChanged = true;
    this.note({ kind, path });
    return this;
  }

  /** Notes that the value came out of a string, and what reading it took. */
  layer(reading: Reading): this {
    this.repair("stringified-json");
    for (const { kind, path } of reading.repairs) this.repair(kind, path);
    if (reading.numerals) for (const lost of impreciseNumerals(reading)) this.note({ lost });
    return this;
  }

  keepAsText(numeral: Numeral | undefined): this {
    if (numeral?.imprecise) this.note({ keptAsText: numeral });
    return this.repair("number-to-string");
  }

  /** Takes in the fit of a member or, without a key, a further fit of the same value. */
  include(inner: Fit | undefined, key?: string | number): this {
    if (!inner) return this;
    this.schemaErrors += inner.schemaErrors;
    this.gateErrors += inner.gateErrors;
    this.isChanged ||= inner.isChanged;
    if (inner.notes) this.note({ key, inner });
    return this;
  }

  private note(note: FitNote): void {
    if (this.notes) this.notes.push(note);
    else this.notes = [note];
  }

  /** What reading and fitting came to, together. */
  report(reading: Reading): { repairs: Repair[]; problems: Problem[]; lostNumber: Problem | undefined } {
    const lost =
      reading.numerals && new Map(impreciseNumerals(reading).map((one) => [one, one.imprecise as Problem]));
    const report: Report = { repairs: reading.repairs.slice(), problems: [], lost };
    this.collect(report, []);
    return {
      repairs: report.repairs,
      problems: report.problems,
      lostNumber: report.lost?.values().next().value,
    };
  }

  private collect(report: Report, at: Path): void {
    const { repairs, problems } = report;
    for (const note of this.notes ?? []) {
      if ("inner" in note) {
        if (note.key !== undefined) at.push(note.key);
        note.inner.collect(report, at);
        if (note.key !== undefined) at.pop();
      } else if ("kind" in note) {
        logRepair(repairs, note.kind, () => [...at, ...note.path]);
      } else if ("lost" in note) {
        const cause = note.lost.imprecise as Problem;
        report.lost ??= new Map();
        report.lost.set(note.lost, { ...cause, path: [...at, ...cause.path] });
      } else if ("keptAsText" in note) {
        report.lost?.delete(note.keptAsText);
      } else if (problems.length < MOST_PROBLEMS) {
        problems.push({ ...note, path: [...at, ...note.path] });
      }
    }
  }
}

export function fittedValue(fit: Fit | undefined, original: unknown): unknown {
  return fit ? fit.value : original;
}

/** The fit for a choice among branches or rules. Where none was chosen, nothing is coerced. */
export function chosenFit(choice: Fit | Unchosen | undefined, original: unknown): Fit | undefined {
  if (typeof choice !== "string") return choice;
  const untouched = new Fit(original).mismatch();
  // If only keys were at issue the schema might strip them, so the gate refuses itself.
  const mustRefuse = choice === "disagreement" && isContainer(original);
  return mustRefuse ? untouched.refuse(problem("constraint", [], { keyword: "oneOf" })) : untouched;
}

import { isContainer, sameJson } from "../json.js";
import { logRepair } from "../repairs.js";
import { MOST_PROBLEMS, type Problem } from "../schema/problem.js";
import type { Path, Repair, RepairKind } from "../verdict.js";

type Note = Repair | Problem | { key: string | number | undefined; inner: Fit };

/**
 * What fitting a value to a shape came to. A value that fits as it is has no `Fit`, so clean calls allocate
 * nothing. Paths are relative, which lets the branches of a union share the fit of a member.
 */
export class Fit {
  /** Places that the schema will refuse. Saying why is its job. */
  misfits = 0;
  /** Places that the gate refuses itself, whatever the schema says. */
  faults = 0;
  isChanged = false;
  /** Made on first use and no larger than needed, since most fits hold one note or none. */
  private notes: Note[] | undefined = undefined;

  constructor(public value: unknown) {}

  get isClean(): boolean {
    return this.misfits === 0 && this.faults === 0;
  }

  misfit(): this {
    this.misfits++;
    return this;
  }

  fault(problem: Problem): this {
    if (this.faults++ < MOST_PROBLEMS) this.note(problem);
    return this;
  }

  repair(kind: RepairKind, path: Path = []): this {
    this.isChanged = true;
    this.note({ kind, path });
    return this;
  }

  /** Takes in the fit of a member or, without a key, a further fit of the same value. */
  include(inner: Fit | undefined, key?: string | number): this {
    if (!inner) return this;
    this.misfits += inner.misfits;
    this.faults += inner.faults;
    this.isChanged ||= inner.isChanged;
    if (inner.notes) this.note({ key, inner });
    return this;
  }

  private note(note: Note): void {
    if (this.notes) this.notes.push(note);
    else this.notes = [note];
  }

  /** Adds everything noted to the two lists, with full paths. */
  collect(repairs: Repair[], problems: Problem[], at: Path = []): void {
    for (const note of this.notes ?? []) {
      if ("inner" in note) {
        if (note.key !== undefined) at.push(note.key);
        note.inner.collect(repairs, problems, at);
        if (note.key !== undefined) at.pop();
      } else if ("kind" in note) {
        // Most repairs are at the fit's own place, where a slice is cheaper than a spread.
        logRepair(repairs, note.kind, () => (note.path.length > 0 ? [...at, ...note.path] : at.slice()));
      } else if (problems.length < MOST_PROBLEMS) {
        problems.push({ ...note, path: [...at, ...note.path] });
      }
    }
  }
}

export function fittedValue(fit: Fit | undefined, original: unknown): unknown {
  return fit ? fit.value : original;
}

/**
 * Chooses among the results of several branches or rules. Those that fit must agree. If none fits, the closest
 * is kept for its faults, since the schema may accept what the gate must not.
 */
export function agreed(fits: Fit[], original: unknown): Fit | undefined {
  if (fits.length < 2) return fits[0];
  const [first, ...others] = fits.filter((fit) => fit.isClean);
  if (first)
    return others.every((other) => sameJson(other.value, first.value)) ? first : disagreement(original);
  const distance = (fit: Fit): number => (fit.misfits === 0 ? -1 / fit.faults : fit.misfits + fit.faults);
  const closest = fits.reduce((best, fit) => (distance(fit) < distance(best) ? fit : best));
  // Without faults the call may yet run, and then no branch's changes are safe to keep.
  return closest.faults > 0 ? closest : new Fit(original).misfit();
}

/** Nothing is coerced. If only keys were at issue the schema might strip them, so the gate refuses itself. */
function disagreement(original: unknown): Fit {
  const untouched = new Fit(original).misfit();
  return isContainer(original)
    ? untouched.fault({ path: [], code: "constraint", keyword: "oneOf", bound: undefined })
    : untouched;
}

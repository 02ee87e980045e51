// What the readers of all formats report to.
import type { ToolCall, Turn } from "../../index.js";
import type * as kit from "../../kit.js";
import { accountsFor, tracesIn } from "./traces.js";

/** What the log says became of a call. */
export type LoggedOutcome = "succeeded" | "failed" | "unknown";

/** Where a call stands in its file. Its outcome is filled in when its result is read. */
export interface CallSite {
  readonly line: number;
  outcome: LoggedOutcome;
}

/** One turn of a model, as it was logged. */
export interface LoggedTurn {
  turn: Turn;
  line: number;
  /** One for each call. */
  places: readonly CallSite[];
  model: unknown;
  /** The tools that the model was offered, in any provider's form. */
  definitions?: unknown;
  /** The names of calls that need no definition, each as a tool of free text or of any object. */
  ownTools?: ReadonlyMap<string, "text" | "object">;
  /** For a format whose files may overlap: what a copy of the turn keeps, and whether this file shares turns. */
  origin?: { id: unknown; isShared: boolean };
}

/** Reads one format, for one file. */
export interface FormatReader {
  /** Its records have a `type`, and in a file of this format any other type is bookkeeping. */
  readonly hasTypes?: true;
  /**
   * Says whether the record was one of its own, and tells the log which parts of it are accounted for. It may throw
   * for one that is broken.
   */
  take(record: kit.Fields, line: number, size: number): boolean;
  end?(): void;
}

/** A reader that holds records back lets go of them once their sizes add up to this. */
export const MOST_HELD = 8_000_000;
const MOST_WAITING = 20_000;

/** The log of one file. */
export class Log {
  /** The calls that have no result yet, by id or, without one, by name. */
  private waiting = new Map<string, CallSite[]>();
  /** The parts of the current record that are accounted for. */
  private readonly known = new Set<unknown>();
  private isWhole = true;

  constructor(
    readonly add: (logged: LoggedTurn) => void,
    /** Tells the user something once, about what a format cannot show. */
    readonly note: (words: string) => void,
  ) {}

  /** The places of calls that were made together. They take over any id that earlier calls had. */
  expect(calls: readonly Pick<ToolCall, "id" | "name">[], line: number): CallSite[] {
    // A log may have no results at all, and those that it has come soon after their calls.
    if (this.waiting.size > MOST_WAITING) this.waiting = new Map([...this.waiting].slice(-MOST_WAITING / 2));
    for (const call of calls) this.waiting.set(keyOf(call), []);
    return calls.map((call) => {
      const place: CallSite = { line, outcome: "unknown" };
      this.waiting.get(keyOf(call))?.push(place);
      return place;
    });
  }

  /** Adds a turn whose calls all stand on its own line, unless `said` has one in a form that was not understood. */
  addWhole(said: unknown, logged: Omit<LoggedTurn, "places">): void {
    const { calls } = logged.turn;
    if (this.claim(said, calls)) this.add({ ...logged, places: this.expect(calls, logged.line) });
  }

  /** Accounts for a part of the record that these calls were read from. Says whether they are all that it holds. */
  claim(said: unknown, calls: readonly ToolCall[]): boolean {
    const isUnderstood = accountsFor(said, calls);
    if (isUnderstood) this.passOver(...[said].flat());
    else this.markUnread();
    return isUnderstood;
  }

  /** Accounts for parts of the record that hold no call of their own, such as results and repeats. */
  passOver(...parts: unknown[]): void {
    for (const part of parts) this.known.add(part);
  }

  /** Says that the record has a call which cannot be judged. */
  markUnread(): void {
    this.isWhole = false;
  }

  /** Ends a record, and says whether all that may be a call in it is accounted for. */
  settle(record: unknown): boolean {
    try {
      return this.isWhole && tracesIn(record, this.known).length === 0;
    } finally {
      this.known.clear();
      this.isWhole = true;
    }
  }

  answer(result: { id?: unknown; name?: unknown }, outcome: LoggedOutcome): void {
    const key = keyOf(result);
    const places = this.waiting.get(key) ?? [];
    const place = places.shift();
    if (place) place.outcome = outcome;
    if (places.length === 0) this.waiting.delete(key);
  }
}

function keyOf({ id, name }: { id?: unknown; name?: unknown }): string {
  return id && typeof id === "string" ? id : ` ${typeof name === "string" ? name : ""}`;
}

/** The note for a log whose arguments are objects, and not the text that the model wrote. */
export function parsedBy(who: string): string {
  return `${who} had parsed the arguments already, so a cut or a slip that it mended does not show.`;
}

export function outcomeOf(isError: unknown): LoggedOutcome {
  return isError ? "failed" : "succeeded";
}

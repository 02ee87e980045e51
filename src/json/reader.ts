import type { ProblemCode } from "../base/codes.js";
import { type Problem, problem } from "../base/problem.js";
import type { Repair, RepairKind } from "../base/types.js";
import { BacktickString } from "./backticks.js";
import { Builder, type Container, type Place, pathOf } from "./builder.js";
import { findDoubtful } from "./careless.js";
import { decode, type EscapedString, firstControl, isDrivePath, slipIn } from "./escapes.js";
import { grown } from "./growing-text.js";
import { isImprecise, type Numerals } from "./numbers.js";
import { logRepair } from "./repairs.js";
import type { Rules } from "./rules.js";
import { type Listener, Scanner } from "./scanner.js";

/** A value that was read, and what it took. */
export interface Reading<Value = unknown> {
  ok: true;
  value: Value;
  repairs: Repair[];
  /** How many values it holds. */
  size: number;
  /** False for input that another parser has read. */
  isText: boolean;
  numerals: Numerals | undefined;
  /** Some number is no longer where it was written, so one that is not in `numerals` may have been `3.10`. */
  hasMovedNumerals?: boolean;
}

/** For text that is still streaming, whose problems should be seen as soon as they are certain. */
export interface Live {
  readonly mostSpaces: number;
  /** Called once for each member, when it is known to hold something other than null or `""`. */
  onValue(place: Place): void;
}

/** One outermost value of the text. Faulty stream assembly gives several. */
interface Root {
  start: number;
  sizeBefore: number;
  repairs: Repair[];
  numerals: Numerals | undefined;
}

type Accepted = Root & { value: unknown; text: string; isEmpty: boolean };

/**
 * Applies the rules to what a scanner reports. A dialect that is not allowed, or an ambiguous or unsafe value, is
 * noted and reading goes on, so that cut text is `truncated` whatever else is wrong with it.
 */
export class Reader implements Listener {
  private readonly scanner: Scanner;
  private readonly builder = new Builder();
  private forbidden: Problem | undefined = undefined;
  private fatal: Problem | undefined = undefined;
  private imprecise: Problem | undefined = undefined;

  private size = 0;
  private root: Root = { start: 0, sizeBefore: 0, repairs: [], numerals: undefined };
  private accepted: Accepted | undefined = undefined;
  private repeatStart: number | undefined = undefined;
  /** The text since the last outermost value, which a repeat must match to the letter. */
  private recent = "";
  private recentStart = 0;

  private quote = "";
  private isKey = false;
  private body = "";
  private position = 0;
  private readonly escaped: (EscapedString & { place: Place; position: number })[] = [];
  private hasPython = false;

  private announced: Place = undefined;
  private readonly rules: Rules;
  private readonly isNested: boolean;
  private readonly live: Live | undefined;

  /** @param isNested The text is itself the content of a JSON string. */
  constructor(rules: Rules, isNested = false, live?: Live) {
    this.rules = rules;
    this.isNested = isNested;
    this.live = live;
    this.scanner = new Scanner(this, live?.mostSpaces);
  }

  push(piece: string): void {
    this.recent = grown(this.recent, piece);
    this.scanner.push(piece);
  }

  /** Whether the text so far ends where an outermost object does. */
  get isWhole(): boolean {
    return this.scanner.isAfterObject;
  }

  /** What has been noted so far. A number that lost digits is a problem only if it cannot be kept as text. */
  get noted(): Problem | undefined {
    return (
      this.forbidden ??
      this.fatal ??
      (this.rules.allowed.has("number-to-string") ? undefined : this.imprecise)
    );
  }

  /** Takes the last piece, which may be the whole text. */
  end(piece = ""): Reading | Problem {
    this.recent += piece;
    this.scanner.end(piece);
    const stopped = this.scannerProblem();
    if (stopped) return stopped;
    const { value, repairs, numerals } = this.accepted as Accepted;
    this.root.repairs = repairs;
    this.builder.endMember();
    if (this.repeatStart !== undefined) this.repair("stream-artifact", this.repeatStart);
    this.judgeEscapes();
    return (
      this.forbidden ?? this.fatal ?? { ok: true, value, repairs, size: this.size, isText: true, numerals }
    );
  }

  /** Why the scanner stopped, if it has. */
  scannerProblem(): Problem | undefined {
    const { stopped } = this.scanner;
    const found = stopped && this.problem(stopped.code, stopped.position);
    if (found?.code === "cut-text" && this.quote && !this.isKey) found.arrived = this.body.length;
    return found;
  }

  valueStart(position: number): void {
    this.position = position;
    if (this.builder.depth === 0) this.startRoot(position);
    this.builder.startValue();
    if (++this.size > this.rules.limits.values) this.scanner.stop("too-many-values", position);
  }

  open(isArray: boolean, position: number): void {
    if (this.live && isArray && this.builder.depth === 0) this.fatal ??= problem("not-object");
    this.announce();
    if (this.builder.depth >= this.rules.limits.depth) this.scanner.stop("too-deep", position);
    else this.builder.enter(isArray);
  }

  close(position: number): void {
    this.position = position;
    this.store(this.builder.leave());
  }

  comma(): void {
    this.builder.endMember();
  }

  stringStart(quote: string, isKey: boolean, position: number): void {
    this.quote = quote;
    this.isKey = isKey;
    this.position = position;
    this.body = "";
  }

  stringText(text: string): void {
    this.body = grown(this.body, text);
    if (!this.live) return;
    if (!this.isKey) this.announce();
    if (this.quote !== '"' || this.forbidden) return;
    // A string is otherwise judged at its end, which may be a whole file away.
    const { allowed } = this.rules;
    if (!allowed.has("control-character") && firstControl(text) !== -1)
      this.repair("control-character", this.position);
    if (!allowed.has("invalid-escape") && !allowed.has("windows-path") && decode(text, false).invalid > 0)
      this.repair("invalid-escape", this.position);
  }

  stringEnd(): void {
    const value = this.quote === "`" ? this.verbatim(this.body) : this.decoded(this.body);
    this.quote = "";
    if (this.isKey) this.builder.startMember(value);
    else this.store(value);
  }

  bareKey(key: string): void {
    this.builder.startMember(key);
  }

  number(text: string, position: number): void {
    this.announce();
    const value = Number(text);
    const { container, place, isRepeatedKey } = this.builder;
    if (container && place && String(value) !== text) {
      const imprecise = isImprecise(text, value) ? this.problem("imprecise-number", position) : undefined;
      this.imprecise ??= imprecise;
      this.root.numerals ??= new Map();
      const members = this.root.numerals.get(container) ?? new Map();
      if (!isRepeatedKey) this.root.numerals.set(container, members.set(place.key, { text, imprecise }));
    }
    this.store(value);
  }

  literal(value: boolean | null): void {
    if (value !== null) this.announce();
    this.store(value);
  }

  dialect(kind: RepairKind, position: number): void {
    this.hasPython ||= kind === "python-literal";
    this.repair(kind, position);
  }

  private announce(): void {
    const { place } = this.builder;
    if (place !== this.announced) this.live?.onValue(place);
    this.announced = place;
  }

  private store(value: unknown): void {
    const builder = this.builder;
    if (builder.depth === 0) {
      this.endRoot(value);
      return;
    }
    // Two long numbers that differ can round to the same value.
    const fatal = this.imprecise && builder.isRepeatedKey ? "duplicate-key" : builder.store(value);
    if (fatal) this.fatal ??= this.problem(fatal, this.position);
  }

  private startRoot(start: number): void {
    if (this.live && this.accepted && !this.rules.allowed.has("stream-artifact"))
      this.repair("stream-artifact", start);
    // A fence is around every repeat.
    const repairs = this.root.repairs.filter(({ kind }) => kind === "code-fence");
    this.root = { start, sizeBefore: this.size, repairs, numerals: undefined };
  }

  /** Of several objects, one is taken if the others are `{}` before it, or its own text again. */
  private endRoot(value: unknown): void {
    const accepted = this.accepted;
    const root = this.root;
    const recent = this.recent;
    const recentStart = this.recentStart;
    const end = this.position + 1;
    const text = recent.slice(root.start - recentStart, end - recentStart);
    this.recent = recent.slice(end - recentStart);
    this.recentStart = end;
    if (accepted && !accepted.isEmpty && accepted.text !== text) {
      this.fatal ??= this.problem("duplicate-object", root.start);
      return;
    }
    if (accepted) this.repeatStart ??= root.start;
    else if (this.live) this.judgeEscapes();
    this.accepted = { ...root, value, text, isEmpty: this.size === root.sizeBefore + 1 };
  }

  private verbatim(body: string): string {
    const isInArray = Array.isArray(this.builder.container as Container);
    if (new BacktickString(isInArray).isDoubtful(body))
      this.fatal ??= this.problem("doubtful-backticks", this.position);
    return body;
  }

  private decoded(body: string): string {
    const position = this.position;
    const control = firstControl(body);
    if (control !== -1) this.repair("control-character", position + 1 + control);
    if (!body.includes("\\")) return body;

    const isPython = this.quote === "'";
    const decoded = decode(body, isPython);
    const { allowed } = this.rules;
    const isPath = decoded.invalid > 0 && allowed.has("windows-path") && isDrivePath(body);
    if (decoded.invalid > 0) {
      // A path without accidental escapes reads the same either way, so it reports the narrower kind.
      const readsAlike = decoded.value === body && !decoded.hasGarbled && allowed.has("invalid-escape");
      this.repair(isPath && !readsAlike ? "windows-path" : "invalid-escape", position);
    }
    if (isPath) decoded.value = body;
    const { place } = this.builder;
    this.escaped.push(
      Object.assign(decoded, { body, isPython, hasControl: control !== -1, isPath, place, position }),
    );
    return decoded.value;
  }

  private judgeEscapes(): void {
    const doubtful = findDoubtful(this.escaped, this.hasPython, this.isNested);
    if (!doubtful) return;
    const path = pathOf(doubtful.place);
    if (this.rules.allowed.has("doubtful-escape"))
      logRepair(this.root.repairs, "doubtful-escape", () => path);
    else
      this.fatal ??= problem("doubtful-escape", path, {
        position: doubtful.position,
        slip: slipIn(doubtful),
      });
  }

  private repair(kind: RepairKind, position: number): void {
    if (this.rules.allowed.has(kind)) logRepair(this.root.repairs, kind, () => pathOf(this.builder.place));
    else this.forbidden ??= { ...this.problem("forbidden-repair", position), repair: kind };
  }

  private problem(code: ProblemCode, position: number): Problem {
    return problem(code, pathOf(this.builder.place), { position });
  }
}

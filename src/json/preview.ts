import type { Path } from "../base/types.js";
import { DOUBLE_ENCODED } from "./arguments.js";
import { Builder, pathOf } from "./builder.js";
import { decode, isDrivePath } from "./escapes.js";
import { grown } from "./growing-text.js";
import { isImprecise } from "./numbers.js";
import { DEFAULT_LIMITS } from "./rules.js";
import { type Listener, Scanner } from "./scanner.js";
import { isHighSurrogate } from "./tokens.js";
import type { JsonObject } from "./value.js";

/** One step in the growth of a preview: a finished scalar, an empty container, a string's first text, or more of it. */
export type Change = { path: Path; value: unknown } | { path: Path; append: string };

/** A call's arguments while they stream. It is for display: nothing in it has been checked. */
export interface Preview {
  /** Takes the next delta of text, and gives what it added. It never throws. */
  push(delta: string): readonly Change[];
  /** The arguments so far, or `undefined` before they start. It never changes afterwards. */
  snapshot(): unknown;
}

/**
 * Follows a call's arguments as they stream, in linear time. It reads what the default repairs read, only grows,
 * and stops growing at a fault, or at the default limits on depth and values.
 *
 * @example
 * for (const change of preview.push(delta)) if ("append" in change) show(change.append);
 */
export function createPreview(): Preview {
  return new GrowingPreview(false);
}

const NO_CHANGES: readonly Change[] = /* @__PURE__ */ Object.freeze([]);
const LONGEST_PATH = 1024;
const NOT_MUTED = Infinity;

class GrowingPreview implements Preview, Listener {
  private readonly scanner = new Scanner(this);
  private readonly builder = new Builder();
  private changes: Change[] | undefined = undefined;
  private finished: unknown = undefined;
  private latest: unknown = undefined;
  /** A snapshot that was taken inside the open string. The next differs from it only there. */
  private withOpenText: unknown = undefined;
  private values = 0;
  /** A key that comes again adds nothing, so its value is not shown from this depth down. */
  private mutedFrom = NOT_MUTED;
  /** The preview of a payload that was encoded twice. */
  private inner: GrowingPreview | undefined = undefined;
  private innerStart = "";

  private isVerbatim = false;
  private isPython = false;
  private isKey = false;
  /** The open string as far as it has been shown. */
  private text: string | undefined = undefined;
  private textPath: Path = [];
  private halfPair = "";
  /** The rest of a string that may be a drive path, as written. Only its end shows whether `\n` is a line break. */
  private heldBack = "";
  private readonly isInner: boolean;

  constructor(isInner: boolean) {
    this.isInner = isInner;
  }

  push(delta: string): readonly Change[] {
    if (typeof delta === "string") this.scanner.push(delta);
    const changes = this.changes;
    if (!changes) return NO_CHANGES;
    this.changes = undefined;
    this.latest = undefined;
    return changes;
  }

  snapshot(): unknown {
    if (this.inner) return this.inner.snapshot();
    this.latest ??= this.finished ?? this.unfinished();
    return this.latest;
  }

  private unfinished(): unknown {
    const builder = this.builder;
    const text = this.text;
    const withOpenText = this.withOpenText;
    if (this.isKey || text === undefined || this.mutedFrom !== NOT_MUTED) return builder.snapshot(undefined);
    // Replacing a key of a copy is many times faster than adding one.
    if (withOpenText) return replaced(withOpenText, this.textPath, text);
    this.withOpenText = builder.snapshot(text);
    return this.withOpenText;
  }

  valueStart(): void {
    if (this.builder.depth === 0 && this.values > 0) this.startAgain();
    // Each value is a change, and one push may bring millions.
    if (++this.values > DEFAULT_LIMITS.values) this.stop();
    this.builder.startValue();
  }

  open(isArray: boolean): void {
    const { depth } = this.builder;
    // Each change has a path, so without a bound on depth the cost would be quadratic.
    if (depth === 0 ? isArray : depth >= DEFAULT_LIMITS.depth) this.stop();
    if (this.scanner.stopped) return;
    this.show(isArray ? [] : {});
    this.builder.enter(isArray);
  }

  close(): void {
    const container = this.builder.leave();
    if (this.builder.depth === 0) this.finished = container;
    else this.store(container);
  }

  comma(): void {}

  stringStart(quote: string, isKey: boolean): void {
    if (this.builder.depth === 0 && this.isInner) this.stop();
    this.isVerbatim = quote === "`";
    this.isPython = quote === "'";
    this.isKey = isKey;
  }

  stringText(piece: string, isPlain: boolean): void {
    if (isPlain && !this.halfPair && !this.heldBack) {
      this.addText(piece);
      return;
    }
    const written = this.heldBack + piece;
    const shown = this.text ?? "";
    const mayBePath = !this.isVerbatim && shown.length <= "C:".length && written.length <= LONGEST_PATH;
    // With a letter after it, a final `\n` may yet start a folder's name.
    const isHeld = mayBePath && isDrivePath(`${shown}${written}a`);
    const end = isHeld ? "C:".length - shown.length : written.length;
    this.heldBack = written.slice(end);
    this.addDecoded(written.slice(0, end));
  }

  private addDecoded(written: string): void {
    let text = this.isVerbatim ? written : decode(written, this.isPython).value;
    if (this.halfPair) {
      text = this.halfPair + text;
      this.halfPair = "";
    }
    if (isHighSurrogate(text.charCodeAt(text.length - 1))) {
      this.halfPair = text.slice(-1);
      text = text.slice(0, -1);
    }
    if (text) this.addText(text);
  }

  stringEnd(): void {
    if (this.heldBack) this.endPath();
    if (this.halfPair || this.text === undefined) this.addText(this.halfPair);
    const text = this.text ?? "";
    this.halfPair = "";
    this.text = undefined;
    this.withOpenText = undefined;
    if (this.isKey) this.startMember(text);
    else if (this.builder.depth > 0) this.store(text);
  }

  bareKey(key: string): void {
    this.startMember(key);
  }

  number(numeral: string): void {
    const value = Number(numeral);
    if (isImprecise(numeral, value)) this.stop();
    else this.literal(value);
  }

  literal(value: unknown): void {
    if (this.builder.depth === 0) return;
    this.show(value);
    this.store(value);
  }

  dialect(): void {}

  /** Some servers send `{}` before the real arguments. After anything else, a further value adds nothing. */
  private startAgain(): void {
    if (this.values > 1 || this.finished === undefined) this.stop();
    else [this.values, this.finished] = [0, undefined];
  }

  private endPath(): void {
    const written = this.heldBack;
    this.heldBack = "";
    const isPath = decode(written, this.isPython).invalid > 0 && isDrivePath((this.text ?? "") + written);
    if (isPath) this.addText(written);
    else this.addDecoded(written);
  }

  private addText(text: string): void {
    if (this.isKey) {
      this.text = grown(this.text ?? "", text);
    } else if (this.builder.depth === 0) {
      this.addInnerText(text);
    } else if (this.text === undefined) {
      this.text = text;
      this.textPath = pathOf(this.builder.place);
      if (this.mutedFrom === NOT_MUTED) this.add({ path: this.textPath, value: text });
    } else {
      this.text = grown(this.text, text);
      if (this.mutedFrom === NOT_MUTED) this.add({ path: this.textPath, append: text });
    }
  }

  private addInnerText(text: string): void {
    let start = text;
    if (!this.inner) {
      start = (this.innerStart + text).trimStart();
      this.innerStart = start;
      if (DOUBLE_ENCODED.test(start)) this.inner = new GrowingPreview(true);
      else if (!"```".startsWith(start)) this.stop();
    }
    for (const change of this.inner?.push(start) ?? NO_CHANGES) this.add(change);
  }

  private startMember(key: string): void {
    const builder = this.builder;
    const isPrototype = key === "prototype" && builder.containerKey === "constructor";
    if (key === "__proto__" || isPrototype) this.stop();
    builder.startMember(key);
    if (this.mutedFrom === NOT_MUTED && builder.isRepeatedKey) this.mutedFrom = builder.depth;
  }

  private store(value: unknown): void {
    if (this.builder.store(value)) this.stop();
    if (this.builder.depth === this.mutedFrom) this.mutedFrom = NOT_MUTED;
  }

  private show(value: unknown): void {
    if (this.mutedFrom === NOT_MUTED) this.add({ path: pathOf(this.builder.place), value });
  }

  private add(change: Change): void {
    if (this.changes) this.changes.push(change);
    else this.changes = [change];
  }

  /** Nobody reads the reason: the gate gives its own. */
  private stop(): void {
    this.scanner.stop("interrupted", 0);
  }
}

/** A copy of a value with another text at a path. */
function replaced(value: unknown, path: Path, text: string, depth = 0): unknown {
  const key = path[depth] as string;
  const copy = (Array.isArray(value) ? value.slice() : { ...(value as JsonObject) }) as JsonObject;
  copy[key] = depth === path.length - 1 ? text : replaced(copy[key], path, text, depth + 1);
  return copy;
}

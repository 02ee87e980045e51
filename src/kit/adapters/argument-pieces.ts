import { textOf } from "../../gate/early-stop.js";
import { grown } from "../../json/growing-text.js";
import { type Scanner, silentScanner } from "../../json/scanner.js";

/**
 * One call's arguments as their deltas arrive. Some servers send all the text so far as each delta. That is
 * believed only once the deltas, joined, can be no JSON: `{"a":` and `{"a":1}` may as well be a nested object, cut.
 */
export class ArgumentPieces {
  /** The deltas as one text. Once they are known to be cumulative it stops growing, or it would be quadratic. */
  private joined = "";
  /** Text, or an object from a server that sends those. */
  private last: unknown;
  private count = 0;
  /** Each delta has started with the one before. */
  private isGrowing = true;
  private isCumulative = false;
  /** Text that will be passed on if the deltas prove not to be cumulative. */
  private withheld = "";
  private passedOn = 0;
  private scanner: Scanner | undefined;
  private unscanned = "";

  get isEmpty(): boolean {
    return this.count === 0;
  }

  get value(): unknown {
    return this.count === 1 || this.isCumulative ? this.last : this.joined;
  }

  /** Whether the text so far ends where its object closes. */
  get isClosed(): boolean {
    if (!this.isCumulative) return this.scan().isAfterObject;
    const scanner = silentScanner();
    scanner.push(this.value as string);
    return scanner.isAfterObject;
  }

  /** Takes a delta, and gives the text that is now known to follow what was given before. */
  add(piece: unknown, canBeCumulative: boolean): string {
    const { last, isCumulative: wasCumulative } = this;
    const text = textOf(piece);
    this.last = piece;
    this.count++;
    this.isGrowing &&=
      canBeCumulative && typeof piece === "string" && piece.startsWith((last as string | undefined) ?? "{");
    if (!wasCumulative || !this.isGrowing) {
      this.joined = grown(this.joined, text);
      if (!this.scanner?.stopped) this.unscanned = grown(this.unscanned, text);
    }
    this.isCumulative =
      this.isGrowing && (wasCumulative || (last !== undefined && this.scan().stopped !== undefined));
    if (this.isCumulative) return this.passOn(ownCopy(text.slice(this.passedOn)));
    // A server that changes its way in the middle leaves text that cannot be read, however it is passed on.
    if (wasCumulative) return "";
    if (!this.isGrowing || last === undefined) return this.passOn(this.withheld + text);
    this.withheld += text;
    return "";
  }

  private passOn(text: string): string {
    this.withheld = "";
    this.passedOn += text.length;
    return text;
  }

  /** Each piece is scanned once at most, and only if someone asks. */
  private scan(): Scanner {
    this.scanner ??= silentScanner();
    this.scanner.push(this.unscanned);
    this.unscanned = "";
    return this.scanner;
  }
}

/** A slice keeps all of its parent alive, and here each has a parent of its own. */
function ownCopy(slice: string): string {
  return slice.split("").join("");
}

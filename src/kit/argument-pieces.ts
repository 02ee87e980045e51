import { textOf } from "../gate/early-stop.js";
import { type Scanner, silentScanner } from "../json/scanner.js";

/**
 * One call's arguments as their deltas arrive. Some servers send all the text so far as each delta. That is
 * believed only once the deltas, joined, can be no JSON: `{"a":` and `{"a":1}` may as well be a nested object, cut.
 */
export class ArgumentPieces {
  /** Text, or objects from servers that send those. */
  private readonly pieces: unknown[] = [];
  /** Each delta has started with the one before. */
  private isGrowing = true;
  private isCumulative = false;
  /** Text that will be passed on if the deltas prove not to be cumulative. */
  private withheld = "";
  private passedOn = 0;
  private scanner: Scanner | undefined;
  private scanned = 0;

  get isEmpty(): boolean {
    return this.pieces.length === 0;
  }

  get value(): unknown {
    const { pieces } = this;
    return pieces.length === 1 || this.isCumulative ? pieces.at(-1) : pieces.map(textOf).join("");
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
    const last = this.pieces.at(-1);
    const text = textOf(piece);
    this.pieces.push(piece);
    this.isGrowing &&=
      canBeCumulative && typeof piece === "string" && piece.startsWith((last as string | undefined) ?? "{");
    const wasCumulative = this.isCumulative;
    this.isCumulative =
      this.isGrowing && (wasCumulative || (last !== undefined && this.scan().stopped !== undefined));
    if (this.isCumulative) return this.passOn(text.slice(this.passedOn));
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
    for (; this.scanned < this.pieces.length; this.scanned++)
      this.scanner.push(textOf(this.pieces[this.scanned]));
    return this.scanner;
  }
}

import type { ProblemCode } from "../base/codes.js";
import type { RepairKind } from "../base/types.js";
import { BacktickString } from "./backticks.js";
import { JSON_NUMBER } from "./numbers.js";
import {
  closingQuote,
  isBlank,
  isHighSurrogate,
  languageEnd,
  numeralEnd,
  plainEnd,
  runEnd,
  SHORTEST_FENCE,
  spaceEnd,
  startsFence,
  startsNumeral,
  startsWord,
  wholeEscapesEnd,
  wordEnd,
} from "./tokens.js";

/** What a scanner reports, in the order of the text. Positions count from the start of the first piece. */
export interface Listener {
  /** Something stands where a value belongs. It may yet prove to be none. */
  valueStart(position: number): void;
  open(isArray: boolean, position: number): void;
  close(position: number): void;
  comma(): void;
  stringStart(quote: string, isKey: boolean, position: number): void;
  /**
   * More of the open string, as written. It never ends inside one of JSON's escapes.
   * `isPlain` promises that it has no backslash and no surrogate.
   */
  stringText(text: string, isPlain: boolean): void;
  stringEnd(): void;
  bareKey(key: string): void;
  number(numeral: string, position: number): void;
  literal(value: boolean | null): void;
  /** What comes next is not JSON, but a dialect that this repair reads. */
  dialect(kind: RepairKind, position: number): void;
}

/** What may come next, between tokens. */
type Expected = "payload" | "value" | "item" | "key" | "colon" | "comma" | "end" | "nothing";

/** The tokens that can be split between pieces. */
type Token = "quoted" | "backticks" | "numeral" | "word" | "fence" | "language" | "closing-fence";

const LITERALS = new Map<string, boolean | null>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["True", true],
  ["False", false],
  ["None", null],
]);

/**
 * The one grammar: JSON and every recoverable dialect. It takes text in pieces, and reports the same however the
 * text is split. It builds nothing, and does not know which dialects are allowed.
 */
export class Scanner {
  /** Why it stopped, if it has. Further text is ignored. */
  stopped: { code: ProblemCode; position: number } | undefined = undefined;

  private expected: Expected = "payload";
  /** For each open container, whether it is an array. A list and not recursion, so no depth overflows the stack. */
  private readonly containers: boolean[] = [];
  /** The position of the piece in hand. */
  private offset = 0;
  /** The end of the last piece, where only the next one can tell what it means. */
  private undecided = "";
  private isLastPiece = false;

  private token: Token | undefined = undefined;
  private tokenText = "";
  private tokenStart = 0;
  private quote = "";
  private backticks: BacktickString | undefined = undefined;
  private fence = "";
  /** The position of a comma that no member has followed yet, or -1. */
  private comma = -1;
  private followsNumber = false;
  private followsObject = false;
  private spaces = 0;
  private readonly listener: Listener;
  private readonly mostSpaces: number;

  /** @param mostSpaces The longest run of white space that may stand between tokens. */
  constructor(listener: Listener, mostSpaces = Infinity) {
    this.listener = listener;
    this.mostSpaces = mostSpaces;
  }

  /** Whether the text so far ends where an outermost object does. */
  get isAfterObject(): boolean {
    return this.expected === "end" && this.followsObject && !this.stopped;
  }

  push(piece: string): void {
    if (this.isPlainStringText(piece)) {
      this.listener.stringText(piece, true);
      this.offset += piece.length;
    } else if (this.undecided === "") this.scan(piece);
    // White space cannot show whether a backtick was the last, and scanning it again each time would be quadratic.
    else if (this.token === "backticks" && isBlank(piece)) this.undecided += piece;
    else this.scan(this.undecided + piece);
  }

  /** Takes the last piece. Text that is not whole by its end was cut. */
  end(piece = ""): void {
    this.isLastPiece = true;
    this.scan(this.undecided + piece);
    const isWhole = this.expected === "nothing" || (this.expected === "end" && !this.fence);
    if (!isWhole) this.stop("cut-text", this.offset);
  }

  /** A listener may call this too. The first reason stands. */
  stop(code: ProblemCode, position: number): void {
    this.stopped ??= { code, position };
  }

  /** Most of a stream's deltas are a few characters from the middle of a string. */
  private isPlainStringText(piece: string): boolean {
    const isInString = this.token === "quoted" && this.undecided === "" && !this.stopped;
    return isInString && piece !== "" && plainEnd(piece, this.quote, 0) === piece.length;
  }

  private scan(piece: string): void {
    // Half of a surrogate pair waits for the other, since together they may be a letter.
    const isSplit = !this.isLastPiece && piece !== "" && isHighSurrogate(piece.charCodeAt(piece.length - 1));
    const text = isSplit ? piece.slice(0, -1) : piece;
    let at = 0;
    while (!this.stopped) {
      if (this.token) {
        at = this.readToken(text, at);
        if (this.token) break;
      } else {
        at = this.skipSpace(text, at);
        if (at === text.length || this.stopped) break;
        at = this.readMark(text, at);
      }
    }
    this.undecided = at === piece.length || this.stopped ? "" : piece.slice(at);
    this.offset += at;
  }

  private skipSpace(text: string, from: number): number {
    const end = spaceEnd(text, from);
    this.spaces += end - from;
    if (this.spaces > this.mostSpaces) this.stop("too-much-whitespace", this.offset + end - this.spaces);
    if (end < text.length) this.spaces = 0;
    return end;
  }

  /** Reads a punctuation mark, or starts a token. Gives the index to go on from. */
  private readMark(text: string, at: number): number {
    const mark = text[at] as string;
    switch (this.expected) {
      case "payload":
        return startsFence(mark) && !this.fence
          ? this.startFence("fence", mark, at)
          : this.startValue(text, at);
      case "value":
        return this.startValue(text, at);
      case "item":
        return mark === "]" ? this.close(at) : this.startValue(text, at);
      case "key":
        return mark === "}" ? this.close(at) : this.startKey(text, at);
      case "colon":
        if (mark !== ":") return this.stopAt("expected-colon", at);
        this.expected = "value";
        return at + 1;
      case "comma":
        return this.readAfterMember(mark, at);
      case "end":
        // Faulty stream assembly puts `{}` before an object, or repeats it.
        if (mark === "{" && this.followsObject) return this.startValue(text, at);
        return mark === this.fence[0]
          ? this.startFence("closing-fence", mark, at)
          : this.stopAt("expected-end", at);
      case "nothing":
        return this.stopAt("expected-end", at);
    }
  }

  private readAfterMember(mark: string, at: number): number {
    const isInArray = this.isInArray;
    if (mark === (isInArray ? "]" : "}")) return this.close(at);
    if (mark !== ",") {
      const isExpression = this.followsNumber && /[-+*/^%_a-z]/i.test(mark);
      return this.stopAt(isExpression ? "expected-numeral" : "expected-comma", at);
    }
    this.comma = this.offset + at;
    this.expected = isInArray ? "item" : "key";
    this.listener.comma();
    return at + 1;
  }

  private startKey(text: string, at: number): number {
    const mark = text[at] as string;
    this.comma = -1;
    if (mark === '"' || mark === "'") return this.startString(mark, at);
    return startsWord(text, at) ? this.startToken("word", at) : this.stopAt("expected-key", at);
  }

  private startValue(text: string, at: number): number {
    const mark = text[at] as string;
    this.comma = -1;
    this.expected = "value";
    this.listener.valueStart(this.offset + at);
    if (mark === "{" || mark === "[") {
      this.containers.push(mark === "[");
      this.expected = mark === "[" ? "item" : "key";
      this.listener.open(mark === "[", this.offset + at);
      return at + 1;
    }
    if (mark === '"' || mark === "'" || (mark === "`" && this.containers.length > 0))
      return this.startString(mark, at);
    if (startsNumeral(mark)) return this.startToken("numeral", at);
    return startsWord(text, at) ? this.startToken("word", at) : this.stopAt("expected-value", at);
  }

  private close(at: number): number {
    if (this.comma !== -1) this.listener.dialect("trailing-comma", this.comma);
    this.comma = -1;
    const wasArray = this.containers.pop();
    this.endValue();
    this.followsObject = !wasArray;
    this.listener.close(this.offset + at);
    return at + 1;
  }

  private endValue(): void {
    this.expected = this.containers.length > 0 ? "comma" : "end";
    this.followsNumber = false;
    this.followsObject = false;
  }

  private startString(quote: string, at: number): number {
    const position = this.offset + at;
    this.quote = quote;
    this.token = quote === "`" ? "backticks" : "quoted";
    if (quote === "`") this.backticks = new BacktickString(this.isInArray);
    if (quote !== '"') this.listener.dialect(quote === "`" ? "backtick-string" : "python-literal", position);
    this.listener.stringStart(quote, this.expected === "key", position);
    return at + 1;
  }

  private startFence(token: Token, character: string, at: number): number {
    this.quote = character;
    return this.startToken(token, at);
  }

  private startToken(token: Token, at: number): number {
    this.token = token;
    this.tokenText = "";
    this.tokenStart = this.offset + at;
    return at;
  }

  /** Reads on in the open token, and ends it if its end is in this piece. */
  private readToken(text: string, from: number): number {
    switch (this.token) {
      case "quoted": {
        const plain = plainEnd(text, this.quote, from);
        if (plain === text.length || (plain >= 0 && text[plain] === this.quote))
          return this.readString(text, from, plain, plain < text.length, true);
        const quote = closingQuote(text, this.quote, from);
        const end = quote === -1 && !this.isLastPiece ? wholeEscapesEnd(text, from) : quote;
        return this.readString(text, from, end === -1 ? text.length : end, quote !== -1);
      }
      case "backticks": {
        const { end, closed } = (this.backticks as BacktickString).read(text, from, this.isLastPiece);
        return this.readString(text, from, end, closed);
      }
      case "numeral":
        return this.readRun(text, from, numeralEnd(text, from));
      case "word":
        return this.readRun(text, from, wordEnd(text, from));
      case "language":
        return this.readRun(text, from, languageEnd(text, from));
      default:
        return this.readRun(text, from, runEnd(text, from, this.quote));
    }
  }

  private readString(text: string, from: number, end: number, isClosed: boolean, isPlain = false): number {
    if (end > from) this.listener.stringText(text.slice(from, end), isPlain);
    if (!isClosed || this.stopped) return end;
    this.token = undefined;
    if (this.expected === "key") this.expected = "colon";
    else this.endValue();
    this.listener.stringEnd();
    return end + 1;
  }

  /** Reads a token that has no closing mark, so that only the next character shows its end. */
  private readRun(text: string, from: number, end: number): number {
    this.tokenText += text.slice(from, end);
    const isAtEnd = end === text.length;
    if (isAtEnd && !this.isLastPiece) return end;
    const token = this.token;
    const tokenText = this.tokenText;
    this.token = undefined;
    if (token === "numeral") this.endNumeral(tokenText, isAtEnd);
    else if (token === "word") this.endWord(tokenText, isAtEnd);
    else if (token === "closing-fence") this.endClosingFence(tokenText, isAtEnd);
    else if (token === "fence" && this.endFence(tokenText, isAtEnd))
      return this.readToken(text, this.startToken("language", end));
    return end;
  }

  private endNumeral(numeral: string, isAtEnd: boolean): void {
    if (JSON_NUMBER.test(numeral)) {
      this.endValue();
      this.followsNumber = true;
      this.listener.number(numeral, this.tokenStart);
    } else {
      this.stopInToken(isAtEnd && JSON_NUMBER.test(`${numeral}0`));
    }
  }

  private endWord(word: string, isAtEnd: boolean): void {
    const value = LITERALS.get(word);
    if (this.expected === "key") {
      this.expected = "colon";
      this.listener.dialect("bare-key", this.tokenStart);
      this.listener.bareKey(word);
    } else if (value === undefined) {
      this.stopInToken(isAtEnd && [...LITERALS.keys()].some((literal) => literal.startsWith(word)));
    } else {
      if (word !== String(value)) this.listener.dialect("python-literal", this.tokenStart);
      this.endValue();
      if (!this.stopped) this.listener.literal(value);
    }
  }

  private endFence(fence: string, isAtEnd: boolean): boolean {
    this.fence = fence;
    if (fence.length < SHORTEST_FENCE) this.stopInToken(isAtEnd);
    else this.listener.dialect("code-fence", this.tokenStart);
    return !this.stopped;
  }

  private endClosingFence(fence: string, isAtEnd: boolean): void {
    if (fence.length >= this.fence.length) this.expected = "nothing";
    else this.stop(isAtEnd ? "cut-text" : "expected-end", this.tokenStart + fence.length);
  }

  /** A token that is no value was cut if the text ends where more could have made it one. */
  private stopInToken(isCut: boolean): void {
    if (isCut) this.stop("cut-text", this.tokenStart + this.tokenText.length);
    else this.stop("expected-value", this.tokenStart);
  }

  private stopAt(code: ProblemCode, at: number): number {
    this.stop(code, this.offset + at);
    return at;
  }

  private get isInArray(): boolean {
    return this.containers[this.containers.length - 1] === true;
  }
}

const ignore = (): void => {};

/** A scanner for those who only ask whether text is well formed so far, and whether it is whole. */
export function silentScanner(): Scanner {
  return new Scanner({
    valueStart: ignore,
    open: ignore,
    close: ignore,
    comma: ignore,
    stringStart: ignore,
    stringText: ignore,
    stringEnd: ignore,
    bareKey: ignore,
    number: ignore,
    literal: ignore,
    dialect: ignore,
  });
}

// Splits a log into its records as it streams: JSON Lines, one record or an array of them, pretty-printed or not.
import type * as kit from "../../kit.js";
import { LARGEST_SIZE, sizeOf } from "../heap.js";
import { objectIn } from "./json.js";

/** A record and the line where it starts, from 1. It has no `value` if it is broken, or too large for the heap. */
export interface LogRecord {
  line: number;
  value: kit.Fields | undefined;
  /** As `sizeOf` gives it. */
  size: number;
}

/** What may stand between records. */
const BETWEEN = " \t\r\n\ufeff[],";
const PLAIN_TEXT = /[^"\\\n]*/y;

export async function* recordsOf(chunks: AsyncIterable<string>): AsyncGenerator<LogRecord> {
  const splitter = new Splitter();
  for await (const chunk of chunks) yield* splitter.push(chunk);
  yield* splitter.end();
}

class Splitter {
  private state: "between" | "junk" | "record" | "string" | "escape" = "between";
  private line = 1;
  private startsLine = true;
  private depth = 0;
  /** The last character outside strings that is not white space. */
  private last = "";
  private open = { line: 0, size: 0, pieces: [] as string[] };

  *push(chunk: string): Generator<LogRecord> {
    let from = 0;
    for (let at = 0; at < chunk.length; at++) {
      if (this.state === "string") {
        PLAIN_TEXT.lastIndex = at;
        PLAIN_TEXT.test(chunk);
        at = PLAIN_TEXT.lastIndex;
        if (at === chunk.length) break;
      }
      const character = chunk[at] as string;
      if (this.showsCut(character)) yield* this.close(chunk.slice(from, at));
      if (this.state !== "between") {
        if (this.endsAt(character)) yield* this.close(chunk.slice(from, at + 1));
      } else if (character === "{") {
        [from, this.state, this.depth, this.last] = [at, "record", 1, character];
        this.open = { line: this.line, size: 0, pieces: [] };
      } else if (!BETWEEN.includes(character)) {
        this.state = "junk";
        yield { line: this.line, value: undefined, size: 0 };
      }
      this.startsLine = character === "\n";
      if (this.startsLine) this.line++;
    }
    if (this.isInRecord) this.keep(chunk.slice(from));
  }

  *end(): Generator<LogRecord> {
    if (this.isInRecord) yield* this.close("");
  }

  private get isInRecord(): boolean {
    return this.state !== "between" && this.state !== "junk";
  }

  /** No string holds a line break, and no record goes on with a brace where it has just had a value. */
  private showsCut(character: string): boolean {
    if (this.state === "record") return character === "{" && this.startsLine && !"[,:".includes(this.last);
    return character === "\n" && this.isInRecord;
  }

  /** Follows one character, and says whether it closes the record. */
  private endsAt(character: string): boolean {
    const { state } = this;
    if (state === "junk") this.state = character === "\n" ? "between" : state;
    else if (state === "escape") this.state = "string";
    else if (state === "string") this.state = character === "\\" ? "escape" : "record";
    else if (character > " ") {
      this.last = character;
      if (character === '"') this.state = "string";
      else if (character === "{" || character === "[") this.depth++;
      else if (character === "}" || character === "]") return --this.depth === 0;
    }
    return false;
  }

  private keep(piece: string): void {
    this.open.size += sizeOf(piece);
    if (this.open.size <= LARGEST_SIZE) this.open.pieces.push(piece);
    else this.open.pieces = [];
  }

  private *close(piece: string): Generator<LogRecord> {
    this.keep(piece);
    this.state = "between";
    const { line, size, pieces } = this.open;
    const text = pieces.splice(0).join("");
    const value = objectIn(text);
    if (value || text === "" || /^\{\s*\n/.test(text)) {
      yield { line, value, size };
      return;
    }
    // A line that was cut after a comma has taken the next ones with it.
    for (const [offset, own] of text.split("\n").entries())
      if (own.trim() !== "") yield { line: line + offset, value: objectIn(own), size: sizeOf(own) };
  }
}

import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { styleText } from "node:util";

/** The part of `process` that a command uses. */
export type Terminal = Pick<NodeJS.Process, "stdout" | "stderr" | "on">;

// A log's text stays text: nothing of it may move the cursor, change colours or turn a line round.
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/gu;

/** CI systems take orders from a job's output: a line that starts with `::error::`, or `##[error]` or `##vso[` anywhere. */
const LEADING_COLON = /^(\s*):/;
const HASH_OF_COMMAND = /#(?=#\w{0,16}\[)/g;

const escaped = (character: string): string =>
  character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");

/** Text on one line, with each control character and each start of a command written as an escape. JSON stays JSON. */
export function printable(text: string): string {
  return text
    .replace(UNPRINTABLE, escaped)
    .replace(HASH_OF_COMMAND, escaped)
    .replace(LEADING_COLON, `$1${escaped(":")}`);
}

/** Printable text, shortened in the middle to fit a column. */
export function fitted(text: string, width: number): string {
  const characters = [...printable(text)];
  const head = width >> 1;
  return characters.length <= width
    ? characters.join("")
    : [...characters.slice(0, head), "…", ...characters.slice(head + 1 - width)].join("");
}

/** Arguments can be glued to a name, so only its first word is kept. It is copied, or it would keep them all alive. */
export const firstWord = (name: string): string =>
  [...(/^[\p{L}\w.:/-]{0,128}/u.exec(name.trim())?.[0] ?? "")].join("");

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export type Paint = (style: "bold" | "red" | "yellow", text: string) => string;

export function paintFor(stream: NodeJS.WriteStream): Paint {
  return stream.isTTY && stream.hasColors() ? styleText : (_, text) => text;
}

const PROGRESS_STEP = 20e6;

/** Counts bytes, and says so for each 20 MB. */
export function progress(stream: NodeJS.WriteStream): (bytes: number) => void {
  let read = 0;
  return (bytes) => {
    const steps = Math.floor(read / PROGRESS_STEP);
    read += bytes;
    if (Math.floor(read / PROGRESS_STEP) > steps) stream.write(`${Math.floor(read / 1e6)} MB read\n`);
  };
}

export async function print(lines: Iterable<string>, stream: NodeJS.WriteStream): Promise<void> {
  const ended = Readable.from(lines).map((line: string) => `${line}\n`);
  await pipeline(ended, stream, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` may have seen enough.
    if (error.code !== "EPIPE") throw error;
  });
}

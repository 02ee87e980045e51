// A stream of server-sent events, cut into events that keep their own text. A parser's library gives only their data.
import * as kit from "../../kit.js";
import { editedJson } from "./json-edit.js";

/** An event, or a comment. */
export interface Event {
  /** Its text as it came, up to and with the blank line after it. */
  raw: string;
  data: string;
  /** Its lines that are neither data nor comments. */
  otherLines: string[];
  /** What its data parses to, if that is an object. */
  chunk: kit.Fields | undefined;
  isError: boolean;
}

export const END: Event = eventOf("data: [DONE]\n\n");

/** An event that is longer than the gate's limit on a call, with room for its escapes, is no event. */
const LONGEST_EVENT = 2 ** 26;
/** Two line ends in a row. A `\r` at the end of what has come may be half of one. */
const BLANK_LINE = /(?:\r\n|\n|\r(?=[^\n])){2}/g;
/** A comment keeps a connection alive, so it does not wait for a blank line. */
const LINE_ENDS = /[\r\n]+/g;

export const isComment = ({ raw }: Event): boolean => startsComment(raw);
export const isEnd = ({ data }: Event): boolean => data.startsWith("[DONE]");

/** A further blank line counts as one too. */
function startsComment(text: string): boolean {
  return text[0] === ":" || text[0] === "\n" || text[0] === "\r";
}

function eventOf(raw: string): Event {
  const lines = linesOf(raw);
  const data = lines
    .flatMap((line) => (line.startsWith("data:") ? line.slice("data:".length) : []))
    .join("\n")
    .trim();
  const chunk = data.startsWith("{") ? kit.strictObject(data) : undefined;
  const isNamedError = lines.includes("event: error") || lines.includes("event:error");
  const otherLines = lines.filter((line) => !line.startsWith("data:") && !line.startsWith(":"));
  return {
    raw,
    data,
    otherLines,
    chunk,
    isError: Boolean(chunk && kit.reportedError(chunk)) || isNamedError,
  };
}

/** Trimming also takes off a byte order mark. */
function linesOf(raw: string): string[] {
  return raw.trim().split(/\r\n?|\n/);
}

/** An event of the gate's own. */
export function ownEvent(chunk: kit.Fields): Event {
  return eventOf(`data: ${JSON.stringify(chunk)}\n\n`);
}

/** The event with another chunk. It keeps its other lines, and the bytes of all that has not changed. */
export function withChunk(event: Event, chunk: kit.Fields): Event {
  if (chunk === event.chunk) return event;
  const data = editedJson(event.data, event.chunk, chunk).replaceAll("\n", " ");
  const others = linesOf(event.raw).filter((line) => !line.startsWith("data:"));
  return eventOf(`${[...others, `data: ${data}`].join("\n")}\n\n`);
}

/** Takes the bytes of a stream, split anywhere, and gives its events. */
export class EventSplitter {
  private readonly decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  /** The event so far, less its last few characters. They may start a blank line, so they are searched again. */
  private start = "";
  private tail = "";
  private isInComment = false;

  /** Without bytes the stream has ended, and what is left is an event: some servers leave out the last blank line. */
  push(bytes?: Uint8Array): Event[] {
    const text = this.tail + this.decoder.decode(bytes, { stream: bytes !== undefined });
    const events: Event[] = [];
    let from = 0;
    while (from < text.length) {
      if (this.start === "") this.isInComment = startsComment(text[from] as string);
      const ending = this.isInComment ? LINE_ENDS : BLANK_LINE;
      ending.lastIndex = from;
      if (!ending.test(text) && bytes) break;
      const end = ending.lastIndex || text.length;
      events.push(eventOf(this.start + text.slice(from, end)));
      [this.start, from] = ["", end];
    }
    const tailStart = Math.max(from, text.length - 3);
    this.start += text.slice(from, tailStart);
    this.tail = text.slice(tailStart);
    if (this.start.length > LONGEST_EVENT) throw new Error("toolgate: an event of the server's is too long.");
    return events;
  }
}

/** The adapter takes only what is a chunk by its shape. */
export function forAdapter({ isError }: Event, chunk: kit.Fields): kit.Fields {
  if (isError) return { error: kit.reportedError(chunk) ?? chunk };
  return Array.isArray(chunk.choices) ? chunk : { ...chunk, choices: [] };
}

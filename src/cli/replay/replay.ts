import type * as kit from "../../kit.js";
import type { Copies } from "./copies.js";
import { reasonOf, textOf } from "./files.js";
import { atif } from "./formats/atif.js";
import { claudeCode } from "./formats/claude-code.js";
import { codex } from "./formats/codex.js";
import { conversations } from "./formats/conversations.js";
import { exchanges } from "./formats/exchanges.js";
import { openTelemetry } from "./formats/open-telemetry.js";
import { pi } from "./formats/pi.js";
import type { Judge } from "./judge.js";
import { type FormatReader, Log } from "./log.js";
import { recordsOf } from "./records.js";
import type { Tally } from "./tally.js";

/** Content decides the format: the first of these that knows a record reads it. */
const FORMATS = [claudeCode, codex, pi, atif, exchanges, conversations, openTelemetry];

/** Reads one file into the tally. `onRead` gets the number of bytes of each piece. */
export async function replayFile(
  file: string,
  { judge, tally, copies }: { judge: Judge; tally: Tally; copies: Copies },
  onRead: (bytes: number) => void,
): Promise<void> {
  let hasTurns = false;
  const log = new Log(
    (logged) => {
      hasTurns = true;
      const own = copies.ownPart(file, logged);
      if (!own) return;
      const judged = judge.judge(own);
      if (judged) tally.add(file, own, judged);
      else unread(own.line);
    },
    (words) => tally.notes.add(words),
  );
  const readers = FORMATS.map((format) => format(log));
  /** Records that no reader knows, but that have a `type`. They are bookkeeping if the file's format has such. */
  const typed = { count: 0, firstLine: 0, areBookkeeping: false };
  function unread(line: number, count = 1): void {
    tally.unreadLines += count;
    tally.firstUnread ??= `${file}:${line}`;
  }

  function take(record: kit.Fields, line: number, size: number): void {
    const reader: FormatReader | undefined = readers.find((one) => one.take(record, line, size));
    typed.areBookkeeping ||= reader?.hasTypes === true;
    if (!log.settle(record) || (!reader && typeof record.type !== "string")) unread(line);
    else if (!reader && typed.count++ === 0) typed.firstLine = line;
  }

  async function* chunks(): AsyncGenerator<string> {
    try {
      for await (const chunk of textOf(file)) {
        onRead(Buffer.byteLength(chunk));
        yield chunk;
      }
    } catch (error) {
      tally.skip(file, reasonOf(error));
    }
  }

  for await (const { line, value, size } of recordsOf(chunks())) {
    try {
      if (value) take(value, line, size);
      else unread(line);
    } catch {
      // A reader or an adapter found it broken. Their words are not shown, since they may quote it.
      log.settle(undefined);
      unread(line);
    }
  }
  for (const reader of readers) reader.end?.();
  if (typed.count > 0 && !typed.areBookkeeping) unread(typed.firstLine, typed.count);
  tally.files++;
  if (!hasTurns && !tally.skipped.has(file)) tally.unreadFiles.push(file);
}

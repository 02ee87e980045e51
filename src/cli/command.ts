import { resolve } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type Command, commandOf, HELP } from "./options.js";
import { Copies } from "./replay/copies.js";
import { filesAt } from "./replay/files.js";
import { Judge } from "./replay/judge.js";
import { replayFile } from "./replay/replay.js";
import { caveats, jsonReport, textReport } from "./replay/report.js";
import { Tally } from "./replay/tally.js";
import { paintFor, printable, progress } from "./terminal.js";

type Streams = Record<"stdout" | "stderr", NodeJS.WriteStream>;

/** Runs the command line, and gives the exit code. */
export async function run(args: string[], streams: Streams): Promise<number> {
  try {
    const command = commandOf(args);
    if (command) return await replay(command, streams);
    await print([HELP], streams.stdout);
    return 0;
  } catch (error) {
    streams.stderr.write(`toolgate: ${printable((error as Error).message)}\n`);
    return 2;
  }
}

async function replay(command: Command, { stdout, stderr }: Streams): Promise<number> {
  const tally = new Tally(command.show);
  const judge = new Judge(command.gateOptions, command.tools, () =>
    tally.notes.add(
      "Some of the log's own schemas are broken, and their tools were taken to accept any object.",
    ),
  );
  const copies = new Copies(() =>
    tally.notes.add("There were too many calls to remember, so a fork's may count twice."),
  );
  const onRead = progress(stderr);
  const found = command.paths.flatMap((path) => filesAt(path, (skipped, why) => tally.skip(skipped, why)));
  const files = new Map(found.map((file) => [resolve(file), file]));
  if (command.toolsFile) files.delete(resolve(command.toolsFile));
  for (const file of files.values()) await replayFile(file, { judge, tally, copies }, onRead);

  if (command.json) await print(caveats(tally), stderr);
  await print(command.json ? jsonReport(tally) : textReport(tally, paintFor(stdout), command.show), stdout);
  if (tally.turns === 0)
    throw new Error("Found no model turn, so nothing was checked. --help lists the formats.");
  return command.check && (tally.findings.length > 0 || !tally.isWhole) ? 1 : 0;
}

async function print(lines: Iterable<string>, stream: NodeJS.WriteStream): Promise<void> {
  const ended = Readable.from(lines).map((line: string) => `${line}\n`);
  await pipeline(ended, stream, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` may have seen enough.
    if (error.code !== "EPIPE") throw error;
  });
}

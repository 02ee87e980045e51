import { resolve } from "node:path";
import { paintFor, print, progress, type Terminal } from "../terminal.js";
import { Copies } from "./copies.js";
import { filesAt } from "./files.js";
import { Judge } from "./judge.js";
import type { ReplayOptions } from "./options.js";
import { replayFile } from "./replay.js";
import { caveats, jsonReport, textReport } from "./report.js";
import { Tally } from "./tally.js";

/** Reads the logs and prints the report. It gives the exit code. */
export async function replay(options: ReplayOptions, { stdout, stderr }: Terminal): Promise<number> {
  const tally = new Tally(options.show);
  const judge = new Judge(options.gateOptions, options.tools, () =>
    tally.notes.add(
      "Some of the log's own schemas are broken, and their tools were taken to accept any object.",
    ),
  );
  const copies = new Copies(() =>
    tally.notes.add("There were too many calls to remember, so a fork's may count twice."),
  );
  const onRead = progress(stderr);
  const found = options.paths.flatMap((path) => filesAt(path, (skipped, why) => tally.skip(skipped, why)));
  const files = new Map(found.map((file) => [resolve(file), file]));
  if (options.toolsFile) files.delete(resolve(options.toolsFile));
  for (const file of files.values()) await replayFile(file, { judge, tally, copies }, onRead);

  if (options.json) await print(caveats(tally), stderr);
  await print(options.json ? jsonReport(tally) : textReport(tally, paintFor(stdout), options.show), stdout);
  if (tally.turns === 0)
    throw new Error("Found no model turn, so nothing was checked. --help lists the formats.");
  return options.check && (tally.findings.length > 0 || !tally.isWhole) ? 1 : 0;
}

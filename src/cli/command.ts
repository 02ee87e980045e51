import { replay } from "./replay/command.js";
import { HELP, replayOptions } from "./replay/options.js";
import { print, printable, type Terminal } from "./terminal.js";

/** Runs the command line, and gives the exit code. */
export async function run([name, ...args]: string[], terminal: Terminal): Promise<number> {
  async function help(text: string): Promise<number> {
    await print([text], terminal.stdout);
    return 0;
  }
  try {
    if (name === "replay") {
      const options = replayOptions(args);
      return await (options ? replay(options, terminal) : help(HELP));
    }
    if (name === "--help" || name === "-h") return await help(HELP);
    throw new Error('The command is "toolgate replay PATH...". See "toolgate replay --help".');
  } catch (error) {
    terminal.stderr.write(`toolgate: ${printable((error as Error).message)}\n`);
    return 2;
  }
}

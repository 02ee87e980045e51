import { HELP as PROXY_HELP, proxyOptions } from "./proxy/options.js";
import { replay } from "./replay/command.js";
import { HELP as REPLAY_HELP, replayOptions } from "./replay/options.js";
import { print, printable, type Terminal } from "./terminal.js";

/** Runs the command line, and gives the exit code. */
export async function run([name, ...args]: string[], terminal: Terminal): Promise<number> {
  async function help(text: string): Promise<number> {
    await print([text], terminal.stdout);
    return 0;
  }
  try {
    if (name === "proxy") {
      const options = proxyOptions(args);
      // Nothing else loads the server library.
      return await (options
        ? (await import("./proxy/command.js")).proxy(options, terminal)
        : help(PROXY_HELP));
    }
    if (name === "replay") {
      const options = replayOptions(args);
      return await (options ? replay(options, terminal) : help(REPLAY_HELP));
    }
    if (name === "--help" || name === "-h") return await help(`${PROXY_HELP}\n\n${REPLAY_HELP}`);
    throw new Error(
      'The commands are "toolgate proxy URL" and "toolgate replay PATH...". See "toolgate --help".',
    );
  } catch (error) {
    terminal.stderr.write(`toolgate: ${printable((error as Error).message)}\n`);
    return 2;
  }
}

import type { GateOptions } from "../../index.js";
import { FLAG, gateOptionsOf, parse, SHARED_OPTIONS, TEXT } from "../options.js";

export const HELP = `Usage: toolgate proxy URL [options]

Stands between an agent and the model server at URL, and checks the tool calls in Chat Completions
responses. It prints the base URL to give your agent, and runs until you press Ctrl-C.

  --port NUMBER     the port to listen on: 8787 by default, or 0 for any free one
  --host ADDRESS    the address to listen on: 127.0.0.1 by default
  --observe         change nothing, and only print what the gate would have done
  --repairs PRESET  extended (the default), narrow or none
  --screens PRESET  default, strict or none
  -h, --help        show this

It exits with 2 after a mistake, or if it cannot listen.

Examples:
  toolgate proxy http://127.0.0.1:11434/v1
  toolgate proxy http://127.0.0.1:8080/v1 --port 9000 --observe`;

export interface ProxyOptions {
  /** The base URL of the model server. */
  server: URL;
  port: number;
  host: string;
  isObserving: boolean;
  gateOptions: GateOptions;
}

const OPTIONS = { ...SHARED_OPTIONS, port: TEXT, host: TEXT, observe: FLAG };

/** What the arguments ask for, or nothing for help. A mistake throws an error that says what to do. */
export function proxyOptions(args: string[]): ProxyOptions | undefined {
  const { values, positionals } = parse("proxy", args, OPTIONS);
  if (values.help) return undefined;
  const { port = "8787", host = "127.0.0.1" } = values;
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65535)
    throw new Error(`--port takes a number from 0 to 65535, not "${port}".`);
  // To Node, an empty address means every address.
  if (host.trim() === "") throw new Error("--host takes an address, such as 127.0.0.1 or 0.0.0.0.");
  return {
    server: serverIn(positionals),
    port: Number(port),
    host,
    isObserving: values.observe,
    gateOptions: gateOptionsOf(values),
  };
}

/** These messages do not repeat the argument, since it may hold a key. */
function serverIn([text = "", ...others]: string[]): URL {
  const url = others.length === 0 && URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw new Error(
      'Give the base URL of one model server, such as http://127.0.0.1:11434/v1. See "toolgate proxy --help".',
    );
  if (url.username || url.password || url.search)
    throw new Error(
      "Leave the user name, password and query out of the URL. Give them to your agent, and the proxy passes them on.",
    );
  return url;
}

import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import type { Terminal } from "../terminal.js";
import { handlerFor } from "./handler.js";
import { Journal } from "./journal.js";
import { isLoopback } from "./loopback.js";
import type { ProxyOptions } from "./options.js";

/** Serves until Ctrl-C or SIGTERM, and gives the exit code. */
export async function proxy(options: ProxyOptions, terminal: Terminal): Promise<number> {
  const { stdout, stderr } = terminal;
  const listener = await listen(options);
  const { address, port } = listener.address() as AddressInfo;
  const isEverywhere = address === "0.0.0.0" || address === "::";
  const host = isEverywhere ? "127.0.0.1" : isIPv6(address) ? `[${address}]` : address;
  const own = new URL(`http://${host}:${port}`);
  if (own.origin === options.server.origin.replace("//localhost:", "//127.0.0.1:")) {
    listener.close();
    throw new Error("That URL is the proxy's own. Give the model server's, or choose another --port.");
  }

  const journal = new Journal(stderr, options.isObserving);
  listener.on("request", handlerFor(options, isLoopback(address), journal));
  // Serving goes on if whoever read the log has gone, or if one connection could not be accepted.
  for (const emitter of [stdout, stderr, listener]) emitter.on("error", () => {});
  // The listeners stay, since npx passes on a signal that the proxy has already had from the terminal.
  const interrupted = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"] as const) terminal.on(signal, resolve);
  });
  const verb = options.isObserving ? "Observing" : "Checking";
  stderr.write(`${verb} the model's tool calls until you press Ctrl-C. Give your agent this base URL:\n`);
  stdout.write(`${own.origin}${options.server.pathname.replace(/\/$/, "")}\n`);

  await interrupted;
  listener.close();
  listener.closeAllConnections();
  stderr.write(`${journal.summary()}\n`);
  return 0;
}

async function listen({ host, port }: ProxyOptions): Promise<Server> {
  // There is no time limit. An idle connection stays too, or closing it could cross an agent's next request.
  const listener = createServer({
    requestTimeout: 0,
    headersTimeout: 0,
    keepAliveTimeout: 0,
    // TCP's own probes find the clients that have vanished.
    keepAlive: true,
    keepAliveInitialDelay: 60_000,
  });
  try {
    await once(listener.listen(port, host), "listening");
    return listener;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE" || code === "EACCES") {
      const why = code === "EACCES" ? "needs more rights" : "is in use";
      throw new Error(`Port ${port} ${why}. Choose another with --port, or let --port 0 pick one.`);
    }
    throw new Error(
      `Cannot listen on ${host} (${code}). Give --host an address of this machine, such as 127.0.0.1.`,
    );
  }
}

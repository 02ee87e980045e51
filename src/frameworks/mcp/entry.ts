import * as kit from "../../kit.js";
import { Connection, type Transport } from "./connection.js";
import { judgeWith } from "./tools.js";

interface Server {
  connect(transport: Transport): Promise<void>;
  readonly transport?: Transport | undefined;
}

/**
 * Puts the gate into an `McpServer` or a low-level `Server`, of version 1 or 2 of the SDK, and gives the same
 * server back. Each call is coerced and validated first, and a bad one is answered with an `isError` result.
 *
 * @example
 * await gateServer(server).connect(new StdioServerTransport());
 */
export function gateServer<Gated extends { connect(transport: never): Promise<void> }>(
  server: Gated,
  options?: kit.FrameworkOptions,
): Gated {
  const inner = (kit.fieldsOf(server).server ?? server) as Server;
  if (typeof inner?.connect !== "function") {
    throw new TypeError("toolgate: gateServer takes an McpServer or a Server of the MCP SDK.");
  }
  const entry = new kit.Entry(options);
  const judge = judgeWith(entry, server);
  if (inner.transport) Connection.intercept(inner.transport, judge, entry);

  const connect = inner.connect.bind(inner);
  function gatedConnect(transport: Transport): Promise<void> {
    // The server has set its handlers by the time it starts the transport, and no message has come yet.
    const { start } = transport;
    transport.start = () => {
      transport.start = start;
      Connection.intercept(transport, judge, entry);
      return transport.start();
    };
    return connect(transport);
  }
  // Like the method that it replaces, it is not enumerable.
  Object.defineProperty(inner, "connect", { value: gatedConnect, writable: true, configurable: true });
  return server;
}

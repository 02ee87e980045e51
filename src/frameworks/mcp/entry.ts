import type { ToolSpec } from "../../index.js";
import * as kit from "../../kit.js";
import { Connection, type Transport } from "./connection.js";
import { inputSchemaOf, judgeWith } from "./tools.js";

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
  inner.connect = (transport) => {
    // The server has set its handlers by the time it starts the transport, and no message has come yet.
    const { start } = transport;
    transport.start = () => {
      transport.start = start;
      Connection.intercept(transport, judge, entry);
      return transport.start();
    };
    return connect(transport);
  };
  return server;
}

/**
 * Makes the argument of `createGate` from a server's list of tools, for a host. Pass `onInvalidTool` too, so that
 * one broken schema costs only its own tool.
 *
 * @example
 * const gate = createGate(mcpTools(await client.listTools()), { onInvalidTool: console.warn });
 */
export function mcpTools(list: {
  tools: readonly { name: string; description?: string | undefined; inputSchema?: object | undefined }[];
}): Record<string, ToolSpec> {
  if (!Array.isArray(list?.tools)) throw new TypeError("toolgate: mcpTools takes the result of listTools().");
  return Object.fromEntries(
    list.tools.map(({ name, description, inputSchema }) => [
      name,
      { schema: inputSchemaOf(inputSchema), description: description ?? undefined },
    ]),
  );
}

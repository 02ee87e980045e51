import { Server as Server1 } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { McpServer as McpServer2, Server as Server2 } from "@modelcontextprotocol/server";
import { gateServer } from "toolgate/mcp";
import { z } from "zod";
import { zodTools } from "./tools.js";

const info = { name: "server", version: "1" };
const options = { aliases: { read: { path: "paths" } } };
const echo = (args) => ({ content: [{ type: "text", text: JSON.stringify(args) }] });
const later = z.object({ ids: z.array(z.number()) });

// Each server echoes its arguments. Calling `grow` adds the tool `later`, and `state` outlives a connection.

function highLevel(McpServer, state) {
  const server = gateServer(new McpServer(info), options);
  for (const [name, inputSchema] of Object.entries(zodTools))
    server.registerTool(name, { inputSchema }, echo);
  const added = server.registerTool("later", { inputSchema: later }, echo);
  if (!state.hasGrown) added.disable();
  server.registerTool("grow", {}, () => {
    state.hasGrown = true;
    added.enable();
    return echo({});
  });
  return server;
}

function lowLevel(Server, [list, call], state) {
  const server = new Server(info, { capabilities: { tools: {} } });
  const schemas = () => ({ ...zodTools, grow: z.object({}), ...(state.hasGrown && { later }) });
  const broken = {
    name: "broken",
    inputSchema: { type: "object", properties: { a: { $ref: "#/missing" } } },
  };
  // Two pages, the first of which holds a schema that is broken.
  server.setRequestHandler(list, ({ params }) =>
    params?.cursor
      ? {
          tools: Object.entries(schemas()).map(([name, schema]) => ({
            name,
            inputSchema: z.toJSONSchema(schema, { io: "input" }),
          })),
        }
      : { tools: [broken], nextCursor: "2" },
  );
  server.setRequestHandler(call, ({ params }) => {
    state.hasGrown ||= params.name === "grow";
    return echo(params.name === "shout" ? zodTools.shout.parse(params.arguments) : params.arguments);
  });
  return gateServer(server, options);
}

export const servers = {
  "v1 McpServer": (state) => highLevel(McpServer1, state),
  "v1 Server": (state) => lowLevel(Server1, [ListToolsRequestSchema, CallToolRequestSchema], state),
  "v2 McpServer": (state) => highLevel(McpServer2, state),
  "v2 Server": (state) => lowLevel(Server2, ["tools/list", "tools/call"], state),
};

import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { servers } from "./mcp-servers.js";

const kind = process.argv[2];
if (kind.startsWith("v1")) await servers[kind]({}).connect(new StdioServerTransport());
else serveStdio(() => servers[kind]({}));

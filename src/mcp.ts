export { gateServer } from "./frameworks/mcp/entry.js";
export { type McpHostOptions, mcpHost, mcpTools } from "./frameworks/mcp/host.js";
export { mcpResult } from "./frameworks/mcp/result.js";
export type { FrameworkOptions } from "./kit.js";

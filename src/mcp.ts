export { gateServer } from "./frameworks/mcp/entry.js";
export { mcpHost, mcpTools } from "./frameworks/mcp/host.js";
export { mcpResult } from "./frameworks/mcp/result.js";
export type { FrameworkOptions } from "./kit.js";

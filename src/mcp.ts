export { gateServer, mcpTools } from "./frameworks/mcp/entry.js";
export type { FrameworkOptions } from "./kit.js";

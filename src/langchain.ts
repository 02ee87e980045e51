export { type GateMiddlewareOptions, gateMiddleware } from "./frameworks/langchain/entry.js";
export type { FrameworkOptions } from "./kit.js";

export { type GateAgentOptions, gateAgent } from "./frameworks/openai-agents/entry.js";
export type { FrameworkOptions } from "./kit.js";

export { type GateLifecycleOptions, gateLifecycle } from "./frameworks/agent-kit/entry.js";
export type { FrameworkOptions } from "./kit.js";

export { type GatedGraph, gateGraph } from "./frameworks/langchain/graph.js";
export type { FrameworkOptions } from "./kit.js";

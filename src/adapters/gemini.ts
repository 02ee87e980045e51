export type { StreamOptions } from "./common/stream.js";
export type { ProviderTurn, ReadOptions } from "./common/turn.js";
export { gemini } from "./gemini/generate-content.js";
export { interactions } from "./gemini/interactions.js";

export { messages } from "./anthropic/messages.js";
export type { StreamOptions } from "./common/stream.js";
export type { ProviderTurn, ReadOptions } from "./common/turn.js";

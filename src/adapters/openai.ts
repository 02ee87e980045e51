export type { StreamOptions } from "./common/stream.js";
export type { ProviderTurn, ReadOptions } from "./common/turn.js";
export { chat } from "./openai/chat.js";
export { responses } from "./openai/responses.js";

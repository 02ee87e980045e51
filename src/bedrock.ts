export type { PreviewEvent, ProviderTurn, ReadOptions, StreamOptions } from "./kit.js";
export { converse } from "./providers/converse/adapter.js";

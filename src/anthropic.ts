export type {
  HistoryChange,
  MendOptions,
  PreviewEvent,
  ProviderTurn,
  ReadOptions,
  StreamOptions,
} from "./kit.js";
export { messages } from "./providers/messages/adapter.js";

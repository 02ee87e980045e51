export type {
  HistoryChange,
  MendOptions,
  PreviewEvent,
  ProviderTurn,
  ReadOptions,
  StreamOptions,
} from "./kit.js";
export { converse } from "./providers/converse/adapter.js";

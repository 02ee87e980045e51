export type {
  HistoryChange,
  MendOptions,
  PreviewEvent,
  ProviderTurn,
  ReadOptions,
  StreamOptions,
} from "./kit.js";
export { ollama } from "./providers/ollama/adapter.js";

export type {
  HistoryChange,
  MendOptions,
  PreviewEvent,
  ProviderTurn,
  ReadOptions,
  Step,
  StepRunOptions,
  StepsOptions,
  StreamOptions,
} from "./kit.js";
export { ollama } from "./providers/ollama/adapter.js";

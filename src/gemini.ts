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
export { gemini } from "./providers/generate-content/adapter.js";
export { interactions } from "./providers/interactions/adapter.js";

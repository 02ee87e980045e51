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
export { messages } from "./providers/messages/adapter.js";

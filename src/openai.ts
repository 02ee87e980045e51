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
export { chat } from "./providers/chat/adapter.js";
export { responses } from "./providers/responses/adapter.js";

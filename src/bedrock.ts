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
export { converse } from "./providers/converse/adapter.js";

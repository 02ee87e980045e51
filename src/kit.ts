// All that the author of an adapter or a framework entry needs. The built-in ones import only this and the root.
export { digest } from "./base/digest.js";
export { tokenSentWith } from "./check/verdict.js";
export { EARLIER_TURNS, NO_REPLY, NoAnswer, ToolError } from "./feedback/messages.js";
export type { Adapter } from "./kit/adapters/adapter.js";
export {
  type Answer,
  answersOf,
  feedbackOf,
  type ReplyOptions,
  sendable,
  withAnswers,
} from "./kit/adapters/answers.js";
export { CallDeltas } from "./kit/adapters/call-deltas.js";
export {
  type DefinedTool,
  type Dialect,
  definedTools,
  type HasTools,
  type SchemaRules,
} from "./kit/adapters/definitions.js";
export { FinishReasons } from "./kit/adapters/finish-reasons.js";
export { append, extend, ownCopy } from "./kit/adapters/growing.js";
export type { PreviewEvent } from "./kit/adapters/live-calls.js";
export type { RenameOptions } from "./kit/adapters/naming.js";
export {
  type Assembler,
  assembleTurn,
  type Events,
  type StreamOptions,
  type StreamReport,
} from "./kit/adapters/stream.js";
export {
  factsOfError,
  type ProviderTurn,
  type ReadOptions,
  type TurnFacts,
  toCall,
  toTurn,
} from "./kit/adapters/turn.js";
export { chatFactsOf, chatUsageIn, isCustomCall } from "./kit/chat-fields.js";
export { Complaints, type Sending } from "./kit/complaints.js";
export { advertiseOffer, withConfirmKey } from "./kit/confirm-key.js";
export { type DecidedCall, Entry, type EntryTool, type FrameworkOptions } from "./kit/entries/entry.js";
export {
  failureCount,
  type HeldCall,
  NOT_RUN,
  type Note,
  noteOf,
  notRunNote,
  readNote,
} from "./kit/entries/notes.js";
export {
  type Fields,
  fieldsOf,
  firstAnswer,
  hasAlternatives,
  isFields,
  joinedText,
  nonEmpty,
  objectsIn,
  patched,
  strictObject,
  tokenCount,
  wrongShape,
} from "./kit/fields.js";
export {
  eachMessage,
  type HistoryChange,
  type HistoryForm,
  type HistoryRule,
  type Mended,
  type MendOptions,
} from "./kit/history/form.js";
export { mendHistory } from "./kit/history/mend.js";
export { JoinedSignal } from "./kit/joined-signal.js";
export { dataUrl, type Image, type PartWriters, portableContent, resultText } from "./kit/output.js";
export { outputCapOf } from "./kit/output-cap.js";
export { SchemaCache } from "./kit/schema-cache.js";
export { parseErrorReason, reportedError } from "./kit/server-errors.js";
export { readOptionsOf } from "./kit/steps/request.js";
export type { SpeltRight } from "./kit/steps/spelling.js";
export { stepsOf } from "./kit/steps/steps.js";
export type {
  Awaitable,
  EventOf,
  GateSource,
  RequestFacts,
  RequestForm,
  RequestWith,
  Send,
  Step,
  StepRunOptions,
  Steps,
  StepsOptions,
} from "./kit/steps/types.js";
export { inputJsonSchema } from "./schema/standard.js";

export type { Category, KnownCode } from "./base/codes.js";
export type {
  CallError,
  Finish,
  Issue,
  Limits,
  Path,
  Prepare,
  Refuse,
  Repair,
  RepairKind,
  Result,
  Round,
  Run,
  Screen,
  ScreenName,
  Skip,
  ToolCall,
  Turn,
  Verdict,
} from "./base/types.js";
export { coerceFirstStringArray, coerceToStringArray } from "./check/coerce/string-array.js";
export type { Fallback } from "./check/policy.js";
export { defaultScreens, strictScreens } from "./check/screens/screen.js";
export { createGate, type Gate, type RunOf } from "./gate/create-gate.js";
export type { ArgsOf } from "./gate/infer.js";
export type { GateOptions, ToolOptions } from "./gate/options.js";
export {
  looksTruncated,
  type ParseOptions,
  type ParseResult,
  parseArguments,
} from "./gate/parse-arguments.js";
export { ToolCallRefused } from "./gate/refused.js";
export {
  type Approval,
  type Content,
  content,
  type Handler,
  type Handlers,
  type RunOptions,
  runRound,
} from "./gate/run-round.js";
export type { Schema, ToolInfo, ToolSpec } from "./gate/tools.js";
export { type Change, createPreview, type Preview } from "./json/preview.js";
export { extendedRepairs, narrowRepairs } from "./json/repairs.js";
export type { StandardSchema } from "./schema/standard.js";

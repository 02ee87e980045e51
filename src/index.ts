export { type Content, content } from "./content.js";
export { createGate, type Gate, type RunOf } from "./gate/create-gate.js";
export type { ArgsOf } from "./gate/infer.js";
export type { GateOptions } from "./gate/options.js";
export { ToolCallRefused } from "./gate/refused.js";
export { type Approval, type Handler, type Handlers, type RunOptions, runRound } from "./gate/run-round.js";
export type { Schema, ToolInfo, ToolSpec } from "./gate/tools.js";
export { looksTruncated, type ParseOptions, type ParseResult, parseArguments } from "./parse-arguments.js";
export type { Fallback } from "./pipeline.js";
export { extendedRepairs, narrowRepairs } from "./repairs.js";
export type { StandardSchema } from "./schema/standard.js";
export { coerceFirstStringArray, coerceToStringArray } from "./string-array.js";
export type {
  CallError,
  Category,
  Finish,
  Issue,
  Limits,
  Path,
  Refuse,
  Repair,
  RepairKind,
  Result,
  Round,
  Run,
  Skip,
  ToolCall,
  Turn,
  Verdict,
} from "./verdict.js";

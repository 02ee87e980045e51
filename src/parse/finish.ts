import type { Finish } from "../verdict.js";
import { type Fault, fault } from "./fault.js";

export type Ending = "normal" | "cut" | "interrupted";

// An allowlist, because providers keep adding reasons and a new one is rarely good news.
const NORMAL = [
  "tool_calls",
  "stop",
  "tool_use",
  "end_turn",
  "completed",
  "requires_action",
  "tool-calls",
  "function_call",
  "stop_sequence",
];

const CUT = [
  "length",
  "max_tokens",
  "max_output_tokens",
  "max_messages",
  "model_context_window_exceeded",
  "reasoning_deadline_exceeded",
  "server_timeout",
  "continuation",
  "requires_continuation",
  "incomplete",
  "budget_exceeded",
];

const MALFORMED = [
  "malformed_function_call",
  "malformed_response",
  "malformed_tool_use",
  "malformed_model_output",
  "unexpected_tool_call",
  "schema_enforcement_failed",
];

/** `alsoNormal` is in lower case. */
export function endingOf(finish: Finish, alsoNormal: readonly string[] = []): Ending {
  const { finishReason, outputTokens, maxOutputTokens } = finish;
  if (finishReason !== undefined) {
    if (typeof finishReason !== "string") return "interrupted";
    const reason = finishReason.toLowerCase();
    if (CUT.includes(reason)) return "cut";
    if (!NORMAL.includes(reason) && !alsoNormal.includes(reason)) return "interrupted";
  }
  // Some servers label a turn that hit the cap as a normal end.
  return (outputTokens ?? -1) >= (maxOutputTokens ?? Infinity) ? "cut" : "normal";
}

/** Whether an interrupted turn was ended by the provider for a call that it could not read. */
export function reportsMalformedCall({ finishReason }: Finish): boolean {
  return MALFORMED.includes(String(finishReason).toLowerCase());
}

/** A cut spoils only the last call, which may parse all the same: servers and SDK helpers close cut text. */
export function endingFault(ending: Ending, isLastCall: boolean): Fault | undefined {
  if (ending === "normal") return undefined;
  if (ending !== "cut") return fault("interrupted");
  return isLastCall ? fault("cut-turn") : undefined;
}

import type { Ending } from "../check/context.js";
import type { Finish } from "../types.js";

/** The normal reasons that say that the turn holds calls. */
const ANNOUNCES_CALLS = [
  "tool_calls",
  "tool-calls",
  "tool_use",
  "tooluse",
  "function_call",
  "requires_action",
];

// An allowlist, because providers keep adding reasons and a new one is rarely good news.
const NORMAL = [...ANNOUNCES_CALLS, "stop", "end_turn", "completed", "stop_sequence"];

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
  "tool_use_failed",
  "function_call_filter",
];

/** Of several reasons, the worst decides. */
const SEVERITY: Record<Ending["kind"], number> = { normal: 0, cut: 1, interrupted: 2, malformed: 3 };

/** `alsoNormal` is in lower case. */
export function kindOfReason(reason: unknown, alsoNormal: readonly string[] = []): Ending["kind"] {
  if (reason === undefined) return "normal";
  if (typeof reason !== "string") return "interrupted";
  // Gemini's compatible API adds a detail: `function_call_filter: MALFORMED_FUNCTION_CALL`.
  const lower = reason.toLowerCase().replace(/^(function_call_filter):.*/s, "$1");
  if (NORMAL.includes(lower) || alsoNormal.includes(lower)) return "normal";
  if (CUT.includes(lower)) return "cut";
  return MALFORMED.includes(lower) ? "malformed" : "interrupted";
}

/** Judges all that a turn says of its end. Some servers label a turn that hit the cap as a normal end. */
export function endingOf(finish: Finish, alsoNormal?: readonly string[]): Ending {
  const stated = statedEnding(finish, alsoNormal);
  return stated.kind === "normal" && isAtCap(finish) ? { kind: "cut", reason: stated.reason } : stated;
}

/** A turn that the cap stopped passes it by a few tokens at most. One far beyond it was not held to it. */
function isAtCap({ outputTokens, reasoningTokens, isCountSummed, maxOutputTokens: cap }: Finish): boolean {
  // Local servers write -1 for no cap.
  if (!outputTokens || !cap || cap < 0 || isCountSummed) return false;
  const counts = [outputTokens, outputTokens - (reasoningTokens ?? 0)];
  return counts.some((count) => count >= cap && count <= cap + Math.max(4, cap / 100));
}

/** The same by its reasons alone. */
export function statedEnding(finish: Finish, alsoNormal?: readonly string[]): Ending {
  const { finishReason, rawFinishReason, finishReasons } = finish;
  let ending: Ending = { kind: kindOfReason(finishReason, alsoNormal), reason: finishReason };
  if (rawFinishReason !== undefined) {
    // A word that the gate does not know is left to the framework's translation.
    const kind = kindOfReason(rawFinishReason, alsoNormal);
    if (kind === "malformed" || (kind === "cut" && finishReason !== null))
      ending = { kind, reason: rawFinishReason };
  }
  for (const { reason, callCount } of finishReasons ?? []) {
    const kind = kindOfReason(reason, alsoNormal);
    const isEarlierCut =
      kind === "cut" && ending.kind === "cut" && callCount < (ending.callCount ?? Infinity);
    if (SEVERITY[kind] > SEVERITY[ending.kind] || isEarlierCut) ending = { kind, reason, callCount };
  }
  return ending;
}

/** A later reason of the stream does not take the announcement back. */
export function announcesCalls({ finishReason, finishReasons = [] }: Finish): boolean {
  return [finishReason, ...finishReasons.map(({ reason }) => reason)].some((reason) =>
    ANNOUNCES_CALLS.includes(`${reason}`.toLowerCase()),
  );
}

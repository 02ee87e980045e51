import type { Finish } from "../base/types.js";
import type { Ending } from "../check/context.js";

// Every reason here is folded: in lower case, and without separators.

/** The normal reasons that say that the turn holds calls. */
const ANNOUNCES_CALLS = ["toolcalls", "tooluse", "functioncall", "requiresaction"];

// An allowlist, because providers keep adding reasons and a new one is rarely good news.
const NORMAL = [...ANNOUNCES_CALLS, "stop", "endturn", "completed", "stopsequence", "eos"];

const CUT = [
  "length",
  "modellength",
  "maxtokens",
  "maxoutputtokens",
  "maxmessages",
  "modelcontextwindowexceeded",
  "reasoningdeadlineexceeded",
  "servertimeout",
  "continuation",
  "requirescontinuation",
  "incomplete",
  "budgetexceeded",
];

const MALFORMED = [
  "malformedfunctioncall",
  "malformedresponse",
  "malformedtooluse",
  "malformedmodeloutput",
  "unexpectedtoolcall",
  "schemaenforcementfailed",
  "toolusefailed",
  "functioncallfilter",
];

/** The reasons that a gate's options add, folded. */
export type OwnReasons = ReadonlyMap<string, "normal" | "cut">;

/** Gateways respell reasons: `max_tokens`, `maxTokens`, `MAX-TOKENS`. */
export function foldedReason(reason: string): string {
  return reason.toLowerCase().replace(/[\s_.-]/g, "");
}

/** Of several reasons, the worst decides. */
const SEVERITY: Record<Ending["kind"], number> = { normal: 0, cut: 1, interrupted: 2, malformed: 3 };

export function kindOfReason(reason: unknown, own?: OwnReasons): Ending["kind"] {
  if (reason === undefined) return "normal";
  if (typeof reason !== "string") return "interrupted";
  // Gemini's compatible API adds a detail: `function_call_filter: MALFORMED_FUNCTION_CALL`.
  const folded = foldedReason(reason).replace(/^(functioncallfilter):.*/, "$1");
  const kind = own?.get(folded);
  if (kind) return kind;
  if (NORMAL.includes(folded)) return "normal";
  if (CUT.includes(folded)) return "cut";
  return MALFORMED.includes(folded) ? "malformed" : "interrupted";
}

/** Judges all that a turn says of its end. Some servers label a turn that hit the cap as a normal end. */
export function endingOf(finish: Finish, own?: OwnReasons): Ending {
  const stated = statedEnding(finish, own);
  return stated.kind === "normal" && isAtCap(finish) ? { kind: "cut", reason: stated.reason } : stated;
}

/** A turn that the cap stopped passes it by a few tokens at most. One far beyond it was not held to it. */
function isAtCap({ outputTokens, reasoningTokens, isCountSummed, maxOutputTokens: cap }: Finish): boolean {
  // Local servers write -1 for no cap.
  if (!outputTokens || !cap || cap < 0 || isCountSummed) return false;
  const counts = [outputTokens, outputTokens - (reasoningTokens ?? 0)];
  return counts.some((count) => count >= cap && count <= cap + Math.max(4, cap / 100));
}

/** How the turn ended, ignoring token counts. */
export function statedEnding(finish: Finish, own?: OwnReasons): Ending {
  const { finishReason, rawFinishReason, finishReasons } = finish;
  let ending: Ending = { kind: kindOfReason(finishReason, own), reason: finishReason };
  if (rawFinishReason !== undefined) {
    // A word that the gate does not know is left to the framework's translation.
    const kind = kindOfReason(rawFinishReason, own);
    if (kind === "malformed" || (kind === "cut" && finishReason !== null))
      ending = { kind, reason: rawFinishReason };
  }
  for (const { reason, callCount } of finishReasons ?? []) {
    const kind = kindOfReason(reason, own);
    const isEarlierCut =
      kind === "cut" && ending.kind === "cut" && callCount < (ending.callCount ?? Infinity);
    if (SEVERITY[kind] > SEVERITY[ending.kind] || isEarlierCut) ending = { kind, reason, callCount };
  }
  return ending;
}

/** A later reason of the stream does not take the announcement back. */
export function announcesCalls({ finishReason, finishReasons = [] }: Finish): boolean {
  return [finishReason, ...finishReasons.map(({ reason }) => reason)].some((reason) =>
    ANNOUNCES_CALLS.includes(foldedReason(`${reason}`)),
  );
}

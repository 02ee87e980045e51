import type { JsonObject } from "../../json.js";
import { endingOf } from "../../parse/finish.js";
import { callOf, type Found } from "../common/turn.js";
import { fields, tokens, word } from "../common/wire.js";

/** The items that the client may have to answer, other than function and custom calls. */
export type OtherCallType =
  | "computer_call"
  | "local_shell_call"
  | "shell_call"
  | "apply_patch_call"
  | "mcp_approval_request"
  | "tool_search_call"
  | "video_metadata_call"
  | "video_read_call";

const RUNS_ON_CLIENT: Record<OtherCallType, (item: JsonObject) => boolean> = {
  computer_call: () => true,
  local_shell_call: () => true,
  apply_patch_call: () => true,
  mcp_approval_request: () => true,
  shell_call: ({ environment }) => (fields(environment).type ?? "local") === "local",
  tool_search_call: ({ execution }) => execution === "client",
  video_metadata_call: ({ execution }) => execution === "client",
  video_read_call: ({ execution, file_id }) => (execution ?? (file_id ? "server" : "client")) === "client",
};

/** Goes by type, not by shape: a hosted `mcp_call` has a name and arguments too. */
export function isCall({ type }: JsonObject): boolean {
  return type === "function_call" || type === "custom_tool_call";
}

/** The field that holds a call's text. */
export function textKey({ type }: JsonObject): "arguments" | "input" {
  return type === "custom_tool_call" ? "input" : "arguments";
}

function isOtherCall(item: JsonObject): boolean {
  const type = item.type as OtherCallType;
  return Object.hasOwn(RUNS_ON_CLIENT, type) && RUNS_ON_CLIENT[type](item);
}

export function foundIn(items: JsonObject[], response: JsonObject, status: string | null | undefined): Found {
  const calls = items.filter(isCall);
  const answered = new Set(
    items.filter(({ type }) => `${type}`.endsWith("_output")).map((item) => item.call_id),
  );
  const otherCalls = items.filter(
    (item) => isOtherCall(item) && !(item.call_id && answered.has(item.call_id)),
  );
  const detail = word(fields(response.incomplete_details).reason);
  const isDetailed = status === "incomplete" && endingOf({ finishReason: detail }) !== "normal";
  return {
    calls: calls.map((item) => callOf(item.call_id, item.name, item[textKey(item)], item.namespace)),
    message: items,
    otherCalls,
    finishReason: withItemStatus(isDetailed ? detail : status, calls, otherCalls),
    outputTokens: tokens(fields(response.usage).output_tokens),
    model: response.model,
    responseId: response.id,
  };
}

/** An item can say that it is unfinished although its response does not. A cut spoils only the last call. */
function withItemStatus(
  reason: string | null | undefined,
  calls: JsonObject[],
  otherCalls: JsonObject[],
): string | null | undefined {
  const ending = endingOf({ finishReason: reason });
  if (ending !== "normal" && ending !== "cut") return reason;
  const isUnfinished = ({ status }: JsonObject): boolean =>
    status === "incomplete" || status === "in_progress";
  if (calls.slice(0, -1).some(isUnfinished)) return "in_progress";
  return ending === "normal" && [...calls, ...otherCalls].some(isUnfinished) ? "incomplete" : reason;
}

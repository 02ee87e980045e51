import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";
import { withoutTrailing } from "../shared/replies.js";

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

const RUNS_ON_CLIENT: Record<OtherCallType, (item: kit.Fields) => boolean> = {
  computer_call: () => true,
  local_shell_call: () => true,
  apply_patch_call: () => true,
  mcp_approval_request: () => true,
  shell_call: ({ environment }) => (kit.fieldsOf(environment).type ?? "local") === "local",
  tool_search_call: ({ execution }) => execution === "client",
  video_metadata_call: ({ execution }) => execution === "client",
  video_read_call: ({ execution, file_id }) => (execution ?? (file_id ? "server" : "client")) === "client",
};

/** Goes by type, not by shape: a hosted `mcp_call` has a name and arguments too. */
export function isCall({ type }: kit.Fields): boolean {
  return type === "function_call" || type === "custom_tool_call";
}

/** The field that holds a call's text. */
export function textKey({ type }: kit.Fields): "arguments" | "input" {
  return type === "custom_tool_call" ? "input" : "arguments";
}

export function isOtherCall(item: kit.Fields): boolean {
  const type = item.type as OtherCallType;
  return Object.hasOwn(RUNS_ON_CLIENT, type) && RUNS_ON_CLIENT[type](item);
}

export function callIn(item: kit.Fields): ToolCall {
  const call = kit.toCall(item.call_id, item.name, item[textKey(item)], item.namespace);
  return isUnfinished(item) ? { ...call, unfinished: true } : call;
}

/** A call that a hosted program makes stays `in_progress` until it is answered, although it is whole. */
function isUnfinished({ status, caller }: kit.Fields): boolean {
  return status === "incomplete" || (status === "in_progress" && kit.fieldsOf(caller).type !== "program");
}

/**
 * Tells the client's calls from xAI's own searches, which come as custom calls to no listed tool. Some bridges echo
 * no tools at all, so only a hosted search in the list makes such a call the server's.
 */
export function clientCallTest(
  { tools }: kit.Fields,
  items: readonly kit.Fields[],
): (item: kit.Fields) => boolean {
  if (!kit.objectsIn(tools).some(({ type }) => type === "x_search" || type === "web_search")) return isCall;
  const listed = [tools, ...items.map((item) => item.tools)].flatMap(kit.objectsIn);
  const names = new Set(
    [...listed, ...listed.flatMap((tool) => kit.objectsIn(tool.tools))].map(({ name }) => name),
  );
  return (item) => isCall(item) && (item.type === "function_call" || names.has(item.name));
}

/** Notes all that a response says of its end. An item can say that it is unfinished although its response does not. */
export function noteEnd(
  reasons: kit.FinishReasons,
  response: kit.Fields,
  items: readonly kit.Fields[],
): void {
  if (response.status === "incomplete") reasons.add(kit.fieldsOf(response.incomplete_details).reason);
  reasons.add(response.status);
  for (const item of unansweredOtherCalls(items)) if (isUnfinished(item)) reasons.add(item.status);
}

function unansweredOtherCalls(items: readonly kit.Fields[]): kit.Fields[] {
  const answered = new Set(
    items.filter(({ type }) => `${type}`.endsWith("_output")).map((item) => item.call_id),
  );
  return items.filter((item) => isOtherCall(item) && !(item.call_id && answered.has(item.call_id)));
}

/** The API rejects a reasoning item without the item that followed it. */
export function withoutLoneReasoning(items: kit.Fields[]): kit.Fields[] {
  return withoutTrailing(items, ({ type }) => type === "reasoning");
}

export function factsOf(items: kit.Fields[], response: kit.Fields): kit.TurnFacts {
  const { input_tokens, output_tokens, output_tokens_details } = kit.fieldsOf(response.usage);
  const textOf = (type: string): string =>
    kit.joinedText(
      items.flatMap((item) =>
        item.type === type ? kit.objectsIn(item.content).map(({ text }) => text) : [],
      ),
    );
  const isClientCall = clientCallTest(response, items);
  return {
    calls: items.filter(isClientCall).map(callIn),
    message: withoutLoneReasoning(items),
    otherCalls: unansweredOtherCalls(items),
    text: textOf("message"),
    reasoning:
      textOf("reasoning") ||
      kit.joinedText(items.flatMap(({ summary }) => kit.objectsIn(summary).map(({ text }) => text))),
    hasHiddenReasoning: items.some(
      ({ type, encrypted_content, content }) => type === "reasoning" && (encrypted_content || !content),
    ),
    hasOtherOutput: items.some((item) =>
      item.type === "message"
        ? kit.objectsIn(item.content).some((part) => !("text" in part))
        : item.type !== "reasoning" && !isClientCall(item),
    ),
    inputTokens: kit.tokenCount(input_tokens),
    outputTokens: kit.tokenCount(output_tokens),
    reasoningTokens: kit.tokenCount(kit.fieldsOf(output_tokens_details).reasoning_tokens),
    maxOutputTokens: kit.tokenCount(response.max_output_tokens),
    toolChoice: kit.isFields(response.tool_choice)
      ? response.tool_choice
      : kit.nonEmpty(response.tool_choice),
    model: response.model,
    responseId: response.id,
  };
}

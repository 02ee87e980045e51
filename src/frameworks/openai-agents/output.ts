import type { AgentOutputItem, protocol } from "@openai/agents-core";
import * as kit from "../../kit.js";
import { heldCall, standInCall } from "./held.js";
import { BUILT_IN_CALLS } from "./turn.js";

/** The model's output with each call as the gate has decided. */
export function decidedOutput(
  output: readonly AgentOutputItem[],
  { round, calls, note: lost }: Awaited<ReturnType<kit.Entry["decide"]>>,
  responseId: string | undefined,
): AgentOutputItem[] {
  const isClean = round.action === "run" || (round.action === "done" && round.complete);
  let next = 0;
  const items = output.flatMap((item): AgentOutputItem[] => {
    // A built-in's call cannot be answered without running it, so it is left out of a round that failed.
    if (!isClean && BUILT_IN_CALLS.includes(`${item.type}`) && !isAnswered(item, output)) return [];
    if (item.type !== "function_call") return [withoutRawCalls(item)];
    const { id, name, namespace, text, note, verdict, isSurplus } = calls[next++] as kit.DecidedCall;
    // A repeat is left out. Too many calls are not, since a server that keeps the history wants an answer to each.
    if (isSurplus && verdict.action === "skip") return [];
    const call: protocol.FunctionCallItem = { ...item, callId: id, name, arguments: text };
    if (item.namespace && item.namespace !== item.name) call.namespace = namespace;
    if (!note) return [call];
    return [
      heldCall(call, { ...note, call: { name, namespace: call.namespace, arguments: text } }, responseId),
    ];
  });
  return lost ? [...items, standInCall(lost, responseId)] : items;
}

/** A hosted shell sends its call and its output together. */
function isAnswered(call: AgentOutputItem, output: readonly AgentOutputItem[]): boolean {
  return output.some((item) => item !== call && kit.fieldsOf(item).callId === kit.fieldsOf(call).callId);
}

/** The SDK's Chat model copies the raw calls into the text beside them, and would send them back broken. */
function withoutRawCalls(item: AgentOutputItem): AgentOutputItem {
  if (!("role" in item) || item.role !== "assistant") return item;
  const content = item.content.map((part) => {
    const { tool_calls, ...providerData } = part.providerData ?? {};
    return tool_calls ? { ...part, providerData } : part;
  });
  return { ...item, content };
}

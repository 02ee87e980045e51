import type { AgentOutputItem, protocol } from "@openai/agents-core";
import type * as kit from "../../kit.js";
import { heldCall, standInCall } from "./held.js";
import { isBuiltInCall } from "./turn.js";

/** The model's output with each call as the gate has decided. */
export function decidedOutput(
  output: readonly AgentOutputItem[],
  { calls, note: lost }: Awaited<ReturnType<kit.Entry["decide"]>>,
  responseId: string | undefined,
): AgentOutputItem[] {
  const callless = lost ? [lost] : [];
  let next = 0;
  const items = output.flatMap((item): AgentOutputItem[] => {
    if (isBuiltInCall(item, output)) {
      const { note, isSurplus } = calls[next++] as kit.DecidedCall;
      // It cannot be answered without running it, so it is left out, and its feedback comes as a message.
      if (note && !isSurplus) callless.push({ ...note, call: undefined });
      return note ? [] : [item];
    }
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
  return [...items, ...callless.map((note) => standInCall(note, responseId))];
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

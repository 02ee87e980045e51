import type { AgentOutputItem, protocol } from "@openai/agents-core";
import { storedArguments } from "../../adapters/common/answers.js";
import { callOf } from "../../adapters/common/turn.js";
import { fields } from "../../adapters/common/wire.js";
import type { ToolCall } from "../../verdict.js";
import type { Decision, Ruling } from "../common/referee.js";
import { heldCall } from "./held.js";

const BUILT_IN_CALLS = ["computer_call", "shell_call", "apply_patch_call"];

export function callsIn(output: readonly AgentOutputItem[]): ToolCall[] {
  return output.flatMap((item) => {
    if (item.type !== "function_call") return [];
    // A tool that is loaded on demand is called in a namespace of its own name.
    return callOf(
      item.callId,
      item.name,
      item.arguments,
      item.namespace === item.name ? undefined : item.namespace,
    );
  });
}

/** The model's output with each call as the gate has decided. */
export function decidedOutput(
  output: readonly AgentOutputItem[],
  { round, rulings }: Decision,
): AgentOutputItem[] {
  const isClean = round.action === "run" || (round.action === "done" && round.complete);
  let next = 0;
  return output.flatMap((item): AgentOutputItem[] => {
    // A built-in's call cannot be answered without running it, so it is left out of a round that failed.
    if (!isClean && BUILT_IN_CALLS.includes(`${item.type}`) && !isAnswered(item, output)) return [];
    if (item.type !== "function_call") return [withoutRawCalls(item)];
    const { verdict, id, name, namespace } = rulings[next++] as Ruling;
    const call: protocol.FunctionCallItem = {
      ...item,
      callId: id,
      name,
      arguments: storedArguments(item.arguments, verdict, { takesText: true }) as string,
    };
    if (item.namespace && item.namespace !== item.name) call.namespace = namespace;
    if (verdict.action === "run") return [call];
    return [heldCall({ ...call, ...(call.status && { status: "completed" }) }, verdict.feedback, round)];
  });
}

/** A hosted shell sends its call and its output together. */
function isAnswered(call: AgentOutputItem, output: readonly AgentOutputItem[]): boolean {
  return output.some((item) => item !== call && fields(item).callId === fields(call).callId);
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

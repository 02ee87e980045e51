import type { ToolCall } from "../../index.js";
import {
  type Fields,
  fieldsOf,
  joinedText,
  nonEmpty,
  objectsIn,
  type TurnFacts,
  toCall,
  tokenCount,
} from "../../kit.js";

export function isCall({ type }: Fields): boolean {
  return type === "tool_use";
}

export function isServerCall({ type }: Fields): boolean {
  return type === "server_tool_use" || type === "mcp_tool_use";
}

export function callIn(block: Fields): ToolCall | undefined {
  return isCall(block) ? toCall(block.id, block.name, block.input, block.toolset_name) : undefined;
}

/** The index from which calls count. Those of a model that then declined and handed over neither run nor go back. */
export function firstCounted(content: readonly Fields[]): number {
  return content.findLastIndex(({ type }) => type === "fallback") + 1;
}

export function containerIn({ container }: Fields): string | undefined {
  return nonEmpty(fieldsOf(container).id);
}

export function factsOf(content: Fields[], calls: ToolCall[], { usage, model, id }: Fields): TurnFacts {
  const { output_tokens, iterations, server_tool_use } = fieldsOf(usage);
  const hasServerSteps = content.some(isServerCall) || Object.values(fieldsOf(server_tool_use)).some(Boolean);
  return {
    calls,
    message: { role: "assistant", content },
    text: joinedText(content.map(({ text }) => text)),
    reasoning: joinedText(content.map(({ thinking }) => thinking)),
    outputTokens: tokenCount(output_tokens),
    isCountSummed: hasServerSteps || objectsIn(iterations).length > 1,
    model,
    responseId: id,
  };
}

import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";

export type Assistant<Block> = { role: "assistant"; content: Block[] };

export type MessagesTurn<Block> = kit.ProviderTurn<Assistant<Block>> & {
  /** The id of the code execution container, which the next request must name to go on in it. */
  container?: string;
  /** The token that continues a paused turn, if the request enabled `resumption`. */
  resumptionToken?: string;
};

export type Carried = Pick<MessagesTurn<unknown>, "container" | "resumptionToken">;

export function isCall({ type }: kit.Fields): boolean {
  return type === "tool_use";
}

export function isServerCall({ type }: kit.Fields): boolean {
  return type === "server_tool_use" || type === "mcp_tool_use";
}

export function isThought({ type }: kit.Fields): boolean {
  return type === "thinking" || type === "redacted_thinking";
}

export function callIn(block: kit.Fields): ToolCall | undefined {
  return isCall(block) ? kit.toCall(block.id, block.name, block.input, block.toolset_name) : undefined;
}

/** The SDK's `stream()` helper closes cut arguments, but keeps the text that the model wrote in a hidden field. */
export function writtenCall(block: kit.Fields): ToolCall | undefined {
  const call = callIn(block);
  return call && { ...call, arguments: kit.nonEmpty(block.__json_buf) ?? call.arguments };
}

/** The index from which calls count. Those of a model that then declined and handed over neither run nor go back. */
export function firstCounted(content: readonly kit.Fields[]): number {
  return content.findLastIndex(({ type }) => type === "fallback") + 1;
}

/** What the next request needs of a message, or of a stream's delta of one. */
export function carriedBy({ container, stop_details }: kit.Fields): Carried {
  const id = kit.nonEmpty(kit.fieldsOf(container).id);
  const { type, token } = kit.fieldsOf(kit.fieldsOf(stop_details).resumption);
  const resumptionToken = type === "available" && kit.nonEmpty(token);
  return { ...(id && { container: id }), ...(resumptionToken && { resumptionToken }) };
}

/** Whether the model goes on when it is sent its own turn. */
export function isPaused({ finishReason }: Pick<MessagesTurn<unknown>, "finishReason">): boolean {
  return finishReason === "pause_turn" || finishReason === "compaction";
}

/** The API counts cached tokens apart, and sums its counts over the iterations of its own loop. */
function promptTokens(usage: kit.Fields): number | undefined {
  const last =
    kit
      .objectsIn(usage.iterations)
      .findLast(({ type }) => type === "message" || type === "fallback_message") ?? usage;
  return kit.tokenCount(last.input_tokens, last.cache_read_input_tokens, last.cache_creation_input_tokens);
}

export function factsOf(
  content: kit.Fields[],
  calls: ToolCall[],
  { usage, model, id }: kit.Fields,
): kit.TurnFacts {
  const { output_tokens, iterations, server_tool_use } = kit.fieldsOf(usage);
  const hasServerSteps =
    content.some(isServerCall) || Object.values(kit.fieldsOf(server_tool_use)).some(Boolean);
  return {
    calls,
    message: { role: "assistant", content },
    text: kit.joinedText(content.map(({ text }) => text)),
    reasoning: kit.joinedText(content.map(({ thinking }) => thinking)),
    hasHiddenReasoning: content.some((block) => isThought(block) && !block.thinking),
    hasOtherOutput: content.some((block) => block.type !== "text" && !isThought(block) && !isCall(block)),
    inputTokens: promptTokens(kit.fieldsOf(usage)),
    outputTokens: kit.tokenCount(output_tokens),
    isCountSummed: hasServerSteps || kit.objectsIn(iterations).length > 1,
    model,
    responseId: id,
  };
}

import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";

/** Calls that Bedrock runs itself sit under the same key. */
export function isCall({ toolUse }: kit.Fields): boolean {
  return kit.isFields(toolUse) && toolUse.type !== "server_tool_use";
}

export function callIn(block: kit.Fields): ToolCall | undefined {
  const { toolUseId, name, input } = kit.fieldsOf(block.toolUse);
  return isCall(block) ? kit.toCall(toolUseId, name, input) : undefined;
}

export function factsOf(message: kit.Fields, calls: ToolCall[], usage: unknown): kit.TurnFacts {
  const content = kit.objectsIn(message.content);
  const { inputTokens, cacheReadInputTokens, cacheWriteInputTokens, outputTokens } = kit.fieldsOf(usage);
  return {
    calls,
    message,
    text: kit.joinedText(
      content
        .flatMap((block) => [block, ...kit.objectsIn(kit.fieldsOf(block.citationsContent).content)])
        .map(({ text }) => text),
    ),
    reasoning: kit.joinedText(
      content.map(({ reasoningContent }) => kit.fieldsOf(kit.fieldsOf(reasoningContent).reasoningText).text),
    ),
    hasHiddenReasoning: content.some(
      ({ reasoningContent: thought }) => thought && !kit.fieldsOf(kit.fieldsOf(thought).reasoningText).text,
    ),
    hasOtherOutput: content.some(
      (block) => block.text === undefined && !block.reasoningContent && !isCall(block),
    ),
    inputTokens: kit.tokenCount(inputTokens, cacheReadInputTokens, cacheWriteInputTokens),
    outputTokens: kit.tokenCount(outputTokens),
    isCountSummed: content.some((block) => block.toolUse && !isCall(block)),
  };
}

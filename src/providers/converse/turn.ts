import type { ToolCall } from "../../index.js";
import {
  type Fields,
  fieldsOf,
  isFields,
  joinedText,
  objectsIn,
  type TurnFacts,
  toCall,
  tokenCount,
} from "../../kit.js";

/** Calls that Bedrock runs itself sit under the same key. */
export function isCall({ toolUse }: Fields): boolean {
  return isFields(toolUse) && toolUse.type !== "server_tool_use";
}

export function callIn(block: Fields): ToolCall | undefined {
  const { toolUseId, name, input } = fieldsOf(block.toolUse);
  return isCall(block) ? toCall(toolUseId, name, input) : undefined;
}

export function factsOf(message: Fields, calls: ToolCall[], usage: unknown): TurnFacts {
  const content = objectsIn(message.content);
  return {
    calls,
    message,
    text: joinedText(content.map(({ text }) => text)),
    reasoning: joinedText(
      content.map(({ reasoningContent }) => fieldsOf(fieldsOf(reasoningContent).reasoningText).text),
    ),
    outputTokens: tokenCount(fieldsOf(usage).outputTokens),
    isCountSummed: content.some((block) => block.toolUse && !isCall(block)),
  };
}

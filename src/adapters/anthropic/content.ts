import type { JsonObject } from "../../json.js";
import { callOf, type Found } from "../common/turn.js";
import { fields, tokens } from "../common/wire.js";

export function isCall({ type }: JsonObject): boolean {
  return type === "tool_use";
}

/** Leaves out the calls of a model that then declined and handed over. They neither run nor go back. */
export function withoutDeclined(content: JsonObject[]): JsonObject[] {
  const handover = content.findLastIndex(({ type }) => type === "fallback");
  return content.filter((block, index) => index > handover || !isCall(block));
}

export function foundIn(
  content: JsonObject[],
  { usage, model, id }: JsonObject,
  finishReason: string | null | undefined,
  inputOf: (block: JsonObject) => unknown,
): Found {
  const calls = withoutDeclined(content)
    .filter(isCall)
    .map((block) => callOf(block.id, block.name, inputOf(block), block.toolset_name));
  const outputTokens = tokens(fields(usage).output_tokens);
  return {
    calls,
    message: { role: "assistant", content },
    finishReason,
    outputTokens,
    model,
    responseId: id,
  };
}

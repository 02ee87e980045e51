import { isObject, type JsonObject } from "../../json.js";
import type { ToolCall } from "../../verdict.js";
import { callOf } from "../common/turn.js";
import { fields } from "../common/wire.js";

/** Calls that Bedrock runs itself sit under the same key. */
export function isCall({ toolUse }: JsonObject): boolean {
  return isObject(toolUse) && toolUse.type !== "server_tool_use";
}

export function callIn(block: JsonObject, input: unknown): ToolCall {
  const { toolUseId, name } = fields(block.toolUse);
  return callOf(toolUseId, name, input);
}

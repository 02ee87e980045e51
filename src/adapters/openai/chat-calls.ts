import { isObject, type JsonObject } from "../../json.js";
import type { ToolCall } from "../../verdict.js";
import { callOf } from "../common/turn.js";
import { fields, objects } from "../common/wire.js";

/** Whether an entry of `tool_calls` is free text. Deltas, and some servers, give no `type`. */
export function isCustom(call: JsonObject): boolean {
  return isObject(call.custom) && (call.type === "custom" || !isObject(call.function));
}

/** The call of the older `functions` API. Some servers repeat a tool call there, or leave it blank. */
export function legacyCall({ function_call: call, tool_calls }: JsonObject): JsonObject | undefined {
  return isObject(call) && (call.name || call.arguments) && objects(tool_calls).length === 0
    ? call
    : undefined;
}

export function callsIn(message: JsonObject): ToolCall[] {
  const legacy = legacyCall(message);
  if (legacy) return [callOf(undefined, legacy.name, legacy.arguments)];
  return objects(message.tool_calls).map((call) => {
    const body = fields(isCustom(call) ? call.custom : call.function);
    return callOf(call.id, body.name, isCustom(call) ? body.input : body.arguments);
  });
}

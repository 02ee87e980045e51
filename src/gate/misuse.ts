// A caller's mistake must not look like a call without arguments, or a turn whose end is not known: both would run.

import type { Finish, ToolCall, Turn } from "../base/types.js";
import { isObject } from "../json/value.js";

function mistake(advice: string): never {
  throw new TypeError(`toolgate: ${advice}.`);
}

export function requireCall(call: ToolCall): void {
  if (!isObject(call)) mistake("a call must be an object, such as { name, arguments }");
  if (call.arguments !== undefined) return;
  const key = ["input", "args", "parameters", "function"].find((one) => call[one] !== undefined);
  if (key === "function")
    mistake('this call has "function" and no "arguments". Pass { id: call.id, ...call.function }');
  if (key)
    mistake(`this call has "${key}" and no "arguments". Pass { name: call.name, arguments: call.${key} }`);
}

export function requireFinish(finish: Finish): void {
  if (!isObject(finish)) mistake('a finish must be an object, such as { finishReason: "length" }');
  if (finish.finishReason !== undefined) return;
  const key = ["finish_reason", "stop_reason", "stopReason", "done_reason"].find(
    (one) => finish[one] !== undefined,
  );
  if (key) mistake(`this has "${key}" and no "finishReason". Pass { finishReason: response.${key} }`);
}

export function requireRound(turn: Turn, state: { failedRounds: number }): void {
  if (!Array.isArray(turn?.calls))
    mistake("checkRound takes a turn with an array of calls, as an adapter's read() gives");
  if (!Number.isInteger(state?.failedRounds) || state.failedRounds < 0)
    mistake("checkRound takes { failedRounds }: 0 at first, then the last round's");
  requireFinish(turn);
  turn.calls.forEach(requireCall);
}

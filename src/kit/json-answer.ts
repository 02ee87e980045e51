import type { Turn } from "../base/types.js";
import { isJson } from "./stored-calls.js";

/** The turn as the gate should judge it. JSON that the request asked for is no lost call, however much it looks like one. */
export function allowingJsonAnswer<Own extends Turn>(turn: Own, wantsJson: boolean | undefined): Own {
  const isAnswer = wantsJson && turn.calls.length === 0 && isJson(turn.text ?? "");
  return isAnswer ? { ...turn, toolChoice: "none" } : turn;
}

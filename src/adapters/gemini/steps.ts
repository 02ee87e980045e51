import type { JsonObject } from "../../json.js";
import { callOf, type Found } from "../common/turn.js";
import { fields, tokens } from "../common/wire.js";

/** Every other `*_call` step is run by the server. */
export function isCall({ type }: JsonObject): boolean {
  return type === "function_call";
}

/** A stored interaction also lists its input. The model's turn is what comes after the last of that. */
export function modelSteps(steps: JsonObject[]): JsonObject[] {
  return steps.slice(
    steps.findLastIndex(({ type }) => type === "user_input" || type === "function_result") + 1,
  );
}

export function foundIn(
  steps: JsonObject[],
  { usage, model, id }: JsonObject,
  finishReason: string | null | undefined,
  argumentsOf: (step: JsonObject) => unknown,
): Found {
  const { total_output_tokens, total_thought_tokens } = fields(usage);
  const calls = steps.filter(isCall).map((step) => callOf(step.id, step.name, argumentsOf(step)));
  const outputTokens = tokens(total_output_tokens, total_thought_tokens);
  return { calls, message: steps, finishReason, outputTokens, model, responseId: id };
}

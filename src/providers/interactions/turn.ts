import type { ToolCall } from "../../index.js";
import {
  type Fields,
  fieldsOf,
  joinedText,
  objectsIn,
  type TurnFacts,
  toCall,
  tokenCount,
} from "../../kit.js";

/** Every other `*_call` step is run by the server. */
export function isCall({ type }: Fields): boolean {
  return type === "function_call";
}

/** A stored interaction also lists its input. The model's turn is what comes after the last of that. */
export function modelSteps(steps: Fields[]): Fields[] {
  return steps.slice(
    steps.findLastIndex(({ type }) => type === "user_input" || type === "function_result") + 1,
  );
}

export function callIn(step: Fields): ToolCall | undefined {
  return isCall(step) ? toCall(step.id, step.name, step.arguments) : undefined;
}

/** `calls` is for a stream, whose calls have text that the steps do not hold. */
export function factsOf(
  steps: Fields[],
  { usage, model, id }: Fields,
  calls = steps.flatMap((step) => callIn(step) ?? []),
): TurnFacts {
  const { total_output_tokens, total_thought_tokens } = fieldsOf(usage);
  const textOf = (type: string, key: string): string =>
    joinedText(
      steps.flatMap((step) => (step.type === type ? objectsIn(step[key]).map(({ text }) => text) : [])),
    );
  return {
    calls,
    message: steps,
    text: textOf("model_output", "content"),
    reasoning: textOf("thought", "summary"),
    outputTokens: tokenCount(total_output_tokens, total_thought_tokens),
    reasoningTokens: tokenCount(total_thought_tokens),
    model,
    responseId: id,
  };
}

import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";
import { withoutTrailing } from "../shared/replies.js";

/** Every other `*_call` step is run by the server. */
export function isCall({ type }: kit.Fields): boolean {
  return type === "function_call";
}

/** The API takes a thought back only with its signature, which comes last in a stream. */
export function isCutThought({ type, signature }: kit.Fields): boolean {
  return type === "thought" && !signature;
}

/** The steps that the client sends. */
export function isInput({ type }: kit.Fields): boolean {
  return type === "user_input" || type === "system_input" || type === "function_result";
}

/** A stored interaction also lists its input. The model's turn is what comes after the last of that. */
export function modelSteps(steps: kit.Fields[]): kit.Fields[] {
  return steps.slice(steps.findLastIndex(isInput) + 1);
}

export function callIn(step: kit.Fields): ToolCall | undefined {
  return isCall(step) ? kit.toCall(step.id, step.name, step.arguments) : undefined;
}

export function wordsIn(steps: readonly kit.Fields[]): { text: string; reasoning: string } {
  const textOf = (type: string, key: string): string =>
    kit.joinedText(
      steps.flatMap((step) => (step.type === type ? kit.objectsIn(step[key]).map(({ text }) => text) : [])),
    );
  return { text: textOf("model_output", "content"), reasoning: textOf("thought", "summary") };
}

/** `calls` is for a stream, whose calls have text that the steps do not hold. */
export function factsOf(
  steps: kit.Fields[],
  { usage, model, id }: kit.Fields,
  calls = steps.flatMap((step) => callIn(step) ?? []),
): kit.TurnFacts {
  const { total_input_tokens, total_output_tokens, total_thought_tokens } = kit.fieldsOf(usage);
  return {
    calls,
    message: withoutTrailing(steps, isCutThought),
    ...wordsIn(steps),
    hasHiddenReasoning: steps.some(
      ({ type, summary }) => type === "thought" && kit.objectsIn(summary).length === 0,
    ),
    hasOtherOutput: steps.some((step) =>
      step.type === "model_output"
        ? kit.objectsIn(step.content).some(({ type }) => type !== "text")
        : step.type !== "thought" && !isCall(step),
    ),
    inputTokens: kit.tokenCount(total_input_tokens),
    outputTokens: kit.tokenCount(total_output_tokens, total_thought_tokens),
    reasoningTokens: kit.tokenCount(total_thought_tokens),
    model,
    responseId: id,
  };
}

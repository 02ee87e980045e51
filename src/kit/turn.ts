import type { Finish, ToolCall, Turn } from "../types.js";
import { nonEmpty } from "./fields.js";

/** Options of an adapter's `read`. */
export interface ReadOptions {
  /** The request's cap on output. With it, a cut is seen even if the finish reason hides it. */
  maxOutputTokens?: number | null | undefined;
}

/** A provider's response as the gate takes it. It is plain data, so it can be stored until `reply`. */
export interface ProviderTurn<Message, Other = never> extends Turn {
  calls: ToolCall[];
  /** What the model said, in the provider's own form and not yet patched. */
  message: Message;
  /** Calls that the client must run, but that are not for the gate. The caller answers these itself. */
  otherCalls: Other[];
  model?: string | undefined;
  responseId?: string | undefined;
}

/** What an adapter found in a response, or assembled from a stream. */
export interface TurnFacts extends Finish {
  calls: ToolCall[];
  message: unknown;
  otherCalls?: unknown[] | undefined;
  text?: string | undefined;
  reasoning?: string | undefined;
  /** The part of `outputTokens` that was reasoning, which some servers leave out of the cap. */
  reasoningTokens?: number | undefined;
  /** The count is a sum over several answers or steps, each of which had the whole cap. */
  isCountSummed?: boolean | undefined;
  model?: unknown;
  responseId?: unknown;
}

/** A turn from an adapter's facts. It has the cap only if the token count measures the same thing. */
export function toTurn<Message, Other = never>(
  facts: TurnFacts,
  options?: ReadOptions,
): ProviderTurn<Message, Other> {
  const { calls, finishReason, finishReasons, rawFinishReason, text, reasoning } = facts;
  return {
    calls,
    finishReason,
    ...(finishReasons && { finishReasons }),
    ...(rawFinishReason && { rawFinishReason }),
    ...countAndCap(facts, options?.maxOutputTokens ?? facts.maxOutputTokens),
    ...(text && { text }),
    ...(reasoning && { reasoning }),
    model: nonEmpty(facts.model),
    responseId: nonEmpty(facts.responseId),
    message: facts.message as Message,
    otherCalls: (facts.otherCalls ?? []) as Other[],
  };
}

function countAndCap(
  { outputTokens, reasoningTokens = 0, isCountSummed }: TurnFacts,
  cap: number | undefined,
): Pick<Finish, "outputTokens" | "maxOutputTokens"> {
  // Local servers write -1 for no cap.
  if (!cap || cap < 0 || isCountSummed) return { outputTokens, maxOutputTokens: undefined };
  // A turn that the cap stopped passes it by a few tokens at most. One far beyond it was not held to it.
  const most = cap + Math.max(4, cap / 100);
  if (outputTokens === undefined || outputTokens <= most) return { outputTokens, maxOutputTokens: cap };
  const answerTokens = outputTokens - reasoningTokens;
  return answerTokens >= cap && answerTokens <= most
    ? { outputTokens: answerTokens, maxOutputTokens: cap }
    : { outputTokens, maxOutputTokens: undefined };
}

/** A call from fields that may be missing or of any type. */
export function toCall(id: unknown, name: unknown, input: unknown, namespace?: unknown): ToolCall {
  const call: ToolCall = { name: nonEmpty(name) ?? "", arguments: input };
  if (nonEmpty(id)) call.id = id as string;
  if (nonEmpty(namespace)) call.namespace = namespace as string;
  return call;
}

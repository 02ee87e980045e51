import type { ToolCall, Turn } from "../../base/types.js";
import { nonEmpty } from "../fields.js";
import { parseErrorReason } from "../server-errors.js";
import { acceptedNames, type Naming, type RenameOptions } from "./naming.js";

/** Options of an adapter's `read`. */
export interface ReadOptions extends RenameOptions {
  /** The request's cap on output. With it, a cut is seen even if the finish reason hides it. */
  maxOutputTokens?: number | null | undefined;
  /** The request's tool choice, in its API's own form. A call that it forbids is refused. */
  toolChoice?: string | object | null | undefined;
}

/** A provider's response as the gate takes it. It is plain data, so it can be stored until `reply`. */
export interface ProviderTurn<Message, Other = never> extends Turn {
  calls: ToolCall[];
  /** What the model said, in the provider's own form and not yet patched. */
  message: Message;
  /** Calls that the client must run, but that are not for the gate. The caller answers these itself. */
  otherCalls: Other[];
  /** The tokens of the whole prompt, cached or not, if the server counted them. */
  inputTokens?: number | undefined;
  model?: string | undefined;
  responseId?: string | undefined;
}

/** What an adapter found in a response, or assembled from a stream. */
export interface TurnFacts extends Omit<Turn, "cancelled" | "stoppedEarly"> {
  calls: ToolCall[];
  message: unknown;
  otherCalls?: unknown[] | undefined;
  inputTokens?: number | undefined;
  model?: unknown;
  responseId?: unknown;
}

/** A turn from an adapter's facts. What the caller says of the request outranks what the response echoes. */
export function toTurn<Message, Other = never>(
  facts: TurnFacts,
  options?: ReadOptions,
  naming?: Naming,
): ProviderTurn<Message, Other> {
  const namePattern = naming && acceptedNames(naming, options)?.source;
  const { calls, finishReason, finishReasons, rawFinishReason, text, reasoning } = facts;
  const { reasoningTokens, isCountSummed, hasHiddenReasoning, hasOtherOutput } = facts;
  const toolChoice = options?.toolChoice ?? facts.toolChoice;
  return {
    calls,
    finishReason,
    ...(finishReasons && { finishReasons }),
    ...(rawFinishReason && { rawFinishReason }),
    inputTokens: facts.inputTokens,
    outputTokens: facts.outputTokens,
    maxOutputTokens: options?.maxOutputTokens ?? facts.maxOutputTokens,
    ...(reasoningTokens && { reasoningTokens }),
    ...(isCountSummed && { isCountSummed }),
    ...(toolChoice && { toolChoice }),
    ...(namePattern && { namePattern }),
    ...(hasHiddenReasoning && { hasHiddenReasoning }),
    ...(hasOtherOutput && { hasOtherOutput }),
    ...(text !== undefined && { text }),
    ...(reasoning && { reasoning }),
    model: nonEmpty(facts.model),
    responseId: nonEmpty(facts.responseId),
    message: facts.message as Message,
    otherCalls: (facts.otherCalls ?? []) as Other[],
  };
}

/**
 * The first step of a `read`, for a caller who passes on what the request threw. A server's parse error gives the
 * facts of a turn that has only its empty `message`. Any other error is thrown again, and a response gives nothing.
 */
export function factsOfError(response: unknown, message: unknown): TurnFacts | undefined {
  const finishReason = parseErrorReason(response);
  if (response instanceof Error && !finishReason) throw response;
  return finishReason ? { calls: [], message, finishReason } : undefined;
}

/** A call from fields that may be missing or of any type. */
export function toCall(id: unknown, name: unknown, input: unknown, namespace?: unknown): ToolCall {
  const call: ToolCall = { name: nonEmpty(name) ?? "", arguments: input };
  if (nonEmpty(id)) call.id = id as string;
  if (nonEmpty(namespace)) call.namespace = namespace as string;
  return call;
}

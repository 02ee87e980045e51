import type { ToolCall, Turn } from "../../verdict.js";
import { word } from "./wire.js";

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
export interface Found {
  calls: ToolCall[];
  message: unknown;
  otherCalls?: unknown[];
  finishReason: string | null | undefined;
  outputTokens: number | undefined;
  model: unknown;
  responseId: unknown;
}

export function turnOf<Message, Other = never>(
  { calls, message, otherCalls = [], finishReason, outputTokens, model, responseId }: Found,
  { maxOutputTokens }: ReadOptions = {},
): ProviderTurn<Message, Other> {
  return {
    calls,
    finishReason,
    outputTokens,
    // Local servers write -1 for no cap.
    maxOutputTokens: maxOutputTokens && maxOutputTokens > 0 ? maxOutputTokens : undefined,
    model: word(model),
    responseId: word(responseId),
    message: message as Message,
    otherCalls: otherCalls as Other[],
  };
}

export function callOf(id: unknown, name: unknown, input: unknown, namespace?: unknown): ToolCall {
  const call: ToolCall = { name: word(name) ?? "", arguments: input };
  if (word(id)) call.id = id as string;
  if (word(namespace)) call.namespace = namespace as string;
  return call;
}

import type { AgentOutputItem, StreamEvent } from "@openai/agents-core";
import { laterReason } from "../../adapters/common/stream.js";
import { fields, firstChoice, objects, word } from "../../adapters/common/wire.js";
import type { JsonObject } from "../../json.js";

/** The finish reason in a raw response or stream event of Chat Completions, Responses or the AI SDK. */
export function reasonIn(raw: unknown): string | undefined {
  const { choices, status, incomplete_details, finishReason } = fields(raw);
  const unified = word(finishReason) ?? word(fields(finishReason).unified);
  return (
    word(firstChoice(choices)?.finish_reason) ??
    word(fields(incomplete_details).reason) ??
    word(status) ??
    (unified === "unknown" ? undefined : unified)
  );
}

/** Follows the raw events of a stream, which alone say how it ended. */
export class StreamEnding {
  private reason: string | null = null;
  private isChat = false;
  model: string | undefined;
  /** A response that was cut, on which the SDK's Responses model throws. */
  incomplete: JsonObject | undefined;

  add(event: StreamEvent): void {
    if (event.type !== "model") return;
    const raw = fields(event.event);
    this.isChat ||= Array.isArray(raw.choices);
    this.model ??= word(raw.model ?? fields(raw.response).model);
    if (raw.choices || raw.type === "finish") this.reason = laterReason(this.reason, reasonIn(raw));
    if (fields(raw.response).status === "incomplete") this.incomplete = fields(raw.response);
  }

  /** The SDK's Chat model makes a whole response even of a stream that was dropped. */
  reasonFor(providerData: unknown): string | null | undefined {
    return this.reason ?? (this.isChat ? null : reasonIn(providerData));
  }
}

/** The calls of a raw response. Without their item ids, the API does not ask for the reasoning before them. */
export function rawCalls({ output }: JsonObject): AgentOutputItem[] {
  return objects(output)
    .filter(({ type }) => type === "function_call")
    .map(({ call_id, name, namespace, arguments: text }) => ({
      type: "function_call",
      callId: word(call_id) ?? "",
      name: word(name) ?? "",
      arguments: word(text) ?? "",
      ...(word(namespace) && { namespace: word(namespace) }),
    }));
}

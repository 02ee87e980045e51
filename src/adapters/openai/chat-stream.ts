import { isObject, type JsonObject } from "../../json.js";
import { endingOf } from "../../parse/finish.js";
import { type Assembler, laterReason } from "../common/stream.js";
import type { Found } from "../common/turn.js";
import { fields, firstChoice, objects, tokens, word } from "../common/wire.js";
import { callsIn } from "./chat-calls.js";
import { CallDeltas } from "./chat-deltas.js";
import { mergeDelta } from "./merge-delta.js";

export class ChatAssembler implements Assembler {
  private readonly message: JsonObject = { role: "assistant", content: null };
  private readonly calls = new CallDeltas();
  private readonly legacy = new CallDeltas();
  private finishReason: string | null = null;
  private outputTokens: number | undefined;
  private model: unknown;
  private responseId: unknown;

  add(chunk: JsonObject): boolean {
    this.model ||= chunk.model;
    this.responseId ||= chunk.id;
    this.outputTokens = tokens(fields(chunk.usage).completion_tokens) ?? this.outputTokens;
    const choice = firstChoice(chunk.choices) ?? {};
    const { role: _, tool_calls, function_call, ...rest } = fields(choice.delta);
    mergeDelta(this.message, rest);
    let hasGrown = isObject(function_call) && this.legacy.add({ index: 0, function: function_call });
    for (const delta of objects(tool_calls)) hasGrown = this.calls.add(delta) || hasGrown;
    // Some servers give a reason after each call. It does not vouch for what comes later.
    if (hasGrown && endingOf({ finishReason: this.finishReason }) === "normal") this.finishReason = null;
    this.finishReason = laterReason(this.finishReason, chunk.error ? "error" : word(choice.finish_reason));
    return Array.isArray(chunk.choices) || Boolean(chunk.error);
  }

  finish(): Found {
    const { message, finishReason, outputTokens, model, responseId } = this;
    const calls = this.calls.finish();
    const legacy = this.legacy.finish();
    if (calls.length > 0) message.tool_calls = calls;
    else if (legacy.length > 1) message.tool_calls = legacy;
    else if (legacy[0]) message.function_call = legacy[0].function;
    return { calls: callsIn(message), message, finishReason, outputTokens, model, responseId };
  }
}

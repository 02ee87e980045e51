import type { CallbackHandlerMethods } from "@langchain/core/callbacks/base";
import type { AIMessage } from "@langchain/core/messages";
import { type Runnable, RunnableBinding } from "@langchain/core/runnables";
import { fields, tokens, word } from "../../adapters/common/wire.js";
import type { JsonObject } from "../../json.js";
import type { Finish } from "../../verdict.js";

/** What only callbacks are told about one request: its parameters and, in some stream modes, its finish reason. */
export class Listener {
  private parameters: JsonObject = {};
  private generationInfo: JsonObject = {};
  private provider: unknown;
  private hasStreamed = false;

  private readonly callbacks: CallbackHandlerMethods & { awaitHandlers: true } = {
    awaitHandlers: true,
    handleChatModelStart: (_model, _messages, _id, _parent, extra, _tags, metadata) => {
      this.provider = metadata?.ls_provider;
      this.parameters = fields(extra?.invocation_params);
    },
    handleChatModelStreamEvent: () => {
      this.hasStreamed = true;
    },
    handleLLMEnd: ({ generations }) => {
      this.generationInfo = fields(generations[0]?.[0]?.generationInfo);
    },
  };

  /** The same model to all who look at it, but the callbacks join in when the agent binds its tools. */
  attachedTo<Model extends object>(model: Model): Model {
    return new Proxy(model, {
      get: (target, key) => {
        const member: unknown = Reflect.get(target, key);
        if (typeof member !== "function" || key === "constructor") return member;
        if (key !== "bindTools") return member.bind(target);
        return (...args: unknown[]): Runnable =>
          new RunnableBinding({ bound: member.apply(target, args), config: { callbacks: [this.callbacks] } });
      },
    });
  }

  finishOf(message: AIMessage): Finish {
    const metadata: JsonObject = {
      ...message.additional_kwargs,
      ...this.generationInfo,
      ...message.response_metadata,
    };
    const { max_completion_tokens, max_output_tokens, max_tokens, inferenceConfig, options } =
      this.parameters;
    const cap = tokens(
      max_completion_tokens ??
        max_output_tokens ??
        max_tokens ??
        fields(inferenceConfig).maxTokens ??
        fields(options).num_predict,
    );
    return {
      finishReason: reasonIn(metadata) ?? (this.mustHaveReason(message) ? null : undefined),
      outputTokens: tokens(fields(message.usage_metadata).output_tokens),
      maxOutputTokens: cap && cap > 0 ? cap : undefined,
    };
  }

  /** Only integrations that are known to pass every reason on can show a dropped stream by its absence. */
  private mustHaveReason(message: AIMessage): boolean {
    const isStreamed = this.hasStreamed || "tool_call_chunks" in message;
    return isStreamed && ["openai", "azure", "anthropic"].includes(`${this.provider}`);
  }
}

function reasonIn(metadata: JsonObject): string | undefined {
  return [
    fields(metadata.incomplete_details).reason,
    metadata.stop_reason,
    metadata.stopReason,
    fields(metadata.messageStop).stopReason,
    metadata.finishReason,
    metadata.done_reason,
    metadata.finish_reason,
  ]
    .map(word)
    .find(Boolean);
}

import type { CallbackHandlerMethods } from "@langchain/core/callbacks/base";
import type { AIMessage } from "@langchain/core/messages";
import { mergeConfigs, type Runnable, RunnableBinding, RunnableSequence } from "@langchain/core/runnables";
import type { Finish } from "../../index.js";
import * as kit from "../../kit.js";

/** What only callbacks are told about one request: its parameters and, in some stream modes, its finish reason. */
export class RequestListener {
  private parameters: kit.Fields = {};
  private generationInfo: kit.Fields = {};
  private provider: unknown;
  private hasStreamed = false;

  readonly callbacks: CallbackHandlerMethods & { awaitHandlers: true } = {
    awaitHandlers: true,
    handleChatModelStart: (_model, _messages, _id, _parent, extra, _tags, metadata) => {
      this.provider = metadata?.ls_provider;
      this.parameters = kit.fieldsOf(extra?.invocation_params);
    },
    handleChatModelStreamEvent: () => {
      this.hasStreamed = true;
    },
    handleLLMEnd: ({ generations }) => {
      this.generationInfo = kit.fieldsOf(generations[0]?.[0]?.generationInfo);
    },
  };

  /** The same model to all who look at it, but the callbacks join in when the agent binds its tools. */
  attachedTo<Model extends object>(model: Model): Model {
    const { bindTools, bound, kwargs, config, configFactories, steps } = model as kit.Fields;
    if (!bindTools && RunnableBinding.isRunnableBinding(model)) {
      const listening = mergeConfigs(config as object, { callbacks: [this.callbacks] });
      return new RunnableBinding({ bound, kwargs, config: listening, configFactories } as never) as Model;
    }
    if (!bindTools && RunnableSequence.isRunnableSequence(model))
      return RunnableSequence.from(
        (steps as Runnable[]).map((step) => this.attachedTo(step)) as never,
      ) as Model;
    if (!bindTools) return model;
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

  /** `missingReason` is for a stream that should have had one. */
  finishOf(
    message: AIMessage,
    missingReason: null | undefined,
  ): Finish & Pick<kit.TurnFacts, "reasoningTokens"> {
    const metadata: kit.Fields = {
      ...message.additional_kwargs,
      ...this.generationInfo,
      ...message.response_metadata,
    };
    const { max_completion_tokens, max_output_tokens, max_tokens, inferenceConfig, options } =
      this.parameters;
    const cap = kit.tokenCount(
      max_completion_tokens ??
        max_output_tokens ??
        max_tokens ??
        kit.fieldsOf(inferenceConfig).maxTokens ??
        kit.fieldsOf(options).num_predict,
    );
    return {
      finishReason: reasonIn(metadata) ?? (this.mustHaveReason(message) ? missingReason : undefined),
      rawFinishReason: kit.nonEmpty(metadata.native_finish_reason),
      outputTokens: kit.tokenCount(kit.fieldsOf(message.usage_metadata).output_tokens),
      reasoningTokens: kit.tokenCount(
        kit.fieldsOf(kit.fieldsOf(message.usage_metadata).output_token_details).reasoning,
      ),
      maxOutputTokens: cap,
    };
  }

  /** Only integrations that are known to pass every reason on can show a dropped stream by its absence. */
  private mustHaveReason(message: AIMessage): boolean {
    const isStreamed = this.hasStreamed || "tool_call_chunks" in message;
    return isStreamed && ["openai", "azure", "anthropic"].includes(`${this.provider}`);
  }
}

function reasonIn(metadata: kit.Fields): string | undefined {
  return [
    kit.fieldsOf(metadata.incomplete_details).reason,
    metadata.stop_reason,
    metadata.stopReason,
    kit.fieldsOf(metadata.messageStop).stopReason,
    metadata.finishReason,
    metadata.done_reason,
    metadata.finish_reason,
  ]
    .map(kit.nonEmpty)
    .find(Boolean);
}

import type { CallbackHandlerMethods } from "@langchain/core/callbacks/base";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { AIMessage } from "@langchain/core/messages";
import {
  mergeConfigs,
  type Runnable,
  RunnableBinding,
  type RunnableConfig,
  RunnableSequence,
} from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import type { Finish } from "../../index.js";
import * as kit from "../../kit.js";
import { overlay } from "../shared/overlay.js";
import { withoutGateDemand } from "./demand.js";

/** What only callbacks are told about one request to a model. */
interface Heard {
  parameters: kit.Fields;
  /** What the model was bound to, such as `tools` and `tool_choice`. */
  options: kit.Fields;
  provider: unknown;
  generationInfo: kit.Fields;
  hasStreamed: boolean;
  messageId?: unknown;
}

const NOTHING_HEARD: Heard = {
  parameters: {},
  options: {},
  provider: undefined,
  generationInfo: {},
  hasStreamed: false,
};

/** Whether a listener has ever been called. Only then does silence show that middleware answered in the model's place. */
let isListeningProven = false;

/** Listens to the requests of one model call. Middleware may make several, and may choose their model and tools. */
export class RequestListener {
  private readonly requests = new Map<string, Heard>();

  /** `model` is the one that the call starts with. */
  constructor(private readonly model: unknown) {}

  private readonly callbacks: CallbackHandlerMethods & { awaitHandlers: true } = {
    awaitHandlers: true,
    handleChatModelStart: (_model, _messages, id, _parent, extra, _tags, metadata) => {
      isListeningProven = true;
      const parameters = kit.fieldsOf(extra?.invocation_params ?? this.assumed().parameters);
      const options = kit.fieldsOf(extra?.options);
      this.requests.set(id, { ...NOTHING_HEARD, parameters, options, provider: metadata?.ls_provider });
    },
    handleChatModelStreamEvent: (_event, id) => {
      Object.assign(this.requests.get(id) ?? {}, { hasStreamed: true });
    },
    handleLLMEnd: ({ generations }, id) => {
      const { generationInfo, message } = kit.fieldsOf(generations[0]?.[0]);
      const ending = { generationInfo: kit.fieldsOf(generationInfo), messageId: kit.fieldsOf(message).id };
      Object.assign(this.requests.get(id) ?? {}, ending);
    },
  };

  /** A config's callbacks, with the listener among them. */
  joinedTo(config: RunnableConfig): RunnableConfig["callbacks"] {
    return mergeConfigs({ callbacks: withoutGateDemand(config.callbacks) }, { callbacks: [this.callbacks] })
      .callbacks;
  }

  /**
   * Listens on the config of the graph's node, which an agent passes to whichever model its middleware ends up with.
   * In a browser that config cannot be reached, so there the listener goes on the model that is known.
   */
  async whileListening<Model extends object, Response>(
    model: Model,
    ask: (model: Model) => Response,
  ): Promise<Awaited<Response>> {
    const config: RunnableConfig | undefined = AsyncLocalStorageProviderSingleton.getRunnableConfig();
    if (!config) return await ask(this.attachedTo(model));
    const { callbacks } = config;
    config.callbacks = this.joinedTo(config);
    try {
      return await ask(model);
    } finally {
      config.callbacks = callbacks;
    }
  }

  /** The same model to all who look at it, but the callbacks join in when the agent binds its tools. */
  private attachedTo<Model extends object>(model: Model): Model {
    const { bindTools, bound, kwargs, config, configFactories, steps } = model as kit.Fields;
    if (!bindTools && RunnableBinding.isRunnableBinding(model)) {
      const listening = mergeConfigs(config as object, { callbacks: [this.callbacks] });
      return new RunnableBinding({ bound, kwargs, config: listening, configFactories } as never) as Model;
    }
    if (!bindTools && RunnableSequence.isRunnableSequence(model))
      return RunnableSequence.from(
        (steps as Runnable[]).map((step) => this.attachedTo(step)) as never,
      ) as Model;
    if (typeof bindTools !== "function") return model;
    return overlay(model, {
      bindTools: (...args: unknown[]): Runnable =>
        new RunnableBinding({ bound: bindTools.apply(model, args), config: { callbacks: [this.callbacks] } }),
    });
  }

  /** The request that a message answers or, if middleware made the message, the last one. */
  requestOf({ id }: AIMessage): Heard {
    const all = [...this.requests.values()];
    const heard = all.findLast(({ messageId }) => id !== undefined && messageId === id) ?? all.at(-1);
    return heard ?? (isListeningProven ? NOTHING_HEARD : this.assumed());
  }

  /** What the model itself knows: its cap, and its provider, whose streams are then refused for want of a finish reason. */
  private assumed(): Heard {
    const model = this.model as Partial<BaseChatModel>;
    const parameters = kit.fieldsOf(model.invocationParams?.({}));
    return { ...NOTHING_HEARD, parameters, provider: model.getLsParams?.({}).ls_provider };
  }

  /** `missingReason` is for a stream that should have had one. */
  finishOf(
    message: AIMessage,
    missingReason: null | undefined,
  ): Finish & Pick<kit.TurnFacts, "reasoningTokens"> {
    const heard = this.requestOf(message);
    const metadata: kit.Fields = {
      ...message.additional_kwargs,
      ...heard.generationInfo,
      ...message.response_metadata,
    };
    return {
      finishReason: reasonIn(metadata) ?? (mustHaveReason(message, heard) ? missingReason : undefined),
      rawFinishReason: kit.nonEmpty(metadata.native_finish_reason),
      outputTokens: kit.tokenCount(kit.fieldsOf(message.usage_metadata).output_tokens),
      reasoningTokens: kit.tokenCount(
        kit.fieldsOf(kit.fieldsOf(message.usage_metadata).output_token_details).reasoning,
      ),
      maxOutputTokens: kit.outputCapOf(heard.parameters),
    };
  }
}

/** Only integrations that are known to pass every reason on can show a dropped stream by its absence. */
function mustHaveReason(message: AIMessage, { hasStreamed, provider }: Heard): boolean {
  const isStreamed = hasStreamed || "tool_call_chunks" in message;
  return isStreamed && ["openai", "azure", "anthropic"].includes(`${provider}`);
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

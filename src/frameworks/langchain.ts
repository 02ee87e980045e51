import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import { type AgentMiddleware, createMiddleware } from "langchain";
import { fields, word } from "../adapters/common/wire.js";
import type { JsonObject } from "../json.js";
import type { ToolCall } from "../verdict.js";
import type { FrameworkOptions } from "./common/options.js";
import { Referee } from "./common/referee.js";
import { callsIn } from "./langchain/calls.js";
import { Listener } from "./langchain/finish.js";
import { failedRoundsIn, holding, released, withBody } from "./langchain/held.js";
import { type Rewrite, rewritten } from "./langchain/rewrite.js";
import { isStructuredOutput, specsOf } from "./langchain/tools.js";

export type { FrameworkOptions };

/**
 * Puts the gate into LangChain's `createAgent`. List it after any middleware that changes a request's tools or
 * model, or a response's calls.
 *
 * @example
 * const agent = createAgent({ model, tools, middleware: [gateMiddleware()] });
 */
export function gateMiddleware(
  options?: FrameworkOptions,
): AgentMiddleware<undefined, undefined, unknown, []> {
  const referee = new Referee(options);

  return createMiddleware({
    name: "toolgate",

    // Only this hook sees the tools, and the text that streamed calls were made from.
    async wrapModelCall(request, handler) {
      const gate = referee.gateFor(specsOf(request.tools));
      const listener = new Listener();
      const message = await handler({ ...request, model: listener.attachedTo(request.model) });
      if (!AIMessage.isInstance(message)) return message;
      const isAnswered = ({ name }: ToolCall): boolean => isStructuredOutput(name, request.responseFormat);
      if (message.tool_calls?.some(isAnswered)) return keepOnly(message, isAnswered);

      const calls = callsIn(message);
      const { messages } = request.state;
      // LangChain would store it over the earlier turn, and the count of failed rounds with it.
      if (messages.some(({ id }) => id === message.id)) message.id = `${message.id}-${messages.length}`;
      const { model_name, model } = fields(message.response_metadata);
      const { round, rulings } = await referee.decide(
        gate,
        { calls, ...listener.finishOf(message) },
        {
          failedRounds: failedRoundsIn(messages),
          ids: messages
            .filter(AIMessage.isInstance)
            .flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)),
          model: word(model_name ?? model ?? fields(request.model).model),
        },
      );
      if (round.action === "done") return message;
      const rewrites = (keepsAll: boolean): Rewrite[] =>
        rulings.map(({ verdict, id, name }, index) => ({
          sent: calls[index] as ToolCall,
          id,
          name,
          args: verdict.replay,
          isKept: keepsAll || verdict.action === "run",
        }));
      const whole = rewritten(message, rewrites(true));
      if (round.action === "run") return withBody(message, whole);
      return withBody(message, rewritten(message, rewrites(false)), holding(whole, round, rulings));
    },

    afterModel: {
      canJumpTo: ["model"],
      hook({ messages }) {
        const last = lastTurn(messages);
        const release = last?.tool_calls?.length ? undefined : released(last);
        return (
          release && { messages: release.messages, ...(!release.hasStopped && { jumpTo: "model" as const }) }
        );
      },
    },

    // Where good calls run beside held ones, those come back afterwards. Each hook costs the graph a step.
    ...(options?.siblings === "run" && {
      beforeModel({ messages }: { messages: BaseMessage[] }) {
        const release = released(lastTurn(messages));
        return release && { messages: release.messages };
      },
    }),
  });
}

function lastTurn(messages: readonly BaseMessage[]): AIMessage | undefined {
  return messages.findLast(AIMessage.isInstance);
}

/**
 * LangChain has found fault with a structured response, and will store this very message whatever is returned.
 * Other calls in it would run unchecked, so they are taken out of it in place.
 */
function keepOnly(message: AIMessage, isKept: (call: ToolCall) => boolean): AIMessage {
  const rewrites = callsIn(message).map((sent) => ({
    sent,
    id: sent.id ?? "",
    name: sent.name,
    args: fields(message.tool_calls?.find(({ id }) => id === sent.id)?.args) as JsonObject,
    isKept: isKept(sent),
  }));
  return Object.assign(message, withBody(message, rewritten(message, rewrites)), { tool_call_chunks: [] });
}

import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { AgentMiddleware } from "langchain";
// As a namespace, so that an older version gets our error and not a missing export.
import * as langchain from "langchain";
import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";
import { missingMember } from "../shared/private-members.js";
import { demandGateFor } from "./demand.js";
import { format1Hooks } from "./format-1.js";
import { heldTool, restored } from "./held.js";
import { ModelCall } from "./model-call.js";
import { watchSubAgents } from "./sub-agents.js";
import { advertising, isStructuredOutput, toolsOf } from "./tools.js";

/** Options of `gateMiddleware`. */
export interface GateMiddlewareOptions extends kit.FrameworkOptions {
  /** Resume checkpoints of the first release, which name a node of ours. It adds a step to each turn. */
  resumeFormat1?: boolean | undefined;
}

/**
 * Puts the gate into LangChain's `createAgent`. List it after middleware that rewrites a response's calls, and before
 * middleware that answers in the model's place. Each sub-agent of deepagents needs a gate of its own.
 *
 * @example
 * const agent = createAgent({ model, tools, middleware: [gateMiddleware()] });
 */
export function gateMiddleware({
  resumeFormat1 = false,
  ...options
}: GateMiddlewareOptions = {}): AgentMiddleware<undefined, undefined, unknown, []> {
  if (typeof langchain.createMiddleware !== "function")
    throw new TypeError("toolgate: gateMiddleware needs version 1 or later of the package langchain.");
  if (typeof resumeFormat1 !== "boolean")
    throw new TypeError('toolgate: the option "resumeFormat1" must be true or false.');
  const entry = new kit.Entry(options);

  // It has no hook that is a step of the graph, so a good turn takes the same way as without the gate.
  return langchain.createMiddleware({
    name: "toolgate",
    tools: (entry.isObserving ? [] : [heldTool(stateUpdate)]) as unknown as [],
    ...(resumeFormat1 && format1Hooks(options.siblings === "run")),

    // Only this hook sees the tools, and the text that streamed calls were made from.
    async wrapModelCall(request, handler) {
      const tools = request.tools.filter((tool) => kit.fieldsOf(tool).name !== kit.NOT_RUN);
      const call = new ModelCall(entry, request.state.messages, { ...request, tools });
      if (call.notice) return call.notice;
      if (!entry.isObserving) {
        watchSubAgents(tools);
        demandGateFor(tools);
      }
      let response: Awaited<ReturnType<typeof handler>>;
      try {
        response = await call.listener.whileListening(request.model, (model) =>
          handler({
            ...request,
            model,
            tools: advertising(tools, call.offers),
            messages: restored(request.messages),
          }),
        );
      } catch (error) {
        return call.recover(error);
      }

      const [message, ...answers] = messagesIn(response);
      if (!AIMessage.isInstance(message)) return response;
      // LangChain has answered a structured call and ended the turn, so no other call of it runs.
      if (answers.length > 0)
        return (await call.refuseAnswer(message, kit.fieldsOf(answers[0]).name)) ?? response;

      const names = toolsOf(tools).map(([name]) => name);
      const isAnswered = ({ name }: ToolCall): boolean =>
        message === response && !names.includes(name) && isStructuredOutput(name, request.responseFormat);
      const hasAnswered = message.tool_calls?.some(isAnswered) ?? false;
      const checked = await call.check(message, hasAnswered ? isAnswered : undefined);
      if (!checked || checked.message === message) return response;
      // LangChain has found fault with a structured call, and will store this very message whatever is returned.
      if (hasAnswered) return Object.assign(message, checked.message, { tool_call_chunks: [] });
      const keepsResponse = message !== response && checked.round.action === "run";
      return keepsResponse
        ? ({ ...kit.fieldsOf(response), messages: [checked.message] } as unknown as AIMessage)
        : checked.message;
    },
  });
}

/** The new messages in what a model's handler gave, of which the first is the model's. */
function messagesIn(response: unknown): unknown[] {
  if (AIMessage.isInstance(response)) return [response];
  const { messages, lg_name } = kit.fieldsOf(response);
  // Other middleware gave a command, and did not ask the model.
  if (lg_name === "Command") return [];
  return Array.isArray(messages)
    ? messages
    : missingMember("the messages of a structured response", "langchain");
}

/** LangGraph comes with `langchain`. Where it cannot be reached, calls that did not run keep their stand-in name in the state. */
async function stateUpdate(messages: BaseMessage[]): Promise<unknown> {
  const langgraph = await import("@langchain/langgraph").catch(() => undefined);
  return langgraph && new langgraph.Command({ update: { messages } });
}

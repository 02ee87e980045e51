import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import type { Round, ToolCall } from "../../index.js";
import * as kit from "../../kit.js";
import { RequestListener } from "./finish.js";
import { restored } from "./held.js";
import { failuresIn } from "./notes.js";
import { type Rewrite, rewritten, withBody } from "./rewrite.js";
import { offeredTools, STRUCTURED_ANSWER } from "./tools.js";
import { callsIn, saidIn } from "./turn.js";

/** The gate's decision on a message, and the message to store in its place. */
export interface Checked {
  round: Round;
  message: AIMessage;
}

/** One request to the model, in an agent or in a graph. */
export class ModelCall {
  readonly listener: RequestListener;
  /** Set if the round before stopped the run. The model is then not asked. */
  readonly notice: AIMessage | undefined;
  private readonly history: BaseMessage[];
  private readonly failures: ReturnType<typeof failuresIn>;

  constructor(
    private readonly entry: kit.Entry,
    messages: BaseMessage[],
    private readonly request: {
      tools: readonly unknown[];
      model: unknown;
      toolChoice?: unknown;
      responseFormat?: unknown;
    },
  ) {
    this.listener = new RequestListener(request.model);
    this.history = restored(messages);
    this.failures = failuresIn(this.history);
    const { notice } = this.failures;
    this.notice = notice && !entry.isObserving ? new AIMessage(notice) : undefined;
  }

  /** The tools for which the model has been offered a token. */
  get offers(): string[] | undefined {
    return this.failures.offers;
  }

  /** The message to store after a server's parse error. Any other error is thrown again, as is each when observing. */
  async recover(error: unknown): Promise<AIMessage> {
    const finish_reason = kit.parseErrorReason(error);
    const checked =
      finish_reason &&
      (await this.check(new AIMessage({ content: "", response_metadata: { finish_reason } })));
    if (!checked || checked.round.action === "done") throw error;
    return checked.message;
  }

  /** Checks the calls of a message, but for those that LangChain answers itself. It gives nothing when observing. */
  check(
    message: AIMessage,
    isAnswered: (call: ToolCall) => boolean = () => false,
  ): Promise<Checked | undefined> {
    return this.entry.enforce(() => {
      const all = callsIn(message);
      const { tools, responseFormat } = this.request;
      const offered = offeredTools(tools, this.listener.requestOf(message).options.tools, responseFormat);
      const sent = all.filter((call) => !isAnswered(call));
      return this.decide(message, offered, sent, all.filter(isAnswered));
    });
  }

  /** The message to store if a structured answer was cut or broken. In a stream, LangChain closes its text and takes it. */
  async refuseAnswer(message: AIMessage, toolName: unknown): Promise<AIMessage | undefined> {
    const checked = await this.entry.enforce(() => {
      const sent = callsIn(message).filter(({ name }) => name === toolName);
      return this.decide(message, [[`${toolName}`, STRUCTURED_ANSWER]], sent, []);
    });
    return checked?.round.calls.some(({ action }) => action === "refuse") ? checked.message : undefined;
  }

  private async decide(
    message: AIMessage,
    tools: readonly kit.EntryTool[],
    sent: ToolCall[],
    answered: ToolCall[],
  ): Promise<Checked> {
    const { entry, history, request } = this;
    const { failedRounds, reminders, offers } = this.failures;
    const { otherCalls = [], ...said } = saidIn(message);
    const { options } = this.listener.requestOf(message);
    const toolChoice = options.tool_choice ?? request.toolChoice;
    const turn = kit.toTurn({
      ...said,
      toolChoice: kit.isFields(toolChoice) ? toolChoice : kit.nonEmpty(toolChoice),
      ...this.listener.finishOf(message, entry.missingReason),
      calls: sent,
      otherCalls: [...otherCalls, ...answered],
      isCountSummed: otherCalls.length > 0,
      message,
    });
    const { model_name, model } = kit.fieldsOf(message.response_metadata);
    const {
      round,
      calls,
      note: lost,
    } = await entry.decide(tools, turn, {
      failedRounds,
      reminders,
      offers,
      earlierIds: history
        .filter(AIMessage.isInstance)
        .flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)),
      model: kit.nonEmpty(model_name ?? model ?? kit.fieldsOf(request.model).model),
      wantsJson: `${kit.fieldsOf(options.response_format).type}`.startsWith("json"),
    });
    const isClean = round.action === "run" || round.action === "done";
    // LangChain would store the message over an earlier one, and the count of failed rounds with it.
    const hasUsedId = message.id !== undefined && history.some(({ id }) => id === message.id);
    if (hasUsedId && !entry.isObserving) message.id = `${message.id}-${history.length}`;
    if (isClean && isAsDecided(message, calls, answered.length)) return { round, message };

    const rewrites = calls.map(({ id, name, arguments: args, note, isSurplus }, index): Rewrite => {
      const call = sent[index] as ToolCall;
      if (!note) return { sent: call, id, name, args, isKept: true };
      // After a faulty structured response LangChain asks again by itself, and would leave the others unanswered.
      return {
        sent: call,
        id,
        name: kit.NOT_RUN,
        args: { ...note },
        isKept: !isSurplus && answered.length === 0,
      };
    });
    if (lost) {
      // The graph goes on only after a call, so a round that lost its call gets this one.
      const id = `toolgate_${history.length}_${round.failedRounds}`;
      rewrites.push({
        sent: kit.toCall(id, kit.NOT_RUN, {}),
        id,
        name: kit.NOT_RUN,
        args: { ...lost },
        isKept: true,
      });
    }
    const kept = answered.map((call): Rewrite => {
      const args = kit.fieldsOf(message.tool_calls?.find(({ id }) => id === call.id)?.args);
      return { sent: call, id: call.id ?? "", name: call.name, args, isKept: true };
    });
    return { round, message: withBody(message, rewritten(message, [...kept, ...rewrites])) };
  }
}

/** Whether the calls that LangChain would run are exactly those that the gate let through. */
function isAsDecided(
  { tool_calls = [], invalid_tool_calls = [] }: AIMessage,
  calls: readonly kit.DecidedCall[],
  others: number,
): boolean {
  const matches = ({ verdict, id, name, arguments: args }: kit.DecidedCall): boolean =>
    verdict.action === "run" &&
    verdict.repairs.length === 0 &&
    tool_calls.some(
      (call) =>
        call.id === id &&
        call.name === name &&
        JSON.stringify(call.args as kit.Fields) === JSON.stringify(args),
    );
  return (
    invalid_tool_calls.length === 0 && tool_calls.length === calls.length + others && calls.every(matches)
  );
}

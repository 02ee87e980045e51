import * as kit from "../../kit.js";
import { failuresIn, held, restored, standInCall } from "./held.js";
import {
  addedUsage,
  type CallPart,
  countsOf,
  type Finish,
  isClientCall,
  type Message,
  type Params,
  type Part,
  reasonsOf,
  steering,
} from "./protocol.js";
import { callOf, feedbackFor, inputOf, type SdkTool } from "./tools.js";

/** What the SDK gets in place of the model's parts and finish. */
export interface Outcome extends Finish {
  parts: Part[];
  /** Text to put before the parts. */
  notice?: string;
}

/** What a response says besides its calls. */
export interface Said {
  text: string;
  reasoning: string;
  /** The calls that the provider ran itself. */
  otherCalls: Part[];
}

export function saidIn(parts: readonly Part[]): Said {
  const textOf = (type: string): string =>
    kit.joinedText(parts.map((part) => part.type === type && part.text));
  const otherCalls = parts.filter((part) => part.type === "tool-call" && part.providerExecuted);
  return { text: textOf("text"), reasoning: textOf("reasoning"), otherCalls };
}

/** The last step of a run that stopped. After "stop" the SDK would parse the notice as the run's `output`. */
export function noticeOutcome(notice: string, params: Params, finish: Finish): Outcome {
  const parts = standInCall(params);
  const isPlain = parts.length === 0 && params.responseFormat?.type !== "json";
  return { ...steering(finish, isPlain ? "stop" : "tool-calls"), parts, notice };
}

/** One step of the SDK's loop. It takes more than one request if the model sends a call that never arrives. */
export class Step {
  params: Params;
  /** Set if the round before stopped the run. The model is then not asked. */
  readonly notice: string | undefined;
  private failedRounds: number;
  private readonly reminders: number;
  private usage: kit.Fields | undefined;

  constructor(
    params: Params,
    readonly entry: kit.Entry,
    /** Only the tools that this step offers may run. */
    private readonly offered: () => Promise<ReadonlyMap<string, SdkTool>>,
    private readonly modelId: string,
  ) {
    const { failedRounds, reminders, notice } = failuresIn(params.prompt);
    this.params = { ...params, prompt: restored(params) };
    this.failedRounds = failedRounds;
    this.reminders = reminders;
    this.notice = entry.isObserving ? undefined : notice;
  }

  /** Gives nothing if the model must be asked again, with the new `params`. */
  async conclude(
    parts: Part[],
    said: Said,
    finish: Finish,
    isStreamed: boolean,
  ): Promise<Outcome | undefined> {
    const tools = await this.offered();
    const { maxOutputTokens, toolChoice } = this.params;
    const { finishReason = isStreamed ? this.entry.missingReason : undefined, rawFinishReason } =
      reasonsOf(finish);
    const sent = parts.filter(isClientCall).map((part) => callOf(part, tools.get(part.toolName)));
    const turn = kit.toTurn({
      ...said,
      toolChoice: toolChoice?.type,
      ...countsOf(finish),
      calls: sent,
      message: undefined,
      finishReason,
      rawFinishReason,
      maxOutputTokens,
      isCountSummed: said.otherCalls.length > 0,
    });
    const { round, calls } = await this.entry.decide(
      Array.from(tools, ([name, { spec }]) => [name, spec]),
      turn,
      { failedRounds: this.failedRounds, model: this.modelId },
    );
    const ending = { ...finish, usage: this.usage ? addedUsage(this.usage, finish.usage) : finish.usage };
    if (round.action === "retry" && round.feedback) {
      // The SDK's loop ends at a step without calls, so this retry cannot be left to it.
      const asText = (role: string, text: string): Message[] =>
        text.trim() ? [{ role, content: [{ type: "text", text }] }] : [];
      const prompt = [
        ...this.params.prompt,
        ...asText("assistant", said.text),
        ...asText("user", round.feedback),
      ];
      this.params = { ...this.params, prompt };
      this.failedRounds = round.failedRounds;
      this.usage = ending.usage;
      return undefined;
    }
    if (round.action === "stop" && sent.length === 0) {
      const outcome = noticeOutcome(round.notice, this.params, ending);
      return { ...outcome, parts: [...parts, ...outcome.parts] };
    }

    let next = 0;
    const decided = ({ unfinished: _, ...part }: CallPart): CallPart[] => {
      const { verdict, id, name, text, isSurplus } = calls[next++] as kit.DecidedCall;
      const tool = tools.get(name);
      const call = { ...part, toolCallId: id, toolName: name, input: inputOf(part, text, tool) };
      if (verdict.action === "run")
        return [tool?.isBoxed && verdict.repairs.length === 0 ? { ...call, input: part.input } : call];
      const note = { call: { name, arguments: call.input }, feedback: feedbackFor(verdict.feedback, tool) };
      return isSurplus ? [] : [held(call, kit.noteOf(round, this.reminders, note), tool?.asksFirst)];
    };
    // After any other word the SDK would leave calls without results. An interruption is the caller's own.
    const needsSteering = sent.length > 0 && finishReason !== "stop" && finishReason !== "interrupted";
    const { finishReason: steered, usage } = needsSteering ? steering(ending, "tool-calls") : ending;
    return {
      parts: parts.flatMap((part) => (isClientCall(part) ? decided(part) : [part])),
      finishReason: steered,
      usage,
    };
  }
}

import * as kit from "../../kit.js";
import { addedUsage } from "../shared/usage.js";
import { notePassed } from "./bypass.js";
import { failuresIn, feedbackMessages, held, lostCall, restored, standInCall } from "./held.js";
import {
  type CallPart,
  countsOf,
  type Finish,
  isClientCall,
  type Params,
  type Part,
  reasonsOf,
  steering,
} from "./protocol.js";
import { callOf, feedbackFor, inputOf, type SdkTool } from "./tools.js";

/** What the SDK gets in place of the model's parts and finish. */
export interface StepOutput extends Finish {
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
  hasHiddenReasoning?: boolean;
  hasOtherOutput?: boolean;
}

export function saidIn(parts: readonly Part[]): Said {
  const textOf = (type: string): string =>
    kit.joinedText(parts.map((part) => part.type === type && part.text));
  const otherCalls = parts.filter((part) => part.type === "tool-call" && part.providerExecuted);
  const said = { text: textOf("text"), reasoning: textOf("reasoning"), otherCalls };
  for (const part of parts) noteOutput(said, part);
  return said;
}

/** Notes what a part shows besides text. Reasoning counts as hidden until the gate sees its text. */
export function noteOutput(said: Said, { type, providerExecuted, toolName, toolCallId }: Part): void {
  // The SDK tells a tool of its call even if the provider has run it.
  if (type === "tool-call" && providerExecuted) notePassed(`${toolName}`, `${toolCallId}`);
  if (type.startsWith("reasoning")) said.hasHiddenReasoning = true;
  else if (["file", "source", "custom", "tool-result"].includes(type)) said.hasOtherOutput = true;
}

/** The last step of a run that stopped. After "stop" the SDK would parse the notice as the run's `output`. */
export function noticeOutput(notice: string, params: Params, finish: Finish): StepOutput {
  const parts = standInCall(params, "required", "tool");
  const isPlain = parts.length === 0 && params.responseFormat?.type !== "json";
  return { ...steering(finish, isPlain ? "stop" : "tool-calls"), parts, notice };
}

/** The request, with `_confirm` among the keys of each tool for which the model has been offered a token. */
function advertising(params: Params, offers: readonly string[] | undefined): Params {
  if (!offers) return params;
  const tools = params.tools?.map((tool) => kit.advertiseOffer(tool, "inputSchema", offers));
  return { ...params, tools };
}

/** One step of the SDK's loop. It takes more than one request if the model sends a call that never arrives. */
export class ModelCall {
  params: Params;
  /** Set if the round before stopped the run. The model is then not asked. */
  readonly notice: string | undefined;
  private failedRounds: number;
  private readonly reminders: number;
  private readonly offers: string[] | undefined;
  /** The last round that lost its call. */
  private lost: { note: kit.Note; finish: Finish } | undefined;

  constructor(
    params: Params,
    readonly entry: kit.Entry,
    /** Only the tools that this step offers may run. */
    private readonly offered: () => Promise<ReadonlyMap<string, SdkTool>>,
    private readonly modelId: string,
  ) {
    const { failedRounds, reminders, notice, offers } = failuresIn(params.prompt);
    this.params = advertising(restored(params), offers);
    this.offers = offers;
    this.failedRounds = failedRounds;
    this.reminders = reminders;
    this.notice = entry.isObserving ? undefined : notice;
  }

  /** Where no call is wanted, a server's parse error is an error like any other. */
  get wantsCalls(): boolean {
    return this.params.toolChoice?.type !== "none";
  }

  /** Ends the step after a lost call, with a stand-in that makes the SDK's own loop ask again. */
  handOver(id?: string): StepOutput {
    const { note, finish } = this.lost as NonNullable<ModelCall["lost"]>;
    return {
      ...steering(finish, "tool-calls"),
      parts: [lostCall(note, this.params, id), ...standInCall(this.params, "tool")],
    };
  }

  /** After "retry" the model must be asked again, with the new `params`. */
  async conclude(
    parts: Part[],
    said: Said,
    finish: Finish,
    isStreamed: boolean,
  ): Promise<StepOutput | "retry"> {
    const tools = await this.offered();
    const { maxOutputTokens, toolChoice } = this.params;
    const { finishReason = isStreamed ? this.entry.missingReason : undefined, rawFinishReason } =
      reasonsOf(finish);
    const sent = parts.filter(isClientCall).map((part) => callOf(part, tools.get(part.toolName)));
    const turn = kit.toTurn({
      ...said,
      toolChoice,
      ...countsOf(finish),
      calls: sent,
      message: undefined,
      finishReason,
      rawFinishReason,
      maxOutputTokens,
      isCountSummed: said.otherCalls.length > 0,
    });
    const { round, calls, note } = await this.entry.decide(
      Array.from(tools, ([name, { spec }]) => [name, spec]),
      turn,
      {
        failedRounds: this.failedRounds,
        reminders: this.reminders,
        offers: this.offers,
        model: this.modelId,
        wantsJson: this.params.responseFormat?.type === "json",
      },
    );
    const earlier = this.lost?.finish.usage;
    const ending = {
      finishReason: finish.finishReason,
      usage: earlier ? addedUsage(earlier, finish.usage) : finish.usage,
    };
    if (note?.feedback) {
      // The SDK's loop ends at a step without calls, so this retry cannot be left to it.
      this.params = {
        ...this.params,
        prompt: [...this.params.prompt, ...feedbackMessages(said.text, note.feedback)],
      };
      this.failedRounds = round.failedRounds;
      this.lost = { note, finish: ending };
      return "retry";
    }
    if (round.action === "stop" && sent.length === 0) {
      const output = noticeOutput(round.notice, this.params, ending);
      return { ...output, parts: [...parts, ...output.parts] };
    }

    let next = 0;
    const decided = ({ unfinished: _, ...part }: CallPart): CallPart[] => {
      const { id, name, text, isSurplus, note: own } = calls[next++] as kit.DecidedCall;
      const tool = tools.get(name);
      const call = { ...part, toolCallId: id, toolName: name, input: inputOf(part, text, tool) };
      if (!own) {
        notePassed(name, id);
        return [call];
      }
      // The provider cannot send a built-in's call back without its input.
      const input =
        tool?.isBuiltIn && text === "{}" && kit.strictObject(part.input) ? part.input : call.input;
      const feedback = feedbackFor(own.feedback ?? "", tool);
      return isSurplus ? [] : [held(call, { ...own, call: { name, arguments: input }, feedback })];
    };
    // After any other word the SDK would leave calls without results. An interruption is the caller's own.
    const needsSteering = sent.length > 0 && finishReason !== "stop" && finishReason !== "interrupted";
    const { finishReason: steered, usage } = needsSteering ? steering(ending, "tool-calls") : ending;
    return {
      parts: [
        ...parts.flatMap((part) => (isClientCall(part) ? decided(part) : [part])),
        ...(calls.some((call) => call.note && !call.isSurplus) ? standInCall(this.params, "tool") : []),
      ],
      finishReason: steered,
      usage,
    };
  }
}

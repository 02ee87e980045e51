import { type Round, runRound } from "../../index.js";
import * as kit from "../../kit.js";
import { chat } from "../../openai.js";
import { addedUsage } from "../shared/usage.js";
import type { InterceptedRequest } from "./http.js";

/** What the client gets of a turn: its message with the calls as they may run, or the notice after a stop. */
export type Outcome = { message: kit.Fields; notice?: undefined } | { notice: string };

/** One request of the client's, and the further ones that its failed rounds take. */
export class Exchange {
  /** The sum over all attempts so far. */
  usage: kit.Fields | undefined;
  private messages: unknown[];
  private isMended: boolean;
  private failedRounds = 0;
  private offers: string[] | undefined;

  constructor(
    readonly request: InterceptedRequest,
    readonly body: kit.Fields,
    readonly tools: kit.EntryTool[],
    readonly entry: kit.Entry,
  ) {
    const { messages, changes } = chat.mend(Array.isArray(body.messages) ? body.messages : []);
    this.messages = messages;
    this.isMended = changes.length > 0;
  }

  get isRetry(): boolean {
    return this.failedRounds > 0;
  }

  get readOptions(): kit.StreamOptions<object> {
    const { tool_choice, function_call } = this.body;
    return {
      ...kit.readOptionsOf({
        maxOutputTokens: kit.outputCapOf(this.body),
        toolChoice: tool_choice ?? function_call,
      }),
      requireFinishReason: this.entry.missingReason === null,
    };
  }

  send(signal?: AbortSignal): Promise<Response> {
    if (!this.isMended && !this.isRetry) return this.request.pass(signal);
    const { body, messages, offers } = this;
    const tools =
      offers &&
      Array.isArray(body.tools) &&
      kit.objectsIn(body.tools).map((tool) => advertising(tool, offers));
    return this.request.sendWith(
      { ...body, messages, ...(tools && { tools }) },
      signal ?? this.request.signal,
    );
  }

  addUsage(usage: unknown): void {
    if (kit.isFields(usage)) this.usage = addedUsage(this.usage ?? {}, usage);
  }

  /** Decides a turn. It gives nothing if the model must be asked again. */
  async decide(turn: kit.ProviderTurn<unknown>): Promise<Outcome | undefined> {
    const { failedRounds, offers } = this;
    const model = turn.model ?? kit.nonEmpty(this.body.model);
    const { round, calls, note } = await this.entry.decide(this.tools, turn, { failedRounds, offers, model });
    if (round.action === "stop") return { notice: round.notice };
    const replies = await repliesTo(turn, round);
    if (round.action !== "retry") return { message: kit.fieldsOf(replies[0]) };
    this.messages = [...this.messages, ...replies];
    this.failedRounds = round.failedRounds;
    this.offers = (note ?? calls[0]?.note)?.offers;
    return undefined;
  }
}

/** No handler runs here. After a good round only the first message is used, which is the model's own, patched. */
async function repliesTo(turn: kit.ProviderTurn<unknown>, round: Round): Promise<unknown[]> {
  return chat.reply(turn, round, await runRound(round, () => ""));
}

function advertising(tool: kit.Fields, offers: readonly string[]): kit.Fields {
  const definition = kit.fieldsOf(tool.function);
  if (!offers.includes(definition.name as string)) return tool;
  return {
    ...tool,
    function: { ...definition, parameters: kit.withConfirmKey(kit.fieldsOf(definition.parameters)) },
  };
}

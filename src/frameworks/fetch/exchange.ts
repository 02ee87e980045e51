import { runRound } from "../../index.js";
import * as kit from "../../kit.js";
import { chat } from "../../openai.js";
import {
  asFirstAnswer,
  type CheckedCalls,
  callsIn,
  checkedCalls,
  choiceWithCalls,
  partsOf,
} from "./calls.js";
import type { InterceptedRequest } from "./request.js";
import { type Answer, answerOf } from "./response.js";
import { withOffers } from "./tools.js";
import { usageOfAttempts } from "./usage.js";

/** What becomes of one attempt. */
export type Decision =
  { action: "pass"; calls: CheckedCalls } | { action: "retry" } | { action: "stop"; notice: string };

/** One request of the client's, and the further ones that its failed rounds take. */
export class Exchange {
  /** The last request asked for usage, and the client had not. */
  hasAddedUsage = false;
  /** The body of the next request. */
  private next: kit.Fields | undefined;
  private failedRounds = 0;
  private offers: string[] | undefined;
  private readonly facts: kit.RequestFacts;
  private readonly usages: kit.Fields[] = [];

  constructor(
    readonly request: InterceptedRequest,
    readonly body: kit.Fields,
    private readonly tools: kit.EntryTool[],
    private readonly entry: kit.Entry,
    /** None for a request that must go as it came. */
    private readonly complaints: kit.Complaints | undefined,
  ) {
    this.facts = kit.chatFactsOf(body);
  }

  get isRetry(): boolean {
    return this.failedRounds > 0;
  }

  /** The usage that the client gets, if it is not that of a single attempt. */
  get usageAfterRetry(): kit.Fields | undefined {
    return this.isRetry ? usageOfAttempts(this.usages) : undefined;
  }

  /** Whether the client could use a reply in words. It could not if it demands a call, or JSON. */
  get takesWords(): boolean {
    const { toolChoice: choice, wantsJson } = this.facts;
    const { allowed_tools, mode, type } = kit.fieldsOf(choice);
    const kind = kit.isFields(choice)
      ? (kit.fieldsOf(allowed_tools).mode ?? mode ?? type ?? "named")
      : choice;
    return !wantsJson && (!kind || kind === "auto" || kind === "none");
  }

  read(completion: kit.Fields): kit.ProviderTurn<unknown> {
    return chat.read(
      asFirstAnswer(completion, choiceWithCalls(completion)) as never,
      kit.readOptionsOf(this.facts),
    );
  }

  readStream(chunks: AsyncIterable<kit.Fields>): Promise<kit.ProviderTurn<unknown>> {
    const { entry } = this;
    const gate = entry.isObserving ? undefined : entry.runawayGate(this.tools);
    return chat.readStream(chunks, {
      ...kit.readOptionsOf(this.facts),
      gate,
      requireFinishReason: entry.missingReason === null,
    });
  }

  async send(signal?: AbortSignal): Promise<Answer> {
    const { request, body, complaints } = this;
    const send = async (outgoing: kit.Fields): Promise<Answer> => {
      this.hasAddedUsage = outgoing.stream_options !== body.stream_options;
      return answerOf(await request.send(outgoing, signal), Boolean(body.stream));
    };
    if (!complaints) return send(body);
    this.next ??= withMendedHistory(body, this.tools);
    return complaints.send(this.next, {
      server: request.path,
      asksForUsage: true,
      send,
      errorIn: ({ response, text, json }) => (response.ok && !json?.error ? undefined : (json ?? text)),
    });
  }

  async decide(turn: kit.ProviderTurn<unknown>, usage: kit.Fields | undefined): Promise<Decision> {
    if (usage) this.usages.push(usage);
    const { failedRounds, offers } = this;
    const model = turn.model ?? kit.nonEmpty(this.body.model);
    const { round, calls, note } = await this.entry.decide(this.tools, turn, {
      failedRounds,
      offers,
      model,
      wantsJson: this.facts.wantsJson,
    });
    if (round.action === "stop") return { action: "stop", notice: round.notice };
    if (round.action !== "retry")
      return {
        action: "pass",
        calls: checkedCalls(
          kit.fieldsOf(turn.message),
          this.withOwnIds(calls, turn).map((call) => this.withClientToken(call)),
        ),
      };
    this.failedRounds = round.failedRounds;
    this.offers = (note ?? calls[0]?.note)?.offers;
    // No handler runs in a failed round.
    const replies = chat.reply(turn, round, await runRound(round, () => ""));
    const messages = [...kit.objectsIn(this.next?.messages), ...replies];
    this.next = withOffers({ ...this.body, messages }, this.offers);
    return { action: "retry" };
  }

  /** A token that the client's own history offers is for a gate behind the client, such as an entry, so it stays in the call. */
  private withClientToken(call: kit.DecidedCall): kit.DecidedCall {
    const _confirm = call.verdict.action === "run" && kit.tokenSentWith(call.verdict);
    if (!_confirm) return call;
    const isOffered = kit
      .objectsIn(this.body.messages)
      .filter(({ role }) => role === "tool")
      .map(({ content }) => kit.resultText(content))
      .some((result) => result.includes("_confirm") && result.split(/\W+/).includes(_confirm));
    return isOffered ? { ...call, text: JSON.stringify({ ...call.arguments, _confirm }) } : call;
  }

  /** An id of the gate's making comes from the call alone. Some clients skip a call whose id they have seen before. */
  private withOwnIds(calls: kit.DecidedCall[], turn: kit.ProviderTurn<unknown>): kit.DecidedCall[] {
    let seed: string | undefined;
    return calls.map((call, index) => {
      if (call.id === turn.calls[index]?.id) return call;
      seed ??= kit.digest(`${turn.responseId} ${this.request.text}`);
      return { ...call, id: kit.digest(seed + call.id) };
    });
  }
}

/** Free text that the server gave in a function's form is no damage, although it is no JSON. */
function withMendedHistory(body: kit.Fields, tools: readonly kit.EntryTool[]): kit.Fields {
  const history = Array.isArray(body.messages) ? body.messages : [];
  const { messages, changes } = chat.mend(history);
  const textTools = new Set<unknown>(tools.flatMap(([name, spec]) => ("text" in spec ? [name] : [])));
  const isFreeText = ({ code, index, id }: kit.HistoryChange): boolean =>
    code === "bad-arguments" &&
    callsIn(history[index]).some((call) => call.id === id && textTools.has(partsOf(call).name));
  return changes.every(isFreeText) ? body : { ...body, messages };
}

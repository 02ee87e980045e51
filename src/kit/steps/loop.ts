// The loop behind every adapter's `steps`.
import type { Round, Run } from "../../base/types.js";
import { untilAborted } from "../../base/until-aborted.js";
import type { Gate, WatchingGate } from "../../gate/create-gate.js";
import { advertiseOffer, needsFixedTools, offersAfter } from "../confirm-key.js";
import { type Fields, fieldsOf, isFields, objectsIn, wrongShape } from "../fields.js";
import { JoinedSignal } from "../joined-signal.js";
import { allowingJsonAnswer } from "../json-answer.js";
import { HistoryWatch, mistake } from "./appended.js";
import { type Handover, handoverOf } from "./handover.js";
import { offeredTools } from "./offered-tools.js";
import { RepeatWatch } from "./repeat-watch.js";
import { type AnyTurn, type Api, ask } from "./request.js";
import { type OpenStep, openStep } from "./step.js";
import type { GateSource, Send, Steps, StepsOptions } from "./types.js";

interface Application {
  source: GateSource<Run>;
  build(tools: never): unknown;
  send: Send<never, unknown>;
}

type Settings = StepsOptions<never> & { maxSteps: number; maxRepeats: number; failedRounds: number };

export function isGate(value: unknown): boolean {
  return typeof fieldsOf(value).checkRound === "function";
}

export class Loop {
  private readonly history = new HistoryWatch();
  private readonly repeats = new RepeatWatch();
  /** The tools for which the model was offered a token, and has not answered. */
  private offers: string[] = [];
  private hasFixedTools = false;
  private requestCount = 0;
  private last: OpenStep | undefined;

  constructor(
    private readonly api: Api,
    private readonly application: Application,
    private readonly settings: Settings,
    private readonly leaving: AbortSignal,
  ) {}

  async *steps(): Steps<Run, AnyTurn, unknown> {
    const { leaving } = this;
    while (!leaving.aborted) {
      const handover = await this.nextTurn();
      if (leaving.aborted) return;
      const { turn, round, isPaused } = handover;
      this.last = openStep(handover, this.settings.signal, leaving);
      try {
        yield this.last.step;
        await this.last.settled();
      } finally {
        this.throwIfUnsaved();
      }
      if (round.action === "run" && this.last.ran) this.repeats.add(this.last.ran.results);
      const goesOn =
        round.action === "done" ? isPaused || turn.otherCalls.length > 0 : round.action !== "stop";
      if (!goesOn) return;
    }
  }

  /** The application hears of a failed checkpoint even if it leaves the loop at that step. */
  private throwIfUnsaved(): void {
    const failure = this.last?.ran?.saveFailure;
    if (failure) throw failure.error;
  }

  private async nextTurn(): Promise<Handover & { isPaused?: boolean }> {
    const { api, settings } = this;
    const { send } = this.application;
    const gate = await this.nextGate();
    if (!gate) return this.cancelled();

    const request = this.nextRequest(gate);
    const facts = api.form.factsOf(request);
    const offered = offeredTools(gate, api.form.toolsIn?.(request));
    const answer = await ask(api, gate, request, send, this.last?.step.turn, settings, this.leaving);
    if (!answer) return this.cancelled();
    this.hasFixedTools = needsFixedTools(facts.model, answer.model);

    const turn = offered ? { ...answer, offeredTools: offered } : answer;
    const round = await this.decide(gate, allowingJsonAnswer(turn, facts.wantsJson));
    const isPaused = api.form.isPaused?.(turn as never, request) === true;
    // An answer that is about to go on is not incomplete.
    if (isPaused && round.action === "done") delete round.notice;
    return { ...handoverOf(api.adapter, turn, round, facts.keepsHistory === true), isPaused };
  }

  /** It gives nothing if the run is cancelled first. */
  private async nextGate(): Promise<Gate | undefined> {
    const { source } = this.application;
    const cancel = new JoinedSignal(this.settings.signal, this.leaving);
    try {
      if (cancel.signal.aborted) return undefined;
      const gate = await untilAborted(typeof source === "function" ? source() : source, cancel.signal);
      if (cancel.signal.aborted) return undefined;
      return isGate(gate) ? gate : wrongShape("steps", "a gate, or a function that gives one");
    } finally {
      cancel.release();
    }
  }

  /** The application's next request, once it is clear that it has done its part of the last step. */
  private nextRequest(gate: Gate): Fields {
    const { last, settings } = this;
    const { adapter, form } = this.api;
    if (last && !last.wasRun())
      mistake("a step was not run. Call step.run(handlers), and append the messages that it gives");
    if (++this.requestCount > settings.maxSteps) {
      const message = `toolgate: the model did not finish in ${settings.maxSteps} steps. The option "maxSteps" sets that limit.`;
      throw Object.assign(new Error(message), { code: "max-steps" });
    }
    const offers = this.hasFixedTools ? [] : this.offers;
    const tools = gate.tools.map((tool) => advertiseOffer(tool, "jsonSchema", offers));
    const request = this.application.build(adapter.tools({ tools }, settings) as never);
    if (!isFields(request) || "then" in request)
      wrongShape("steps", "a function that gives the request itself");
    if (objectsIn(last?.step.turn.otherCalls).some((call) => form.leavesOpen?.(request, call)))
      mistake("a call in turn.otherCalls was not answered. Append an answer to each");
    this.history.check(request[form.history], form.factsOf(request).heldAs, last?.ran?.messages);
    return request;
  }

  private get failedRounds(): number {
    return this.last?.step.round.failedRounds ?? this.settings.failedRounds;
  }

  private async decide(gate: Gate, turn: AnyTurn): Promise<Round> {
    const { failedRounds } = this;
    let round = await gate.checkRound(turn, { failedRounds });
    const repeats = this.repeats.repeatsIn(round, turn.otherCalls);
    if (round.action === "run" && repeats >= this.settings.maxRepeats)
      round = (gate as Gate & WatchingGate)["~repeated"](round.calls, repeats, failedRounds);
    this.offers = offersAfter(round, this.offers);
    return round;
  }

  /** The last step of a run that was cancelled before a response came. */
  private async cancelled(): Promise<Handover> {
    const turn = await this.api.adapter.readStream([], { signal: AbortSignal.abort() });
    const round: Round = { action: "done", calls: [], complete: false, failedRounds: this.failedRounds };
    return { turn, round, reply: () => [] };
  }
}

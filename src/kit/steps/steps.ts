// The loop behind every adapter's `steps`.

import { badOption, isBound, requireKnownOptions } from "../../base/mistakes.js";
import type { Run } from "../../base/types.js";
import type { Gate, WatchingGate } from "../../gate/create-gate.js";
import type { HasTools } from "../adapters/definitions.js";
import { advertiseOffer, needsFixedTools, offersAfter } from "../confirm-key.js";
import { type Fields, fieldsOf, isFields, objectsIn, wrongShape } from "../fields.js";
import { HistoryWatch, mistake } from "./appended.js";
import { handoverOf } from "./handover.js";
import { leavable } from "./leavable.js";
import { offeredTools } from "./offered-tools.js";
import { RepeatWatch } from "./repeat-watch.js";
import { type AnyTurn, type Api, ask } from "./request.js";
import { type OpenStep, openStep } from "./step.js";
import type { GateSource, Send, Steps, StepsOptions } from "./types.js";

const OPTIONS = [
  ...["signal", "failedRounds", "maxSteps", "maxRepeats", "renameTools"],
  ...["onText", "onReasoning", "onEvent", "onPreview", "onStop", "requireFinishReason"],
];

/**
 * The whole of an adapter's `steps`. The adapter adds only the form of its requests, and the types of its turns and
 * messages.
 */
export function stepsOf<Call extends Run, ModelTurn, Message>(
  api: Api,
  gate: GateSource<Call>,
  build: (tools: never) => object,
  send: Send<never, unknown>,
  options: StepsOptions<never> = {},
): Steps<Call, ModelTurn, Message> {
  if (
    !(typeof gate === "function" || isGate(gate)) ||
    typeof build !== "function" ||
    typeof send !== "function"
  )
    wrongShape(
      "steps",
      "a gate, a function that makes a request from the tools, and a function that sends it",
    );
  requireKnownOptions(options, OPTIONS);
  const { maxSteps = 100, maxRepeats = 10, failedRounds = 0 } = options;
  if (!isBound(maxSteps)) badOption("maxSteps", "a whole number above 0");
  if (!isBound(maxRepeats)) badOption("maxRepeats", "a whole number above 0, or Infinity");
  if (failedRounds !== 0 && !isBound(failedRounds)) badOption("failedRounds", "a whole number");
  const steps = leavable((leaving) =>
    loop(
      api,
      gate as unknown as GateSource<Run>,
      build,
      send,
      { ...options, maxSteps, maxRepeats, failedRounds },
      leaving,
    ),
  );
  return steps as unknown as Steps<Call, ModelTurn, Message>;
}

async function* loop(
  api: Api,
  source: GateSource<Run>,
  build: (tools: never) => object,
  send: Send<never, unknown>,
  options: StepsOptions<never> & { maxSteps: number; maxRepeats: number; failedRounds: number },
  leaving: AbortSignal,
): Steps<Run, AnyTurn, unknown> {
  const { adapter, form } = api;
  const { signal } = options;
  /** The tools for which the model was offered a token, and has not answered. */
  let offers: string[] = [];
  let hasFixedTools = false;
  let request: Fields = {};
  let last: OpenStep | undefined;
  const historyWatch = new HistoryWatch();
  const repeatWatch = new RepeatWatch();

  async function nextTurn(gate: Gate, count: number): Promise<AnyTurn | undefined> {
    if (last && !last.wasRun())
      mistake("a step was not run. Call step.run(handlers), and append the messages that it gives");
    if (count > options.maxSteps)
      throw Object.assign(
        new Error(
          `toolgate: the model did not finish in ${options.maxSteps} steps. The option "maxSteps" sets that limit.`,
        ),
        { code: "max-steps" },
      );
    request = build(
      adapter.tools(hasFixedTools ? gate : withOffers(gate, offers), options) as never,
    ) as Fields;
    if (!isFields(request) || "then" in request)
      wrongShape("steps", "a function that gives the request itself");
    const { heldAs, model } = form.factsOf(request);
    if (objectsIn(last?.step.turn.otherCalls).some((call) => form.leavesOpen?.(request, call)))
      mistake("a call in turn.otherCalls was not answered. Append an answer to each");
    historyWatch.check(request[form.history], heldAs, last?.ran?.messages);
    const offered = offeredTools(gate, form.toolsIn?.(request));
    const turn = await ask(api, gate, request, send, last?.step.turn, options, leaving);
    hasFixedTools = needsFixedTools(model, turn?.model);
    return turn && offered ? { ...turn, offeredTools: offered } : turn;
  }

  for (let count = 1; ; count++) {
    const gate = typeof source === "function" ? await source() : source;
    if (!isGate(gate)) wrongShape("steps", "a gate, or a function that gives one");
    const answered = signal?.aborted ? undefined : await nextTurn(gate, count);
    if (leaving.aborted) return;
    const turn = answered ?? (await adapter.readStream([], { signal }));
    const failedRounds = last?.step.round.failedRounds ?? options.failedRounds;
    let round = await gate.checkRound(turn, { failedRounds });
    const repeats = repeatWatch.repeatsIn(round, turn.otherCalls);
    if (round.action === "run" && repeats >= options.maxRepeats)
      round = (gate as Gate & WatchingGate)["~repeated"](round.calls, repeats, failedRounds);
    const isPaused = form.isPaused?.(turn as never, request) === true;
    // An answer that is about to go on is not incomplete.
    if (isPaused && round.action === "done") delete round.notice;
    offers = offersAfter(round, offers);

    const handover = answered
      ? handoverOf(adapter, turn, round, form.factsOf(request).keepsHistory === true)
      : { turn, round, reply: () => [] };
    last = openStep(handover, signal, leaving);
    yield last.step;
    await last.settled();
    if (round.action === "run" && last.ran) repeatWatch.add(last.ran.results);
    const { action } = handover.round;
    const goesOn = action === "done" ? isPaused || handover.turn.otherCalls.length > 0 : action !== "stop";
    if (!goesOn || leaving.aborted) return;
  }
}

function isGate(value: unknown): boolean {
  return typeof fieldsOf(value).checkRound === "function";
}

function withOffers({ tools }: HasTools, offers: readonly string[]): HasTools {
  return { tools: tools.map((tool) => advertiseOffer(tool, "jsonSchema", offers)) };
}

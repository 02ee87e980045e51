import type { Result, Round, Run } from "../../index.js";
import * as kit from "../../kit.js";
import { GEMINI, GEMINI_NAMES } from "../shared/dialects.js";
import { type Label, type ObjectSchema, withoutTrailing } from "../shared/replies.js";
import { HISTORY, patch, resultOf } from "./history.js";
import { REQUEST } from "./request.js";
import { InteractionsAssembler } from "./stream.js";
import { factsOf, isCall, isCutThought, modelSteps } from "./turn.js";

type StepOf<Event> = Event extends { step: infer Step } ? Step : never;
type Text = { type: "text"; text: string };
type Reply =
  | { type: "function_result"; call_id: string; name: string; result: string | Text[]; is_error?: true }
  | { type: "user_input"; content: Text[] };

const DIALECT: kit.Dialect = {
  adapter: "interactions",
  names: GEMINI_NAMES,
  parts: {
    text: (text) => ({ type: "text", text }),
    image: ({ mimeType, data }) => ({ type: "image", mime_type: mimeType, data }),
  },
  schemas: GEMINI,
};

type Tool = Label & { type: "function"; parameters: ObjectSchema };
type SaidIn<Sent> =
  Sent extends AsyncIterable<infer Event>
    ? StepOf<Event>
    : Sent extends { steps?: readonly (infer Step)[] | undefined }
      ? Step
      : never;

/** The adapter for Gemini's Interactions API. */
export const interactions = {
  /**
   * Runs an agent's loop, whole or streamed. Each step is one turn of the model, already checked.
   *
   * @param gate A gate, or a function that gives one before each request.
   * @param request Makes each request from the tool definitions and your history.
   * @param send Sends it with your own client.
   * @example
   * for await (const step of interactions.steps(
   *   gate,
   *   (tools) => ({ model, input, tools, store: false }),
   *   (request, signal) => client.interactions.create(request, { signal }),
   * )) {
   *   input.push(...(await step.run(handlers)));
   * }
   */
  steps<
    Call extends Run,
    Request extends kit.RequestWith<"input">,
    Sending extends kit.Awaitable<{ steps?: readonly object[] | undefined } | AsyncIterable<object>>,
  >(
    gate: kit.GateSource<Call>,
    request: (tools: Tool[]) => Request & NoInfer<kit.SpeltRight<Request>>,
    send: (request: Request, signal: AbortSignal) => Sending,
    options?: kit.StepsOptions<kit.EventOf<Awaited<Sending>>>,
  ): kit.Steps<Call, kit.ProviderTurn<SaidIn<Awaited<Sending>>[]>, SaidIn<Awaited<Sending>> | Reply> {
    return kit.stepsOf({ adapter: interactions, form: REQUEST }, gate, request, send, options);
  },

  /** The request's `tools`. */
  tools(gate: kit.HasTools): Tool[] {
    return kit.definedTools(DIALECT, gate).map(({ label, schema }) => ({
      type: "function",
      ...label,
      parameters: schema as ObjectSchema,
    }));
  },

  /** Reads a whole interaction. */
  read<Step extends object>(
    interaction: { steps?: readonly Step[] | undefined } | Error,
    options?: kit.ReadOptions,
  ): kit.ProviderTurn<Step[]> {
    const failed = kit.factsOfError(interaction, []);
    if (failed) return kit.toTurn(failed, options);
    const whole = kit.fieldsOf(interaction);
    // A failed interaction may have no steps, but a Responses object has a status too.
    if (!Array.isArray(whole.steps) && (!kit.nonEmpty(whole.status) || whole.output)) {
      kit.wrongShape("interactions.read", "an interaction with steps. For a stream use readStream");
    }
    const steps = modelSteps(kit.objectsIn(whole.steps));
    return kit.toTurn(
      { ...factsOf(steps, whole), finishReason: kit.nonEmpty(whole.status) },
      options,
      DIALECT,
    );
  },

  /** Reads the events of `create({ stream: true })`. */
  readStream<Event extends object>(
    events: kit.Events<Event> | Error,
    options?: kit.StreamOptions<Event>,
  ): Promise<kit.ProviderTurn<StepOf<Event>[]>> {
    return kit.assembleTurn(DIALECT, (report) => new InteractionsAssembler(report), events, options);
  },

  /**
   * The steps to append: all of `turn.message`, patched where needed, then a result for each call.
   * With `previous_interaction_id`, pass `serverHeld`, and send only those after the first `turn.message.length`.
   */
  reply<Step>(
    turn: kit.ProviderTurn<Step[]>,
    round: Round,
    results: readonly Result[],
    options?: kit.ReplyOptions,
  ): (Step | Reply)[] {
    const answers = kit.answersOf(DIALECT, turn, round, results, options);
    return kit.sendable([
      ...withoutTrailing(
        kit.withAnswers(kit.objectsIn(turn.message), isCall, answers, patch, options),
        isCutThought,
      ),
      ...answers.map(resultOf),
      ...kit.feedbackOf(round).map((text) => ({ type: "user_input", content: [{ type: "text", text }] })),
    ]);
  },

  /** Makes a history valid again after a crash, a cancel or trimming. A sound one comes back as it is. */
  mend<Stored>(history: readonly Stored[], options?: kit.MendOptions): kit.Mended<Stored> {
    return kit.mendHistory(DIALECT, HISTORY, history, options);
  },
} satisfies kit.Adapter;

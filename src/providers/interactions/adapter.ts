import type { Result, Round } from "../../index.js";
import {
  type Answer,
  answersOf,
  assembleTurn,
  type Dialect,
  definedTools,
  type Events,
  type Fields,
  feedbackOf,
  fieldsOf,
  type HasTools,
  nonEmpty,
  objectsIn,
  type ProviderTurn,
  patched,
  type ReadOptions,
  type StreamOptions,
  sendable,
  toTurn,
  withAnswers,
  wrongShape,
} from "../../kit.js";
import { GEMINI, GEMINI_NAMES } from "../shared/dialects.js";
import { type Label, type ObjectSchema, textOrBlocks } from "../shared/replies.js";
import { InteractionsAssembler } from "./stream.js";
import { factsOf, isCall, modelSteps } from "./turn.js";

type StepOf<Event> = Event extends { step: infer Step } ? Step : never;
type Text = { type: "text"; text: string };
type Reply =
  | { type: "function_result"; call_id: string; name: string; result: string | Text[]; is_error?: true }
  | { type: "user_input"; content: Text[] };

const DIALECT: Dialect = { adapter: "interactions", names: GEMINI_NAMES, schemas: GEMINI };

/** The adapter for Gemini's Interactions API. */
export const interactions = {
  /** The request's `tools`. */
  tools(gate: HasTools): (Label & { type: "function"; parameters: ObjectSchema })[] {
    return definedTools(DIALECT, gate).map(({ label, schema }) => ({
      type: "function",
      ...label,
      parameters: schema as ObjectSchema,
    }));
  },

  /** Reads a whole interaction. */
  read<Step extends object>(
    interaction: { steps?: readonly Step[] | undefined },
    options?: ReadOptions,
  ): ProviderTurn<Step[]> {
    const whole = fieldsOf(interaction);
    // A failed interaction may have no steps, but a Responses object has a status too.
    if (!Array.isArray(whole.steps) && (!nonEmpty(whole.status) || whole.output)) {
      wrongShape("interactions.read", "an interaction with steps. For a stream use readStream");
    }
    const steps = modelSteps(objectsIn(whole.steps));
    return toTurn({ ...factsOf(steps, whole), finishReason: nonEmpty(whole.status) }, options);
  },

  /** Reads the events of `create({ stream: true })`. */
  readStream<Event extends object>(
    events: Events<Event>,
    options?: StreamOptions<Event>,
  ): Promise<ProviderTurn<StepOf<Event>[]>> {
    return assembleTurn("interactions", (report) => new InteractionsAssembler(report), events, options);
  },

  /**
   * The steps to append: all of `turn.message`, patched where needed, then a result for each call.
   * With `previous_interaction_id`, send only those after the first `turn.message.length`.
   */
  reply<Step>(turn: ProviderTurn<Step[]>, round: Round, results: readonly Result[]): (Step | Reply)[] {
    const answers = answersOf(DIALECT, turn, round, results);
    return sendable([
      ...withAnswers(objectsIn(turn.message), isCall, answers, patch),
      ...answers.map(resultOf),
      ...feedbackOf(round).map((text) => ({ type: "user_input", content: [{ type: "text", text }] })),
    ]);
  },
};

function patch(step: Fields, { id, name, arguments: input }: Answer): Fields {
  return patched(step, { id, name, arguments: input });
}

function resultOf(answer: Answer): Fields {
  const { id, name, ok } = answer;
  return {
    type: "function_result",
    call_id: id,
    name,
    result: textOrBlocks(answer),
    ...(!ok && { is_error: true }),
  };
}

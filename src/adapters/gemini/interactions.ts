import type { JsonObject } from "../../json.js";
import type { Result, Round } from "../../verdict.js";
import { type Answer, answersOf, feedbackOf, textOrBlocks, withAnswers } from "../common/answers.js";
import { definitions, type HasTools, type Label, type ObjectSchema } from "../common/definitions.js";
import { assemble, type Events, type StreamOptions } from "../common/stream.js";
import { type ProviderTurn, type ReadOptions, turnOf } from "../common/turn.js";
import { fields, objects, patched, word, wrongShape } from "../common/wire.js";
import { GEMINI_NAMES } from "./generate-content.js";
import { InteractionsAssembler } from "./interactions-stream.js";
import { foundIn, isCall, modelSteps } from "./steps.js";

type StepOf<Event> = Event extends { step: infer Step } ? Step : never;
type Text = { type: "text"; text: string };
type Reply =
  | { type: "function_result"; call_id: string; name: string; result: string | Text[]; is_error?: true }
  | { type: "user_input"; content: Text[] };

/** The adapter for Gemini's Interactions API. */
export const interactions = {
  /** The request's `tools`. */
  tools(gate: HasTools): (Label & { type: "function"; parameters: ObjectSchema })[] {
    return definitions("interactions", gate, (label, { $schema: _, ...schema }) => ({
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
    const whole = fields(interaction);
    // A failed interaction may have no steps, but a Responses object has a status too.
    if (!Array.isArray(whole.steps) && (!word(whole.status) || whole.output)) {
      wrongShape("interactions.read", "an interaction with steps. For a stream use readStream");
    }
    const steps = modelSteps(objects(whole.steps));
    return turnOf(
      foundIn(steps, whole, word(whole.status), (step) => step.arguments),
      options,
    );
  },

  /** Reads the events of `create({ stream: true })`. */
  readStream<Event extends object>(
    events: Events<Event>,
    options?: StreamOptions<Event>,
  ): Promise<ProviderTurn<StepOf<Event>[]>> {
    return assemble("interactions", new InteractionsAssembler(), events, options);
  },

  /**
   * The steps to append: all of `turn.message`, patched where needed, then a result for each call.
   * With `previous_interaction_id`, send only those after the first `turn.message.length`.
   */
  reply<Step>(turn: ProviderTurn<Step[]>, round: Round, results: readonly Result[]): (Step | Reply)[] {
    const answers = answersOf({ adapter: "interactions", names: GEMINI_NAMES }, turn, round, results);
    return [
      ...withAnswers(objects(turn.message), isCall, answers, patch),
      ...answers.map(resultOf),
      ...feedbackOf(round).map((text) => ({ type: "user_input", content: [{ type: "text", text }] })),
    ] as (Step | Reply)[];
  },
};

function patch(step: JsonObject, { id, name, arguments: input }: Answer): JsonObject {
  return patched(step, { id, name, arguments: input });
}

function resultOf({ id, name, ok, output }: Answer): JsonObject {
  return {
    type: "function_result",
    call_id: id,
    name,
    result: textOrBlocks(output),
    ...(!ok && { is_error: true }),
  };
}

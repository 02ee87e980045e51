import { isContent } from "../../content.js";
import type { JsonObject } from "../../json.js";
import { outputValue } from "../../output.js";
import type { Result, Round } from "../../verdict.js";
import { type Answer, answersOf, type Dialect, feedbackOf, withAnswers } from "../common/answers.js";
import { definitions, type HasTools, type Label, type ObjectSchema } from "../common/definitions.js";
import { assemble, type Events, type StreamOptions } from "../common/stream.js";
import { type ProviderTurn, type ReadOptions, turnOf } from "../common/turn.js";
import { fields, firstChoice, objects, patched, wrongShape } from "../common/wire.js";
import { foundIn, isCall, reasonIn } from "./candidate.js";
import { GenerateContentAssembler } from "./generate-content-stream.js";

type Response<Content = object> = { candidates?: readonly { content?: Content | undefined }[] | undefined };
type ContentOf<Event> = Event extends Response<infer Content> ? Content : never;
type FunctionResponse = {
  functionResponse: { id?: string; name: string; response: Record<string, unknown> };
};
type User = { role: "user"; parts: (FunctionResponse | { text: string })[] };

export const GEMINI_NAMES = /^[a-z_][\w.:-]{0,127}$/i;
const DIALECT: Dialect = { adapter: "gemini", isLoose: true, names: GEMINI_NAMES };

/** The adapter for Gemini's `generateContent`. */
export const gemini = {
  /** The request's `config.tools`. */
  tools(gate: HasTools): { functionDeclarations: (Label & { parametersJsonSchema: ObjectSchema })[] }[] {
    const functionDeclarations = definitions("gemini", gate, (label, { $schema: _, ...schema }) => ({
      ...label,
      parametersJsonSchema: schema as ObjectSchema,
    }));
    return functionDeclarations.length > 0 ? [{ functionDeclarations }] : [];
  },

  /** Reads the first candidate of a whole response. */
  read<Content extends object>(response: Response<Content>, options?: ReadOptions): ProviderTurn<Content> {
    const whole = fields(response);
    if (!Array.isArray(whole.candidates) && !whole.promptFeedback && !whole.usageMetadata) {
      wrongShape("gemini.read", "a generateContent response with candidates. For a stream use readStream");
    }
    const candidate = firstChoice(whole.candidates);
    const content = { role: "model", parts: [], ...fields(candidate?.content) };
    return turnOf(foundIn(content, whole, reasonIn(candidate, whole)), options);
  },

  /** Reads the chunks of `generateContentStream`, with Vertex AI's streamed arguments too. */
  readStream<Event extends Response>(
    events: Events<Event>,
    options?: StreamOptions<Event>,
  ): Promise<ProviderTurn<ContentOf<Event>>> {
    return assemble("gemini", new GenerateContentAssembler(), events, options);
  },

  /** The contents to append: the model's, patched where needed, then one with a response for each call. */
  reply<Content>(turn: ProviderTurn<Content>, round: Round, results: readonly Result[]): (Content | User)[] {
    const answers = answersOf(DIALECT, turn, round, results);
    const content = fields(turn.message);
    // An empty text part is rejected, unless it is there to carry a signature.
    const said = objects(content.parts).filter((part) => part.text !== "" || Object.keys(part).length > 1);
    return [
      { ...content, parts: withAnswers(said, isCall, answers, patch) },
      { role: "user", parts: [...answers.map(resultOf), ...feedbackOf(round).map((text) => ({ text }))] },
    ].filter(({ parts }) => parts.length > 0) as (Content | User)[];
  },
};

function patch(part: JsonObject, { id, name, arguments: args }: Answer): JsonObject {
  const changes = { name, args, ...(id && { id }), willContinue: undefined, partialArgs: undefined };
  return patched(part, { functionCall: patched(fields(part.functionCall), changes) });
}

/** Of the blocks of `content()`, text goes into the response and media into its `parts`. */
function resultOf({ id, name, ok, output }: Answer): JsonObject {
  const blocks = isContent(output) ? objects(output.blocks) : undefined;
  const parts = blocks?.filter((block) => !("text" in block)) ?? [];
  const value = blocks?.flatMap((block) => block.text ?? []).join("\n") ?? outputValue(output);
  const response = ok ? { output: value } : { error: value };
  return { functionResponse: { ...(id && { id }), name, response, ...(parts.length > 0 && { parts }) } };
}

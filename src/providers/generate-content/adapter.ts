import type { Result, Round, Run } from "../../index.js";
import * as kit from "../../kit.js";
import { GEMINI, GEMINI_NAMES } from "../shared/dialects.js";
import type { Label, ObjectSchema } from "../shared/replies.js";
import { HISTORY, resultOf } from "./history.js";
import { REQUEST } from "./request.js";
import { GenerateContentAssembler } from "./stream.js";
import { blockReason, factsOf, isCall } from "./turn.js";

type Response<Content = object> = { candidates?: readonly { content?: Content | undefined }[] | undefined };
type ContentOf<Event> = Event extends Response<infer Content> ? Content : never;
type FunctionResponse = {
  functionResponse: { id?: string; name: string; response: Record<string, unknown> };
};
type User = { role: "user"; parts: (FunctionResponse | { text: string })[] };

const DIALECT: kit.Dialect = {
  adapter: "gemini",
  names: GEMINI_NAMES,
  needsNoId: true,
  parts: { text: (text) => ({ text }), image: (inlineData) => ({ inlineData }) },
  schemas: GEMINI,
};

type Tool = { functionDeclarations: (Label & { parametersJsonSchema: ObjectSchema })[] };
type SaidIn<Sent> = ContentOf<Sent extends AsyncIterable<infer Event> ? Event : Sent>;

/** The adapter for Gemini's `generateContent`. */
export const gemini = {
  /**
   * Runs an agent's loop, whole or streamed. Each step is one turn of the model, already checked.
   *
   * @param gate A gate, or a function that gives one before each request.
   * @param request Makes each request from the tool definitions and your history.
   * @param send Sends it with your own client.
   * @example
   * for await (const step of gemini.steps(
   *   gate,
   *   (tools) => ({ model, contents, config: { tools, maxOutputTokens: 4096 } }),
   *   (request) => client.models.generateContent(request),
   * )) {
   *   contents.push(...(await step.run(handlers)));
   * }
   */
  steps<
    Call extends Run,
    Request extends kit.RequestWith<"contents">,
    Sending extends kit.Awaitable<Response | AsyncIterable<Response>>,
  >(
    gate: kit.GateSource<Call>,
    request: (tools: Tool[]) => Request & NoInfer<kit.SpeltRight<Request>>,
    send: (request: Request, signal: AbortSignal) => Sending,
    options?: kit.StepsOptions<kit.EventOf<Awaited<Sending>>>,
  ): kit.Steps<Call, kit.ProviderTurn<SaidIn<Awaited<Sending>>>, SaidIn<Awaited<Sending>> | User> {
    return kit.stepsOf({ adapter: gemini, form: REQUEST }, gate, request, send, options);
  },

  /** The request's `config.tools`. */
  tools(gate: kit.HasTools): Tool[] {
    const functionDeclarations = kit.definedTools(DIALECT, gate).map(({ label, schema }) => ({
      ...label,
      parametersJsonSchema: schema as ObjectSchema,
    }));
    return functionDeclarations.length > 0 ? [{ functionDeclarations }] : [];
  },

  /** Reads the first candidate of a whole response. */
  read<Content extends object>(
    response: Response<Content> | Error,
    options?: kit.ReadOptions,
  ): kit.ProviderTurn<Content> {
    const failed = kit.factsOfError(response, { role: "model", parts: [] });
    if (failed) return kit.toTurn(failed, options);
    const whole = kit.fieldsOf(response);
    if (!Array.isArray(whole.candidates) && !whole.promptFeedback && !whole.usageMetadata) {
      kit.wrongShape(
        "gemini.read",
        "a generateContent response with candidates. For a stream use readStream",
      );
    }
    const candidates = kit.firstAnswer(whole.candidates);
    const parts = candidates.flatMap(({ content }) => kit.objectsIn(kit.fieldsOf(content).parts));
    const facts = factsOf(
      { role: "model", ...kit.fieldsOf(candidates[0]?.content), parts },
      whole,
      kit.hasAlternatives(whole.candidates),
    );
    const reasons = new kit.FinishReasons();
    reasons.callGrew(facts.calls.length - 1);
    for (const { finishReason } of candidates) reasons.add(finishReason);
    return kit.toTurn({ ...facts, ...reasons.add(blockReason(whole)).end().finish() }, options, DIALECT);
  },

  /** Reads the chunks of `generateContentStream`, with Vertex AI's streamed arguments too. */
  readStream<Event extends Response>(
    events: kit.Events<Event> | Error,
    options?: kit.StreamOptions<Event>,
  ): Promise<kit.ProviderTurn<ContentOf<Event>>> {
    return kit.assembleTurn(DIALECT, (report) => new GenerateContentAssembler(report), events, options);
  },

  /** The contents to append: the model's, patched where needed, then one with a response for each call. */
  reply<Content>(
    turn: kit.ProviderTurn<Content>,
    round: Round,
    results: readonly Result[],
  ): (Content | User)[] {
    const answers = kit.answersOf(DIALECT, turn, round, results);
    const content = kit.fieldsOf(turn.message);
    // An empty text part is rejected, unless it is there to carry a signature.
    const said = kit
      .objectsIn(content.parts)
      .filter((part) => part.text !== "" || Object.keys(part).length > 1);
    const contents = [
      { ...content, parts: kit.withAnswers(said, isCall, answers, patch) },
      { role: "user", parts: [...answers.map(resultOf), ...kit.feedbackOf(round).map((text) => ({ text }))] },
    ];
    return kit.sendable(contents.filter(({ parts }) => parts.length > 0));
  },

  /** Makes a history valid again after a crash, a cancel or trimming. A sound one comes back as it is. */
  mend<Stored>(history: readonly Stored[], options?: kit.MendOptions): kit.Mended<Stored> {
    return kit.mendHistory(DIALECT, HISTORY, history, options);
  },
} satisfies kit.Adapter;

function patch(part: kit.Fields, { id, name, arguments: args }: kit.Answer): kit.Fields {
  const changes = { name, args, ...(id && { id }), willContinue: undefined, partialArgs: undefined };
  return kit.patched(part, { functionCall: kit.patched(kit.fieldsOf(part.functionCall), changes) });
}

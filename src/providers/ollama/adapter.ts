import type { Result, Round, Run } from "../../index.js";
import * as kit from "../../kit.js";
import { OLLAMA } from "../shared/dialects.js";
import { withoutEmptyTools } from "../shared/no-tools.js";
import type { Label, ObjectSchema } from "../shared/replies.js";
import { HISTORY, patch, resultOf } from "./history.js";
import { OllamaAssembler } from "./stream.js";
import { factsOf } from "./turn.js";

type Reply = { role: "tool"; content: string; tool_name: string } | { role: "user"; content: string };

const DIALECT: kit.Dialect = {
  adapter: "ollama",
  names: /^.{1,256}$/s,
  keepsToolNames: true,
  needsNoId: true,
  parts: { text: (content) => ({ content }), image: ({ data }) => ({ images: [data] }) },
  schemas: OLLAMA,
};

type Tool = { type: "function"; function: Label & { parameters: ObjectSchema } };
type MessageOf<Sent> = Sent extends { message: infer Message } | AsyncIterable<{ message: infer Message }>
  ? Message
  : never;

const REQUEST: kit.RequestForm = {
  history: "messages",
  factsOf: ({ model, options, format }) => ({
    model,
    maxOutputTokens: kit.fieldsOf(options).num_predict,
    wantsJson: Boolean(format),
  }),
  toolsIn: ({ tools }) => kit.objectsIn(tools),
  additions: withoutEmptyTools,
};

/** The adapter for Ollama's own chat API. For its OpenAI-compatible endpoint, use `chat`. */
export const ollama = {
  /**
   * Runs an agent's loop, whole or streamed. Each step is one turn of the model, already checked.
   *
   * @param gate A gate, or a function that gives one before each request.
   * @param request Makes each request from the tool definitions and your history.
   * @param send Sends it with your own client.
   * @example
   * for await (const step of ollama.steps(
   *   gate,
   *   (tools) => ({ model, messages, tools, options: { num_predict: 4096 } }),
   *   (request) => client.chat(request),
   * )) {
   *   messages.push(...(await step.run(handlers)));
   * }
   */
  steps<
    Call extends Run,
    Request extends kit.RequestWith<"messages">,
    Sending extends kit.Awaitable<{ message: object } | AsyncIterable<{ message: object }>>,
  >(
    gate: kit.GateSource<Call>,
    request: (tools: Tool[]) => Request & NoInfer<kit.SpeltRight<Request>>,
    send: (request: Request, signal: AbortSignal) => Sending,
    options?: kit.StepsOptions<kit.EventOf<Awaited<Sending>>>,
  ): kit.Steps<Call, kit.ProviderTurn<MessageOf<Awaited<Sending>>>, MessageOf<Awaited<Sending>> | Reply> {
    return kit.stepsOf({ adapter: ollama, form: REQUEST }, gate, request, send, options);
  },

  /** The request's `tools`. */
  tools(gate: kit.HasTools): Tool[] {
    return kit.definedTools(DIALECT, gate).map(({ label, schema }) => ({
      type: "function",
      function: { ...label, parameters: schema as ObjectSchema },
    }));
  },

  /** Reads a whole response. Its cap on output is the request's `options.num_predict`. */
  read<Message extends object>(
    response: { message: Message } | Error,
    options?: kit.ReadOptions,
  ): kit.ProviderTurn<Message> {
    const failed = kit.factsOfError(response, { role: "assistant", content: "" });
    if (failed) return kit.toTurn(failed, options);
    const whole = kit.fieldsOf(response);
    if (!kit.isFields(whole.message))
      kit.wrongShape("ollama.read", "a chat response with a message. For a stream use readStream");
    const finishReason = whole.error || whole.done === false ? null : kit.nonEmpty(whole.done_reason);
    return kit.toTurn({ ...factsOf(whole.message, whole), finishReason }, options, DIALECT);
  },

  /** Reads the parts of `chat({ stream: true })`. */
  readStream<Event extends { message?: object }>(
    events: kit.Events<Event> | Error,
    options?: kit.StreamOptions<Event>,
  ): Promise<kit.ProviderTurn<NonNullable<Event["message"]>>> {
    return kit.assembleTurn(DIALECT, (report) => new OllamaAssembler(report), events, options);
  },

  /** The messages to append: the assistant's, patched where needed, then one for each call, in order. */
  reply<Message>(
    turn: kit.ProviderTurn<Message>,
    round: Round,
    results: readonly Result[],
  ): (Message | Reply)[] {
    const answers = kit.answersOf(DIALECT, turn, round, results);
    const { tool_calls, ...message } = kit.fieldsOf(turn.message);
    const calls = kit.withAnswers(kit.objectsIn(tool_calls), Boolean, answers, patch);
    return kit.sendable([
      calls.length > 0 ? { ...message, tool_calls: calls } : message,
      ...answers.map(resultOf),
      ...kit.feedbackOf(round).map((content) => ({ role: "user", content })),
    ]);
  },

  /** Makes a history valid again after a crash, a cancel or trimming. A sound one comes back as it is. */
  mend<Stored>(history: readonly Stored[], options?: kit.MendOptions): kit.Mended<Stored> {
    return kit.mendHistory(DIALECT, HISTORY, history, options);
  },
} satisfies kit.Adapter;

import type { Result, Round } from "../../index.js";
import * as kit from "../../kit.js";
import { OLLAMA } from "../shared/dialects.js";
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

/** The adapter for Ollama's own chat API. For its OpenAI-compatible endpoint, use `chat`. */
export const ollama = {
  /** The request's `tools`. */
  tools(gate: kit.HasTools): { type: "function"; function: Label & { parameters: ObjectSchema } }[] {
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

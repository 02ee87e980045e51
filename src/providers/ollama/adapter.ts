import type { Result, Round } from "../../index.js";
import {
  type Answer,
  answersOf,
  assembleTurn,
  type Dialect,
  definedTools,
  type Events,
  extend,
  type Fields,
  feedbackOf,
  fieldsOf,
  type HasTools,
  isFields,
  nonEmpty,
  objectsIn,
  type ProviderTurn,
  patched,
  type ReadOptions,
  resultText,
  type StreamOptions,
  sendable,
  toTurn,
  withAnswers,
  wrongShape,
} from "../../kit.js";
import { OLLAMA } from "../shared/dialects.js";
import type { Label, ObjectSchema } from "../shared/replies.js";
import { OllamaAssembler } from "./stream.js";
import { factsOf } from "./turn.js";

type Reply = { role: "tool"; content: string; tool_name: string } | { role: "user"; content: string };

const DIALECT: Dialect = {
  adapter: "ollama",
  names: /^.{1,256}$/s,
  keepsToolNames: true,
  needsNoId: true,
  schemas: OLLAMA,
};

/** The adapter for Ollama's own chat API. For its OpenAI-compatible endpoint, use `chat`. */
export const ollama = {
  /** The request's `tools`. */
  tools(gate: HasTools): { type: "function"; function: Label & { parameters: ObjectSchema } }[] {
    return definedTools(DIALECT, gate).map(({ label, schema }) => ({
      type: "function",
      function: { ...label, parameters: schema as ObjectSchema },
    }));
  },

  /** Reads a whole response. Its cap on output is the request's `options.num_predict`. */
  read<Message extends object>(response: { message: Message }, options?: ReadOptions): ProviderTurn<Message> {
    const whole = fieldsOf(response);
    if (!isFields(whole.message))
      wrongShape("ollama.read", "a chat response with a message. For a stream use readStream");
    const finishReason = whole.error || whole.done === false ? null : nonEmpty(whole.done_reason);
    return toTurn({ ...factsOf(whole.message, whole), finishReason }, options);
  },

  /** Reads the parts of `chat({ stream: true })`. */
  readStream<Event extends { message?: object }>(
    events: Events<Event>,
    options?: StreamOptions<Event>,
  ): Promise<ProviderTurn<NonNullable<Event["message"]>>> {
    return assembleTurn("ollama", (report) => new OllamaAssembler(report), events, options);
  },

  /** The messages to append: the assistant's, patched where needed, then one for each call, in order. */
  reply<Message>(turn: ProviderTurn<Message>, round: Round, results: readonly Result[]): (Message | Reply)[] {
    const answers = answersOf(DIALECT, turn, round, results);
    const { tool_calls, ...message } = fieldsOf(turn.message);
    const calls = withAnswers(objectsIn(tool_calls), Boolean, answers, patch);
    return sendable([
      calls.length > 0 ? { ...message, tool_calls: calls } : message,
      ...answers.map(resultOf),
      ...feedbackOf(round).map((content) => ({ role: "user", content })),
    ]);
  },
};

function patch(call: Fields, { id, name, arguments: input }: Answer): Fields {
  const body = patched(fieldsOf(call.function), { name, arguments: input ?? {} });
  return patched(call, { function: body, ...(id && { id }) });
}

/** Ollama has no blocks, so those of `content()` are parts of a message: `{ content }` and `{ images }`. */
function resultOf({ id, name, output, blocks }: Answer): Fields {
  const result: Fields = { role: "tool", content: "", tool_name: name, ...(id && { tool_call_id: id }) };
  const texts = (blocks ?? [resultText(output)]).flatMap((block) => {
    const { images, content, text } = fieldsOf(block);
    if (Array.isArray(images)) extend(result, "images", images);
    return nonEmpty(content ?? text) ?? (images ? [] : resultText(block));
  });
  return { ...result, content: texts.join("\n") };
}

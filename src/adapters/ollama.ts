import { isContent } from "../content.js";
import { isObject, type JsonObject } from "../json.js";
import { outputText } from "../output.js";
import type { Result, Round } from "../verdict.js";
import { type Answer, answersOf, feedbackOf } from "./common/answers.js";
import { definitions, type HasTools, type Label, type ObjectSchema } from "./common/definitions.js";
import {
  type Assembler,
  append,
  assemble,
  type Events,
  extend,
  type StreamOptions,
} from "./common/stream.js";
import { callOf, type Found, type ProviderTurn, type ReadOptions, turnOf } from "./common/turn.js";
import { fields, objects, patched, tokens, word, wrongShape } from "./common/wire.js";

export type { ProviderTurn, ReadOptions, StreamOptions };

type Reply = { role: "tool"; content: string; tool_name: string } | { role: "user"; content: string };

/** The adapter for Ollama's own chat API. For its OpenAI-compatible endpoint, use `chat`. */
export const ollama = {
  /** The request's `tools`. */
  tools(gate: HasTools): { type: "function"; function: Label & { parameters: ObjectSchema } }[] {
    return definitions("ollama", gate, (label, parameters) => ({
      type: "function",
      function: { ...label, parameters },
    }));
  },

  /** Reads a whole response. Its cap on output is the request's `options.num_predict`. */
  read<Message extends object>(response: { message: Message }, options?: ReadOptions): ProviderTurn<Message> {
    const whole = fields(response);
    if (!isObject(whole.message))
      wrongShape("ollama.read", "a chat response with a message. For a stream use readStream");
    return turnOf(foundIn(whole.message, whole, whole.done !== false), options);
  },

  /** Reads the parts of `chat({ stream: true })`. */
  readStream<Event extends { message?: object }>(
    events: Events<Event>,
    options?: StreamOptions<Event>,
  ): Promise<ProviderTurn<NonNullable<Event["message"]>>> {
    return assemble("ollama", assembler(), events, options);
  },

  /** The messages to append: the assistant's, patched where needed, then one for each call, in order. */
  reply<Message>(turn: ProviderTurn<Message>, round: Round, results: readonly Result[]): (Message | Reply)[] {
    const answers = answersOf({ adapter: "ollama", isLoose: true, names: /./s }, turn, round, results);
    const message = fields(turn.message);
    const tool_calls = objects(message.tool_calls).map((call, index) =>
      patch(call, answers[index] as Answer),
    );
    return [
      answers.length > 0 ? { ...message, tool_calls } : message,
      ...answers.map(resultOf),
      ...feedbackOf(round).map((content) => ({ role: "user", content })),
    ] as (Message | Reply)[];
  },
};

function foundIn(message: JsonObject, last: JsonObject, isDone: boolean): Found {
  return {
    calls: objects(message.tool_calls).map(({ id, function: body }) =>
      callOf(id, fields(body).name, fields(body).arguments),
    ),
    message,
    finishReason: last.error ? "error" : isDone ? word(last.done_reason) : null,
    outputTokens: tokens(last.eval_count),
    model: last.model,
    responseId: last.created_at,
  };
}

function assembler(): Assembler {
  const message: JsonObject = { role: "assistant", content: "" };
  let last: JsonObject = {};
  return {
    add(part) {
      if (!("done" in part || "error" in part)) return false;
      last = part;
      for (const [key, value] of Object.entries(fields(part.message))) {
        if (Array.isArray(value)) extend(message, key, value);
        else if (key === "content" || key === "thinking") append(message, key, value);
        else if (key !== "__proto__") message[key] ||= value;
      }
      return true;
    },
    finish: () => foundIn(message, last, last.done === true),
  };
}

function patch(call: JsonObject, { id, name, arguments: input }: Answer): JsonObject {
  const body = patched(fields(call.function), { name, arguments: input ?? {} });
  return patched(call, { function: body, ...(id && { id }) });
}

/** Ollama has no blocks, so those of `content()` are parts of a message: `{ content }` and `{ images }`. */
function resultOf({ id, name, output }: Answer): JsonObject {
  const result: JsonObject = { role: "tool", content: "", tool_name: name, ...(id && { tool_call_id: id }) };
  const texts = (isContent(output) ? output.blocks : [outputText(output)]).flatMap((block) => {
    const { images, content, text } = fields(block);
    if (Array.isArray(images)) extend(result, "images", images);
    return word(content ?? text) ?? (images ? [] : outputText(block));
  });
  return { ...result, content: texts.join("\n") };
}

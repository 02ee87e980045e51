import { isObject, type JsonObject } from "../../json.js";
import type { Result, Round } from "../../verdict.js";
import { type Answer, answersOf, feedbackOf, textOrBlocks } from "../common/answers.js";
import { definitions, type HasTools, type Label, type ObjectSchema } from "../common/definitions.js";
import { assemble, type Events, type StreamOptions } from "../common/stream.js";
import { type ProviderTurn, type ReadOptions, turnOf } from "../common/turn.js";
import { fields, firstChoice, objects, patched, tokens, word, wrongShape } from "../common/wire.js";
import { callsIn, isCustom, legacyCall } from "./chat-calls.js";
import { ChatAssembler } from "./chat-stream.js";

type Tool =
  { type: "function"; function: Label & { parameters: ObjectSchema } } | { type: "custom"; custom: Label };

interface AssistantMessage {
  role: "assistant";
  content: string | null;
  refusal?: string | null;
  tool_calls?: (
    | { id: string; type: "function"; function: { name: string; arguments: string } }
    | { id: string; type: "custom"; custom: { name: string; input: string } }
  )[];
}

type Reply =
  | { role: "tool"; tool_call_id: string; content: string | { type: "text"; text: string }[] }
  | { role: "function"; name: string; content: string }
  | { role: "user"; content: string };

/** The adapter for OpenAI's Chat Completions API, and the many servers that are compatible with it. */
export const chat = {
  /** The request's `tools`. A free-text tool becomes a custom tool. */
  tools(gate: HasTools): Tool[] {
    return definitions<Tool>(
      "chat",
      gate,
      (label, parameters) => ({ type: "function", function: { ...label, parameters } }),
      (custom) => ({ type: "custom", custom }),
    );
  },

  /** Reads the first choice of a whole completion. */
  read<Message extends object>(
    completion: { choices: readonly { message: Message }[] },
    options?: ReadOptions,
  ): ProviderTurn<Message> {
    const { choices, usage, model, id } = fields(completion);
    const { message, finish_reason } = firstChoice(choices) ?? objects(choices)[0] ?? {};
    if (!isObject(message)) {
      wrongShape("chat.read", "a chat completion with choices[0].message. For a stream use readStream");
    }
    const outputTokens = tokens(fields(usage).completion_tokens);
    const finishReason = word(finish_reason);
    return turnOf(
      { calls: callsIn(message), message, finishReason, outputTokens, model, responseId: id },
      options,
    );
  },

  /** Reads the chunks of `create({ stream: true })`. Ask for `stream_options.include_usage` to get usage. */
  readStream<Event extends object>(
    events: Events<Event>,
    options?: StreamOptions<Event>,
  ): Promise<ProviderTurn<AssistantMessage>> {
    return assemble("chat", new ChatAssembler(), events, options);
  },

  /** The messages to append: the assistant's, patched where needed, then one for each call. */
  reply<Message>(turn: ProviderTurn<Message>, round: Round, results: readonly Result[]): (Message | Reply)[] {
    const answers = answersOf({ adapter: "chat", takesText: true }, turn, round, results);
    const original = fields(turn.message);
    const { tool_calls: _, ...message } = original;
    const replies: JsonObject[] = [];
    const legacy = legacyCall(original);
    if (legacy) {
      const { name, arguments: text, output } = answers[0] as Answer;
      message.function_call = patched(legacy, { name, arguments: text });
      replies.push({ role: "function", name, content: textOrBlocks(output) });
    } else if (answers.length > 0) {
      // Set only here, since an empty list is rejected.
      message.tool_calls = objects(original.tool_calls).map((call, index) =>
        patch(call, answers[index] as Answer),
      );
      for (const { id, output } of answers)
        replies.push({ role: "tool", tool_call_id: id, content: textOrBlocks(output) });
    }
    const isEmpty = answers.length === 0 && !message.content && !message.refusal && !message.audio;
    const feedback = feedbackOf(round).map((content) => ({ role: "user", content }));
    return [...(isEmpty ? [] : [message]), ...replies, ...feedback] as (Message | Reply)[];
  },
};

function patch(call: JsonObject, { id, name, arguments: text }: Answer): JsonObject {
  if (!isCustom(call)) {
    return patched(call, {
      id,
      type: "function",
      function: patched(fields(call.function), { name, arguments: text }),
    });
  }
  const custom = fields(call.custom);
  return patched(call, {
    id,
    type: "custom",
    custom: patched(custom, { name, input: word(custom.input) ?? "" }),
  });
}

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
import { COMPATIBLE_STRICT, OPENAI } from "../shared/dialects.js";
import { type Label, type ObjectSchema, textOrBlocks } from "../shared/replies.js";
import { withoutDeltaFields } from "./merge.js";
import { ChatAssembler } from "./stream.js";
import { factsOfCompletion, failedCallCode, isCustom, legacyCall } from "./turn.js";

type Tool =
  | { type: "function"; function: Label & { parameters: ObjectSchema; strict?: true } }
  | { type: "custom"; custom: Label };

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

const DIALECT: Dialect = {
  adapter: "chat",
  keepsToolNames: true,
  hasTextTools: true,
  takesText: true,
  schemas: OPENAI,
  strict: COMPATIBLE_STRICT,
};
/** OpenAI's names, less those that start with a digit, which Moonshot rejects. */
const RENAMING: Dialect = { ...DIALECT, names: /^[a-z_][\w-]{0,63}$/i, keepsToolNames: false };

/** The adapter for OpenAI's Chat Completions API, and the many servers that are compatible with it. */
export const chat = {
  /**
   * The request's `tools`. A free-text tool becomes a custom tool. Most compatible servers take any name: for
   * those that do not, `renameTools` advertises a legal one.
   */
  tools(gate: HasTools, options?: { renameTools?: boolean | undefined }): Tool[] {
    return definedTools(options?.renameTools ? RENAMING : DIALECT, gate).map(({ label, schema, isStrict }) =>
      schema
        ? { type: "function", function: { ...label, parameters: schema, ...(isStrict && { strict: true }) } }
        : { type: "custom", custom: label },
    );
  },

  /** Reads the first answer of a whole completion, or the error with which Groq reports a malformed call. */
  read<Message extends object = AssistantMessage>(
    completion: { choices: readonly { message: Message }[] } | Error,
    options?: ReadOptions,
  ): ProviderTurn<Message> {
    const finishReason = failedCallCode(completion);
    if (finishReason)
      return toTurn({ calls: [], message: { role: "assistant", content: null }, finishReason }, options);
    // So that `.catch((error) => error)` before this hides no other error.
    if (completion instanceof Error) throw completion;
    const facts = factsOfCompletion(fieldsOf(completion));
    if (!facts)
      wrongShape("chat.read", "a chat completion with choices[0].message. For a stream use readStream");
    return toTurn(facts, options);
  },

  /** Reads the chunks of `create({ stream: true })`. Ask for `stream_options.include_usage` to get usage. */
  readStream<Event extends object>(
    events: Events<Event>,
    options?: StreamOptions<Event>,
  ): Promise<ProviderTurn<AssistantMessage>> {
    return assembleTurn("chat", (report) => new ChatAssembler(report), events, options);
  },

  /** The messages to append: the assistant's, patched where needed, then one for each call. */
  reply<Message>(turn: ProviderTurn<Message>, round: Round, results: readonly Result[]): (Message | Reply)[] {
    const answers = answersOf(DIALECT, turn, round, results);
    const original = fieldsOf(turn.message);
    const { tool_calls: _, ...message } = withoutDeltaFields(original);
    const replies: Fields[] = [];
    const legacy = legacyCall(original);
    const [first] = answers;
    if (!first) {
      if (legacy) delete message.function_call;
    } else if (legacy) {
      message.function_call = patched(legacy, { name: first.name, arguments: first.arguments });
      replies.push({ role: "function", name: first.name, content: textOrBlocks(first) });
    } else {
      // Set only here, since an empty list is rejected.
      message.tool_calls = withAnswers(objectsIn(original.tool_calls), Boolean, answers, patch);
      for (const answer of answers)
        replies.push({ role: "tool", tool_call_id: answer.id, content: textOrBlocks(answer) });
    }
    const isEmpty = answers.length === 0 && !message.content && !message.refusal && !message.audio;
    const feedback = feedbackOf(round).map((content) => ({ role: "user", content }));
    return sendable([...(isEmpty ? [] : [message]), ...replies, ...feedback]);
  },
};

function patch(call: Fields, { id, name, arguments: text }: Answer): Fields {
  if (!isCustom(call)) {
    return patched(call, {
      id,
      type: "function",
      function: patched(fieldsOf(call.function), { name, arguments: text }),
    });
  }
  const custom = fieldsOf(call.custom);
  return patched(call, {
    id,
    type: "custom",
    custom: patched(custom, { name, input: nonEmpty(custom.input) ?? "" }),
  });
}

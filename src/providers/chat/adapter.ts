import type { Result, Round, Run } from "../../index.js";
import * as kit from "../../kit.js";
import { COMPATIBLE_STRICT, OPENAI } from "../shared/dialects.js";
import type { Label, ObjectSchema } from "../shared/replies.js";
import { HISTORY, isSilent, patch } from "./history.js";
import { withoutDeltaFields } from "./merge.js";
import { requestForm } from "./request.js";
import { mediaOf, resultOf } from "./results.js";
import { ChatAssembler } from "./stream.js";
import { factsOfCompletion, legacyCall } from "./turn.js";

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

const DIALECT: kit.Dialect = {
  adapter: "chat",
  keepsToolNames: true,
  // OpenAI's names, less those that start with a digit, which Moonshot rejects.
  safeNames: /^[a-z_][\w-]{0,63}$/i,
  hasTextTools: true,
  takesText: true,
  // Gemini, behind a gateway, rejects an empty choice.
  schemas: { ...OPENAI, rejectsEmptyChoice: true },
  strict: COMPATIBLE_STRICT,
};

type Completion<Message = object> = { choices: readonly { message: Message }[] };
type MessageOf<Sent> = Sent extends Completion<infer Message> ? Message : AssistantMessage;

/** The adapter for OpenAI's Chat Completions API, and the many servers that are compatible with it. */
export const chat = {
  /**
   * Runs an agent's loop, whole or streamed. Each step is one turn of the model, already checked.
   *
   * @param gate A gate, or a function that gives one before each request.
   * @param request Makes each request from the tool definitions and your history.
   * @param send Sends it with your own client.
   * @example
   * for await (const step of chat.steps(
   *   gate,
   *   (tools) => ({ model, messages, tools, max_tokens: 4096 }),
   *   (request, signal) => client.chat.completions.create(request, { signal }),
   * )) {
   *   messages.push(...(await step.run(handlers)));
   * }
   */
  steps<
    Call extends Run,
    Request extends kit.RequestWith<"messages">,
    Sending extends kit.Awaitable<Completion | AsyncIterable<{ choices: unknown }>>,
  >(
    gate: kit.GateSource<Call>,
    request: (tools: Tool[]) => Request & NoInfer<kit.SpeltRight<Request>>,
    send: (request: Request, signal: AbortSignal) => Sending,
    options?: kit.StepsOptions<kit.EventOf<Awaited<Sending>>>,
  ): kit.Steps<Call, kit.ProviderTurn<MessageOf<Awaited<Sending>>>, MessageOf<Awaited<Sending>> | Reply> {
    return kit.stepsOf({ adapter: chat, form: requestForm() }, gate, request, send, options);
  },

  /**
   * The request's `tools`. A free-text tool becomes a custom tool. Most compatible servers take any name: for
   * those that do not, `renameTools` advertises a legal one.
   */
  tools(gate: kit.HasTools, options?: kit.RenameOptions): Tool[] {
    return kit.definedTools(DIALECT, gate, options).map(({ label, schema, isStrict }) =>
      schema
        ? {
            type: "function",
            function: { ...label, parameters: schema, ...(isStrict && { strict: true }) },
          }
        : { type: "custom", custom: label },
    );
  },

  /** Reads the first answer of a whole completion, or the error with which a server reports a malformed call. */
  read<Message extends object = AssistantMessage>(
    completion: Completion<Message> | Error,
    options?: kit.ReadOptions,
  ): kit.ProviderTurn<Message> {
    const facts =
      kit.factsOfError(completion, { role: "assistant", content: null }) ??
      factsOfCompletion(kit.fieldsOf(completion));
    if (!facts)
      kit.wrongShape("chat.read", "a chat completion with choices[0].message. For a stream use readStream");
    return kit.toTurn(facts, options, DIALECT);
  },

  /** Reads the chunks of `create({ stream: true })`. Ask for `stream_options.include_usage` to get usage. */
  readStream<Event extends object>(
    events: kit.Events<Event> | Error,
    options?: kit.StreamOptions<Event>,
  ): Promise<kit.ProviderTurn<AssistantMessage>> {
    return kit.assembleTurn(DIALECT, (report) => new ChatAssembler(report), events, options);
  },

  /** The messages to append: the assistant's, patched where needed, then one for each call. */
  reply<Message>(
    turn: kit.ProviderTurn<Message>,
    round: Round,
    results: readonly Result[],
  ): (Message | Reply)[] {
    const answers = kit.answersOf(DIALECT, turn, round, results);
    const original = kit.fieldsOf(turn.message);
    const { tool_calls: _, ...message } = withoutDeltaFields(original);
    const replies: kit.Fields[] = [];
    const legacy = legacyCall(original);
    const [first] = answers;
    if (!first) {
      if (legacy) delete message.function_call;
    } else if (legacy) {
      message.function_call = kit.patched(legacy, { name: first.name, arguments: first.arguments });
      replies.push(resultOf(first, true));
    } else {
      // Set only here, since an empty list is rejected.
      message.tool_calls = kit.withAnswers(kit.objectsIn(original.tool_calls), Boolean, answers, patch);
      for (const answer of answers) replies.push(resultOf(answer, false));
    }
    const isEmpty = answers.length === 0 && isSilent(message);
    const feedback = kit.feedbackOf(round).map((content) => ({ role: "user", content }));
    // Its other fields stay, since DeepSeek wants `reasoning_content` back.
    const filler = { ...message, role: "assistant", content: kit.NO_REPLY };
    const said = isEmpty ? feedback.map(() => filler) : [message];
    return kit.sendable([...said, ...replies, ...mediaOf(answers), ...feedback]);
  },

  /** Makes a history valid again after a crash, a cancel or trimming. A sound one comes back as it is. */
  mend<Stored>(history: readonly Stored[], options?: kit.MendOptions): kit.Mended<Stored> {
    return kit.mendHistory(DIALECT, HISTORY, history, options);
  },
} satisfies kit.Adapter;

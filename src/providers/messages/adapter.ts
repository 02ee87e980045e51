import type { Result, Round, Run } from "../../index.js";
import * as kit from "../../kit.js";
import { ANTHROPIC, ANTHROPIC_STRICT } from "../shared/dialects.js";
import type { Label, ObjectSchema } from "../shared/replies.js";
import { serverResultIds, withoutDeclined, withoutEmpty, withoutPending } from "./blocks.js";
import { HISTORY, resultOf } from "./history.js";
import { requestForm } from "./request.js";
import { MessagesAssembler } from "./stream.js";
import {
  type Assistant,
  carriedBy,
  factsOf,
  firstCounted,
  isCall,
  isPaused,
  type MessagesTurn,
  writtenCall,
} from "./turn.js";

type BlockOf<Event> = Event extends { content_block: infer Block } ? Block : never;
type Text = { type: "text"; text: string };
type ToolResult = { type: "tool_result"; tool_use_id: string; content: string | Text[]; is_error?: true };
type User = { role: "user"; content: (ToolResult | Text)[] };

const DIALECT: kit.Dialect = {
  adapter: "messages",
  ids: /^[\w-]+$/,
  parts: {
    text: (text) => ({ type: "text", text }),
    image: ({ mimeType, data }) => ({
      type: "image",
      source: { type: "base64", media_type: mimeType, data },
    }),
  },
  schemas: ANTHROPIC,
  strict: ANTHROPIC_STRICT,
};

type Tool = Label & { input_schema: ObjectSchema; strict?: true };
type ContentOf<Sent> = Sent extends { content: readonly (infer Block)[] }
  ? Block
  : BlockOf<kit.EventOf<Sent>>;

/** The adapter for Anthropic's Messages API, stable and beta. */
export const messages = {
  /**
   * Runs an agent's loop, whole or streamed. Each step is one turn of the model, already checked.
   *
   * @param gate A gate, or a function that gives one before each request.
   * @param request Makes each request from the tool definitions and your history.
   * @param send Sends it with your own client.
   * @example
   * for await (const step of messages.steps(
   *   gate,
   *   (tools) => ({ model, messages: history, tools, max_tokens: 4096 }),
   *   (request, signal) => client.messages.create(request, { signal }),
   * )) {
   *   history.push(...(await step.run(handlers)));
   * }
   */
  steps<
    Call extends Run,
    Request extends kit.RequestWith<"messages">,
    Sending extends kit.Awaitable<{ content: readonly object[] } | AsyncIterable<{ type: string }>>,
  >(
    gate: kit.GateSource<Call>,
    request: (tools: Tool[]) => Request & NoInfer<kit.SpeltRight<Request>>,
    send: (request: Request, signal: AbortSignal) => Sending,
    options?: kit.StepsOptions<kit.EventOf<Awaited<Sending>>>,
  ): kit.Steps<
    Call,
    MessagesTurn<ContentOf<Awaited<Sending>>>,
    Assistant<ContentOf<Awaited<Sending>>> | User
  > {
    return kit.stepsOf({ adapter: messages, form: requestForm() }, gate, request, send, options);
  },

  /** The request's `tools`. Add built-ins such as `bash` yourself, and give the gate them with `advertise: false`. */
  tools(gate: kit.HasTools): Tool[] {
    return kit.definedTools(DIALECT, gate).map(({ label, schema, isStrict }) => ({
      ...label,
      input_schema: schema as ObjectSchema,
      ...(isStrict && { strict: true }),
    }));
  },

  /** Reads a whole message. A call in a toolset names the tool `toolset.name`. */
  read<Block extends object>(
    message: { content: readonly Block[] } | Error,
    options?: kit.ReadOptions,
  ): MessagesTurn<Block> {
    const failed = kit.factsOfError(message, { role: "assistant", content: [] });
    if (failed) return kit.toTurn(failed, options);
    const whole = kit.fieldsOf(message);
    // Ollama writes an empty message as null.
    if (!Array.isArray(whole.content) && !(whole.content === null && "stop_reason" in whole)) {
      kit.wrongShape("messages.read", "a message with a content array. For a stream use readStream");
    }
    const content = kit.objectsIn(whole.content);
    const calls = content.slice(firstCounted(content)).flatMap((block) => writtenCall(block) ?? []);
    const last = isCall(content.at(-1) ?? {}) ? calls.at(-1) : undefined;
    // llama.cpp gives `{}` for a call that a stop sequence cut. One with keys is whole.
    if (last && whole.stop_sequence && Object.keys(kit.fieldsOf(last.arguments)).length === 0)
      last.unfinished = true;
    const facts = { ...factsOf(content, calls, whole), finishReason: kit.nonEmpty(whole.stop_reason) };
    return { ...kit.toTurn<Assistant<Block>>(facts, options, DIALECT), ...carriedBy(whole) };
  },

  /** Reads the events of `create({ stream: true })`. */
  async readStream<Event extends object>(
    events: kit.Events<Event> | Error,
    options?: kit.StreamOptions<Event>,
  ): Promise<MessagesTurn<BlockOf<Event>>> {
    let assembler: MessagesAssembler | undefined;
    const create = (report: kit.StreamReport): kit.Assembler => {
      assembler = new MessagesAssembler(report);
      return assembler;
    };
    const turn = await kit.assembleTurn<Event, Assistant<BlockOf<Event>>>(DIALECT, create, events, options);
    return { ...turn, ...assembler?.carried };
  },

  /** The messages to append: the assistant's, patched where needed, then one user message with all results. */
  reply<Block>(
    turn: kit.ProviderTurn<Assistant<Block>>,
    round: Round,
    results: readonly Result[],
    options?: kit.ReplyOptions,
  ): (Assistant<Block> | User)[] {
    const answers = kit.answersOf(DIALECT, turn, round, results, options);
    const said = kit.withAnswers(
      withoutDeclined(kit.objectsIn(turn.message.content)),
      isCall,
      answers,
      patch,
    );
    const feedback = kit.feedbackOf(round).map((text) => ({ type: "text", text }));
    // A server call may lack its result only while nothing but tool results follows.
    const goesOn = answers.length > 0 ? round.action !== "stop" : round.action === "done" && isPaused(turn);
    const kept = withoutEmpty(goesOn ? said : withoutPending(said, serverResultIds(said)));
    const replies = [
      {
        role: "assistant",
        content: kept.length > 0 ? kept : feedback.map(() => ({ type: "text", text: kit.NO_REPLY })),
      },
      { role: "user", content: [...answers.map(resultOf), ...feedback] },
    ];
    return kit.sendable(replies.filter((reply) => reply.content.length > 0));
  },

  /** Makes a history valid again after a crash, a cancel or trimming. A sound one comes back as it is. */
  mend<Stored>(history: readonly Stored[], options?: kit.MendOptions): kit.Mended<Stored> {
    return kit.mendHistory(DIALECT, HISTORY, history, options);
  },
} satisfies kit.Adapter;

function patch(block: kit.Fields, { id, name, namespace, arguments: input }: kit.Answer): kit.Fields {
  return kit.patched(block, {
    id,
    name,
    input,
    ...(kit.nonEmpty(block.toolset_name) && { toolset_name: namespace }),
  });
}

import type { Result, Round } from "../../index.js";
import {
  type Answer,
  type Assembler,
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
  type StreamReport,
  sendable,
  toTurn,
  withAnswers,
  wrongShape,
} from "../../kit.js";
import { ANTHROPIC_STRICT } from "../shared/dialects.js";
import { type Label, type ObjectSchema, textOrBlocks, withoutTrailing } from "../shared/replies.js";
import { MessagesAssembler } from "./stream.js";
import { callIn, containerIn, factsOf, firstCounted, isCall, isServerCall } from "./turn.js";

type Assistant<Block> = { role: "assistant"; content: Block[] };
type BlockOf<Event> = Event extends { content_block: infer Block } ? Block : never;
type Text = { type: "text"; text: string };
type ToolResult = { type: "tool_result"; tool_use_id: string; content: string | Text[]; is_error?: true };
type User = { role: "user"; content: (ToolResult | Text)[] };

type MessagesTurn<Block> = ProviderTurn<Assistant<Block>> & {
  /** The id of the code execution container, which the next request must name to go on in it. */
  container?: string;
};

const DIALECT: Dialect = { adapter: "messages", strict: ANTHROPIC_STRICT };

/** The adapter for Anthropic's Messages API, stable and beta. */
export const messages = {
  /** The request's `tools`. Add built-ins such as `bash` yourself, and give the gate them with `advertise: false`. */
  tools(gate: HasTools): (Label & { input_schema: ObjectSchema; strict?: true })[] {
    return definedTools(DIALECT, gate).map(({ label, schema, isStrict }) => ({
      ...label,
      input_schema: schema as ObjectSchema,
      ...(isStrict && { strict: true }),
    }));
  },

  /** Reads a whole message. A call in a toolset names the tool `toolset.name`. */
  read<Block extends object>(
    message: { content: readonly Block[] },
    options?: ReadOptions,
  ): MessagesTurn<Block> {
    const whole = fieldsOf(message);
    if (!Array.isArray(whole.content)) {
      wrongShape("messages.read", "a message with a content array. For a stream use readStream");
    }
    const content = objectsIn(whole.content);
    const calls = content.slice(firstCounted(content)).flatMap((block) => callIn(block) ?? []);
    const facts = { ...factsOf(content, calls, whole), finishReason: nonEmpty(whole.stop_reason) };
    return withContainer(toTurn(facts, options), containerIn(whole));
  },

  /** Reads the events of `create({ stream: true })`. The `stream()` helper closes cut arguments: do not use it. */
  async readStream<Event extends object>(
    events: Events<Event>,
    options?: StreamOptions<Event>,
  ): Promise<MessagesTurn<BlockOf<Event>>> {
    let assembler: MessagesAssembler | undefined;
    const create = (report: StreamReport): Assembler => {
      assembler = new MessagesAssembler(report);
      return assembler;
    };
    return withContainer(await assembleTurn("messages", create, events, options), assembler?.container);
  },

  /** The messages to append: the assistant's, patched where needed, then one user message with all results. */
  reply<Block>(
    turn: ProviderTurn<Assistant<Block>>,
    round: Round,
    results: readonly Result[],
  ): (Assistant<Block> | User)[] {
    const answers = answersOf(DIALECT, turn, round, results);
    const content = objectsIn(turn.message.content);
    const start = firstCounted(content);
    // The API rejects empty text blocks and empty messages, although it sends both.
    const said = content.filter((block, index) =>
      isCall(block) ? index >= start : block.type !== "text" || block.text,
    );
    const kept = withAnswers(said, isCall, answers, patch);
    const feedback = feedbackOf(round).map((text) => ({ type: "text", text }));
    const replies = [
      { role: "assistant", content: turn.cancelled ? withoutTrailing(kept, cannotEnd) : kept },
      { role: "user", content: [...answers.map(resultOf), ...feedback] },
    ];
    return sendable(replies.filter((reply) => reply.content.length > 0));
  },
};

function withContainer<Block>(
  turn: ProviderTurn<Assistant<Block>>,
  container: string | undefined,
): MessagesTurn<Block> {
  return container ? { ...turn, container } : turn;
}

function cannotEnd(block: Fields): boolean {
  return block.type === "thinking" || block.type === "redacted_thinking" || isServerCall(block);
}

function patch(block: Fields, { id, name, namespace, arguments: input }: Answer): Fields {
  return patched(block, {
    id,
    name,
    input,
    ...(nonEmpty(block.toolset_name) && { toolset_name: namespace }),
  });
}

function resultOf(answer: Answer): Fields {
  const { id, namespace, ok } = answer;
  return {
    type: "tool_result",
    tool_use_id: id,
    content: textOrBlocks(answer),
    ...(namespace && { toolset_name: namespace }),
    ...(!ok && { is_error: true }),
  };
}

import type { JsonObject } from "../../json.js";
import type { Result, Round } from "../../verdict.js";
import { type Answer, answersOf, feedbackOf, textOrBlocks, withAnswers } from "../common/answers.js";
import { definitions, type HasTools, type Label, type ObjectSchema } from "../common/definitions.js";
import { assemble, type Events, type StreamOptions } from "../common/stream.js";
import { type ProviderTurn, type ReadOptions, turnOf } from "../common/turn.js";
import { fields, objects, patched, word, wrongShape } from "../common/wire.js";
import { foundIn, isCall, withoutDeclined } from "./content.js";
import { MessagesAssembler } from "./messages-stream.js";

type Assistant<Block> = { role: "assistant"; content: Block[] };
type BlockOf<Event> = Event extends { content_block: infer Block } ? Block : never;
type Text = { type: "text"; text: string };
type ToolResult = { type: "tool_result"; tool_use_id: string; content: string | Text[]; is_error?: true };
type User = { role: "user"; content: (ToolResult | Text)[] };

/** The adapter for Anthropic's Messages API, stable and beta. */
export const messages = {
  /** The request's `tools`. Add built-ins such as `bash` yourself, and give the gate them with `advertise: false`. */
  tools(gate: HasTools): (Label & { input_schema: ObjectSchema })[] {
    return definitions("messages", gate, (label, input_schema) => ({ ...label, input_schema }));
  },

  /** Reads a whole message. A call in a toolset names the tool `toolset.name`. */
  read<Block extends object>(
    message: { content: readonly Block[] },
    options?: ReadOptions,
  ): ProviderTurn<Assistant<Block>> {
    const whole = fields(message);
    if (!Array.isArray(whole.content)) {
      wrongShape("messages.read", "a message with a content array. For a stream use readStream");
    }
    const found = foundIn(objects(whole.content), whole, word(whole.stop_reason), ({ input }) => input);
    return turnOf(found, options);
  },

  /** Reads the events of `create({ stream: true })`. The `stream()` helper closes cut arguments: do not use it. */
  readStream<Event extends object>(
    events: Events<Event>,
    options?: StreamOptions<Event>,
  ): Promise<ProviderTurn<Assistant<BlockOf<Event>>>> {
    return assemble("messages", new MessagesAssembler(), events, options);
  },

  /** The messages to append: the assistant's, patched where needed, then one user message with all results. */
  reply<Block>(
    turn: ProviderTurn<Assistant<Block>>,
    round: Round,
    results: readonly Result[],
  ): (Assistant<Block> | User)[] {
    const answers = answersOf({ adapter: "messages" }, turn, round, results);
    // The API rejects empty text blocks and empty messages, although it sends both.
    const said = withoutDeclined(objects(turn.message.content)).filter(
      ({ type, text }) => type !== "text" || text,
    );
    const feedback = feedbackOf(round).map((text) => ({ type: "text", text }));
    return [
      { role: "assistant", content: withAnswers(said, isCall, answers, patch) },
      { role: "user", content: [...answers.map(resultOf), ...feedback] },
    ].filter(({ content }) => content.length > 0) as (Assistant<Block> | User)[];
  },
};

function patch(block: JsonObject, { id, name, namespace, arguments: input }: Answer): JsonObject {
  return patched(block, { id, name, input, ...(word(block.toolset_name) && { toolset_name: namespace }) });
}

function resultOf({ id, namespace, ok, output }: Answer): JsonObject {
  return {
    type: "tool_result",
    tool_use_id: id,
    content: textOrBlocks(output),
    ...(namespace && { toolset_name: namespace }),
    ...(!ok && { is_error: true }),
  };
}

import { isContent } from "../../content.js";
import type { JsonObject } from "../../json.js";
import { nonBlankText } from "../../output.js";
import type { Result, Round } from "../../verdict.js";
import { type Answer, answersOf, feedbackOf, withAnswers } from "../common/answers.js";
import { definitions, type HasTools, type Label, type ObjectSchema } from "../common/definitions.js";
import { assemble, type Events, type StreamOptions } from "../common/stream.js";
import { type ProviderTurn, type ReadOptions, turnOf } from "../common/turn.js";
import { fields, objects, patched, tokens, word, wrongShape } from "../common/wire.js";
import { callIn, isCall } from "./content.js";
import { ConverseAssembler } from "./converse-stream.js";

type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
type Text = { text: string };
type ToolResult = { toolResult: { toolUseId: string; content: Text[]; status?: "error" } };
type User = { role: "user"; content: (ToolResult | Text)[] };

/** The commonest blocks of a streamed message. It holds the others, such as images, as Bedrock defines them. */
interface Assistant {
  role: "assistant";
  content: (
    | Text
    | { toolUse: { toolUseId: string; name: string; input: Json } }
    | {
        reasoningContent:
          | { reasoningText: { text: string; signature?: string } }
          | { redactedContent: Uint8Array };
      }
  )[];
}

/** The adapter for Amazon Bedrock's Converse API. */
export const converse = {
  /** The request's `toolConfig.tools`. */
  tools(gate: HasTools): { toolSpec: Label & { inputSchema: { json: ObjectSchema } } }[] {
    return definitions("converse", gate, (label, json) => ({
      toolSpec: { ...label, inputSchema: { json } },
    }));
  },

  /** Reads the output of a `ConverseCommand`. */
  read<Message extends object>(
    response: { output: { message?: Message | undefined } | undefined },
    options?: ReadOptions,
  ): ProviderTurn<Message> {
    const { output, stopReason, usage, $metadata } = fields(response);
    if (!fields(output).message && !word(stopReason)) {
      wrongShape("converse.read", "a Converse response with output.message. For a stream use readStream");
    }
    const message = fields(output).message ?? { role: "assistant", content: [] };
    const calls = objects(fields(message).content)
      .filter(isCall)
      .map((block) => callIn(block, fields(block.toolUse).input));
    const outputTokens = tokens(fields(usage).outputTokens);
    const responseId = fields($metadata).requestId;
    return turnOf(
      { calls, message, finishReason: word(stopReason), outputTokens, model: undefined, responseId },
      options,
    );
  },

  /** Reads the `stream` of a `ConverseStreamCommand`'s output. */
  readStream<Event extends object>(
    events: Events<Event> | undefined,
    options?: StreamOptions<Event>,
  ): Promise<ProviderTurn<Assistant>> {
    return assemble("converse", new ConverseAssembler(), events, options);
  },

  /** The messages to append: the assistant's, patched where needed, then one user message with all results. */
  reply<Message>(turn: ProviderTurn<Message>, round: Round, results: readonly Result[]): (Message | User)[] {
    const answers = answersOf({ adapter: "converse" }, turn, round, results);
    const message = fields(turn.message);
    // Bedrock rejects blank text blocks and empty messages, although it sends both.
    const said = objects(message.content).filter(
      ({ text }) => typeof text !== "string" || text.trim() !== "",
    );
    const replies = [...answers.map(resultOf), ...feedbackOf(round).map((text) => ({ text }))];
    // Roles must alternate, so feedback needs an assistant turn before it.
    if (said.length === 0 && replies.length > 0) said.push({ text: "(a malformed tool call)" });
    return [
      { ...message, role: "assistant", content: withAnswers(said, isCall, answers, patch) },
      { role: "user", content: replies },
    ].filter(({ content }) => content.length > 0) as (Message | User)[];
  },
};

function patch(block: JsonObject, { id, name, arguments: input }: Answer): JsonObject {
  return patched(block, { toolUse: patched(fields(block.toolUse), { toolUseId: id, name, input }) });
}

function resultOf({ id, ok, output }: Answer): JsonObject {
  const blocks = isContent(output) ? [...output.blocks] : [{ text: nonBlankText(output) }];
  const content = blocks.length > 0 ? blocks : [{ text: nonBlankText("") }];
  return { toolResult: { toolUseId: id, content, ...(!ok && { status: "error" }) } };
}

import type { Result, Round, Run } from "../../index.js";
import * as kit from "../../kit.js";
import { BEDROCK, BEDROCK_STRICT } from "../shared/dialects.js";
import { isBlank } from "../shared/history.js";
import { type Label, type ObjectSchema, withoutTrailing } from "../shared/replies.js";
import { decodedBytes, withBytes } from "./bytes.js";
import { HISTORY, isReasoning, patch, resultOf, withoutServerHalves } from "./history.js";
import { REQUEST } from "./request.js";
import { ConverseAssembler } from "./stream.js";
import { callIn, factsOf, isCall } from "./turn.js";

type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
type Text = { text: string };
type ToolResult = { toolResult: { toolUseId: string; content: Text[] } };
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

const DIALECT: kit.Dialect = {
  adapter: "converse",
  safeNames: /^\w{1,64}$/,
  ids: /^[\w.:-]{1,64}$/,
  parts: {
    text: (text) => ({ text }),
    image: ({ mimeType, data }) => ({
      image: { format: mimeType.replace("image/", ""), source: { bytes: decodedBytes(data) } },
    }),
  },
  schemas: BEDROCK,
  strict: BEDROCK_STRICT,
};

type Tool = { toolSpec: Label & { inputSchema: { json: ObjectSchema }; strict?: true } };
type Whole<Message = object> = { output: { message?: Message | undefined } | undefined };
type Streamed<Event = object> = { stream?: AsyncIterable<Event> | undefined };
type MessageOf<Sent> = Sent extends Whole<infer Message> ? Message : Assistant;
type EventOf<Sent> = kit.EventOf<Sent | Sent["stream" & keyof Sent]>;

/** The adapter for Amazon Bedrock's Converse API. */
export const converse = {
  /**
   * Runs an agent's loop, whole or streamed. Each step is one turn of the model, already checked.
   *
   * @param gate A gate, or a function that gives one before each request.
   * @param request Makes each request from the tool definitions and your history.
   * @param send Sends it with your own client.
   * @example
   * for await (const step of converse.steps(
   *   gate,
   *   (tools) => ({ modelId, messages, toolConfig: { tools }, inferenceConfig: { maxTokens: 4096 } }),
   *   (request, abortSignal) => client.send(new ConverseCommand(request), { abortSignal }),
   * )) {
   *   messages.push(...(await step.run(handlers)));
   * }
   */
  steps<
    Call extends Run,
    Request extends kit.RequestWith<"messages">,
    Sending extends kit.Awaitable<Whole | Streamed | Streamed["stream"]>,
  >(
    gate: kit.GateSource<Call>,
    request: (tools: Tool[]) => Request & NoInfer<kit.SpeltRight<Request>>,
    send: (request: Request, signal: AbortSignal) => Sending,
    options?: kit.StepsOptions<EventOf<Awaited<Sending>>>,
  ): kit.Steps<Call, kit.ProviderTurn<MessageOf<Awaited<Sending>>>, MessageOf<Awaited<Sending>> | User> {
    return kit.stepsOf({ adapter: converse, form: REQUEST }, gate, request, send, options);
  },

  /** The request's `toolConfig.tools`. Nova cannot call a name with a hyphen, and needs `renameTools`. */
  tools(gate: kit.HasTools, options?: kit.RenameOptions): Tool[] {
    return kit.definedTools(DIALECT, gate, options).map(({ label, schema, isStrict }) => ({
      toolSpec: {
        ...label,
        inputSchema: { json: schema as ObjectSchema },
        ...(isStrict && { strict: true }),
      },
    }));
  },

  /** Reads the output of a `ConverseCommand`. */
  read<Message extends object>(
    response: Whole<Message> | Error,
    options?: kit.ReadOptions,
  ): kit.ProviderTurn<Message> {
    const failed = kit.factsOfError(response, { role: "assistant", content: [] });
    if (failed) return kit.toTurn(failed, options);
    const { output, stopReason, usage, $metadata } = kit.fieldsOf(response);
    if (!kit.fieldsOf(output).message && !kit.nonEmpty(stopReason)) {
      kit.wrongShape("converse.read", "a Converse response with output.message. For a stream use readStream");
    }
    const message = kit.fieldsOf(kit.fieldsOf(output).message ?? { role: "assistant", content: [] });
    const calls = kit.objectsIn(message.content).flatMap((block) => callIn(block) ?? []);
    const facts = factsOf(message, calls, usage);
    return kit.toTurn(
      { ...facts, finishReason: kit.nonEmpty(stopReason), responseId: kit.fieldsOf($metadata).requestId },
      options,
      DIALECT,
    );
  },

  /** Reads the `stream` of a `ConverseStreamCommand`'s output. */
  readStream<Event extends object>(
    events: kit.Events<Event> | Error | undefined,
    options?: kit.StreamOptions<Event>,
  ): Promise<kit.ProviderTurn<Assistant>> {
    return kit.assembleTurn(DIALECT, (report) => new ConverseAssembler(report), events, options);
  },

  /** The messages to append: the assistant's, patched where needed, then one user message with all results. */
  reply<Message>(
    turn: kit.ProviderTurn<Message>,
    round: Round,
    results: readonly Result[],
  ): (Message | User)[] {
    const answers = kit.answersOf(DIALECT, turn, round, results);
    const message = kit.fieldsOf(turn.message);
    // Bedrock rejects blank text blocks and empty messages, although it sends both.
    const said = kit.objectsIn(message.content).filter((block) => !isBlank(block));
    const patchedBlocks = kit.withAnswers(withoutServerHalves(said), isCall, answers, patch);
    const kept =
      turn.cancelled || patchedBlocks.every(isReasoning)
        ? withoutTrailing(patchedBlocks, (block) => isReasoning(block) || "toolUse" in block)
        : patchedBlocks;
    const replies = [...answers.map(resultOf), ...kit.feedbackOf(round).map((text) => ({ text }))];
    // Roles must alternate, so feedback needs an assistant turn before it.
    if (kept.length === 0 && replies.length > 0) kept.push({ text: kit.NO_REPLY });
    const messages = [
      { ...message, role: "assistant", content: kept },
      { role: "user", content: replies },
    ];
    return kit.sendable(withBytes(messages.filter(({ content }) => content.length > 0)));
  },

  /** Makes a history valid again after a crash, a cancel or trimming. A sound one comes back as it is. */
  mend<Stored>(history: readonly Stored[], options?: kit.MendOptions): kit.Mended<Stored> {
    return kit.mendHistory(DIALECT, HISTORY, history, options);
  },
} satisfies kit.Adapter;

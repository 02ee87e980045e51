import { isObject, type JsonObject } from "../../json.js";
import type { Result, Round } from "../../verdict.js";
import { type Answer, answersOf, feedbackOf, textOrBlocks, withAnswers } from "../common/answers.js";
import { definitions, type HasTools, type Label, type ObjectSchema } from "../common/definitions.js";
import { assemble, type Events, type StreamOptions } from "../common/stream.js";
import { type ProviderTurn, type ReadOptions, turnOf } from "../common/turn.js";
import { fields, objects, patched, tokens, word, wrongShape } from "../common/wire.js";
import { foundIn, isCall, type OtherCallType } from "./responses-items.js";
import { ResponsesAssembler } from "./responses-stream.js";

type Single = Label & ({ type: "function"; parameters: ObjectSchema; strict: false } | { type: "custom" });
type Namespace = { type: "namespace"; name: string; description: string; tools: Single[] };

type ResponsesTurn<Item> = ProviderTurn<Item[], Extract<Item, { type: OtherCallType }>>;
type ItemOf<Event> = Event extends { type: "response.output_item.done"; item: infer Item } ? Item : never;

/** The SDK types a few output items too loosely for its own input. They are passed on all the same. */
type Replayed<Item> = Exclude<
  Item,
  { type: "additional_tools" | "computer_call_output" | `video_${string}` }
>;

type Reply =
  | { type: "function_call_output"; call_id: string; output: string | { type: "input_text"; text: string }[] }
  | {
      type: "custom_tool_call_output";
      call_id: string;
      output: string | { type: "input_text"; text: string }[];
    }
  | { type: "message"; role: "user"; content: string };

/** The adapter for OpenAI's Responses API. */
export const responses = {
  /** The request's `tools`. A tool named `crm.lookup` goes into the namespace `crm`. */
  tools(gate: HasTools): (Single | Namespace)[] {
    const singles = definitions<Single>(
      "responses",
      gate,
      // Left out, `strict` makes the API rewrite the schema so that every key is required.
      (label, parameters) => ({ type: "function", ...label, parameters, strict: false }),
      (label) => ({ type: "custom", ...label }),
    );
    const namespaces = new Map<string, Namespace>();
    return singles.flatMap((tool): (Single | Namespace)[] => {
      const dot = tool.name.indexOf(".");
      if (dot === -1) return [tool];
      const name = tool.name.slice(0, dot);
      const namespace = namespaces.get(name) ?? {
        type: "namespace",
        name,
        description: `The ${name} tools.`,
        tools: [],
      };
      namespaces.set(name, namespace);
      return namespace.tools.push({ ...tool, name: tool.name.slice(dot + 1) }) === 1 ? [namespace] : [];
    });
  },

  /** Reads a whole response. Its own `max_output_tokens` is the default cap. */
  read<Item extends object>(
    response: { output: readonly Item[] },
    options?: ReadOptions,
  ): ResponsesTurn<Item> {
    const whole = fields(response);
    if (!Array.isArray(whole.output)) {
      wrongShape("responses.read", "a response with an output array. For a stream use readStream");
    }
    const maxOutputTokens = options?.maxOutputTokens ?? tokens(whole.max_output_tokens);
    return turnOf(foundIn(objects(whole.output), whole, word(whole.status)), { maxOutputTokens });
  },

  /** Reads the events of `create({ stream: true })`. */
  async readStream<Event extends object>(
    events: Events<Event>,
    options?: StreamOptions<Event>,
  ): Promise<ResponsesTurn<ItemOf<Event>>> {
    const assembler = new ResponsesAssembler();
    const turn: ResponsesTurn<ItemOf<Event>> = await assemble("responses", assembler, events, options);
    return { ...turn, maxOutputTokens: turn.maxOutputTokens ?? assembler.maxOutputTokens };
  },

  /**
   * The items to append: all of `turn.message`, patched where needed, then an output for each call.
   * With `previous_response_id`, send only those after the first `turn.message.length`.
   */
  reply<Item>(
    turn: ProviderTurn<Item[], unknown>,
    round: Round,
    results: readonly Result[],
  ): (Replayed<Item> | Reply)[] {
    const answers = answersOf({ adapter: "responses", takesText: true }, turn, round, results);
    const items = withAnswers(objects(turn.message).map(withoutSdkFields), isCall, answers, patch);
    const outputs = items.filter(isCall).map(({ type, call_id, caller }, index) => ({
      type: `${type}_output`,
      call_id,
      output: textOrBlocks(answers[index]?.output),
      ...(isObject(caller) && { caller }),
    }));
    const feedback = feedbackOf(round).map((content) => ({ type: "message", role: "user", content }));
    return [...items, ...outputs, ...feedback] as (Replayed<Item> | Reply)[];
  },
};

function patch(item: JsonObject, { id, name, namespace, arguments: text }: Answer): JsonObject {
  const body = item.type === "function_call" ? { arguments: text } : { input: word(item.input) ?? "" };
  return patched(item, { call_id: id, name, ...(word(item.namespace) && { namespace }), ...body });
}

/** The API rejects what the SDK's `parse` and `stream` helpers add, and its own `created_by`. */
function withoutSdkFields(item: JsonObject): JsonObject {
  const parts = item.type === "message" ? objects(item.content) : [];
  if (parts.some((part) => "parsed" in part))
    return { ...item, content: parts.map(({ parsed: _, ...part }) => part) };
  if (!("parsed_arguments" in item || "created_by" in item)) return item;
  const { parsed_arguments: _, created_by: __, ...rest } = item;
  return rest;
}

import type { Result, Round, Run, ToolCall } from "../../index.js";
import * as kit from "../../kit.js";
import { OPENAI, OPENAI_STRICT, RESERVED_NAMESPACES } from "../shared/dialects.js";
import type { Label, ObjectSchema } from "../shared/replies.js";
import { HISTORY, patch, resultOf } from "./history.js";
import { requestForm } from "./request.js";
import { ResponsesAssembler } from "./stream.js";
import { factsOf, isCall, isOtherCall, noteEnd, type OtherCallType, withoutLoneReasoning } from "./turn.js";

type Single = Label & ({ type: "function"; parameters: ObjectSchema; strict: boolean } | { type: "custom" });
type Namespace = { type: "namespace"; name: string; description: string; tools: Single[] };

type ResponsesTurn<Item> = kit.ProviderTurn<Item[], Extract<Item, { type: OtherCallType }>>;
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

const DIALECT: kit.Dialect = {
  adapter: "responses",
  hasNamespaces: true,
  reservedNamespaces: RESERVED_NAMESPACES,
  safeNames: /^[\w-]{1,64}$/,
  ids: /^.{1,64}$/s,
  hasTextTools: true,
  takesText: true,
  parts: {
    text: (text) => ({ type: "input_text", text }),
    image: (image) => ({ type: "input_image", image_url: kit.dataUrl(image), detail: "auto" }),
  },
  schemas: OPENAI,
  strict: OPENAI_STRICT,
};

type OutputOf<Sent> = Sent extends { output: readonly (infer Item)[] } ? Item : ItemOf<kit.EventOf<Sent>>;

/** The adapter for OpenAI's Responses API. */
export const responses = {
  /**
   * Runs an agent's loop, whole or streamed. Each step is one turn of the model, already checked.
   *
   * @param gate A gate, or a function that gives one before each request.
   * @param request Makes each request from the tool definitions and your history.
   * @param send Sends it with your own client.
   * @example
   * for await (const step of responses.steps(
   *   gate,
   *   (tools) => ({ model, input, tools, max_output_tokens: 4096 }),
   *   (request, signal) => client.responses.create(request, { signal }),
   * )) {
   *   input.push(...(await step.run(handlers)));
   * }
   */
  steps<
    Call extends Run,
    Request extends kit.RequestWith<"input">,
    Sending extends kit.Awaitable<{ output: readonly object[] } | AsyncIterable<{ type: string }>>,
  >(
    gate: kit.GateSource<Call>,
    request: (tools: (Single | Namespace)[]) => Request & NoInfer<kit.SpeltRight<Request>>,
    send: (request: Request, signal: AbortSignal) => Sending,
    options?: kit.StepsOptions<kit.EventOf<Awaited<Sending>>>,
  ): kit.Steps<
    Call,
    ResponsesTurn<OutputOf<Awaited<Sending>>>,
    Replayed<OutputOf<Awaited<Sending>>> | Reply
  > {
    return kit.stepsOf({ adapter: responses, form: requestForm() }, gate, request, send, options);
  },

  /** The request's `tools`. A tool named `crm.lookup` goes into the namespace `crm`. xAI needs `renameTools`. */
  tools(gate: kit.HasTools, options?: kit.RenameOptions): (Single | Namespace)[] {
    const singles = kit.definedTools(DIALECT, gate, options).map(
      ({ label, schema, isStrict }): Single =>
        // Left out, `strict` makes the API rewrite the schema so that every key is required.
        schema
          ? { type: "function", ...label, parameters: schema, strict: isStrict }
          : { type: "custom", ...label },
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
    response: { output: readonly Item[] } | Error,
    options?: kit.ReadOptions,
  ): ResponsesTurn<Item> {
    const failed = kit.factsOfError(response, []);
    if (failed) return kit.toTurn(failed, options);
    const whole = kit.fieldsOf(response);
    if (!Array.isArray(whole.output)) {
      kit.wrongShape("responses.read", "a response with an output array. For a stream use readStream");
    }
    const items = kit.objectsIn(whole.output);
    const facts = factsOf(items, whole);
    const reasons = new kit.FinishReasons();
    reasons.callGrew(facts.calls.length - 1);
    noteEnd(reasons.end(), whole, items);
    return kit.toTurn({ ...facts, ...reasons.finish() }, options, DIALECT);
  },

  /** Reads the events of `create({ stream: true })`. */
  readStream<Event extends object>(
    events: kit.Events<Event> | Error,
    options?: kit.StreamOptions<Event>,
  ): Promise<ResponsesTurn<ItemOf<Event>>> {
    return kit.assembleTurn(DIALECT, (report) => new ResponsesAssembler(report), events, options);
  },

  /**
   * The items to append: all of `turn.message`, patched where needed, then an output for each call.
   * With `previous_response_id`, pass `serverHeld`, and send only those after the first `turn.message.length`.
   */
  reply<Item>(
    turn: kit.ProviderTurn<Item[], unknown>,
    round: Round,
    results: readonly Result[],
    options?: kit.ReplyOptions,
  ): (Replayed<Item> | Reply)[] {
    const answers = kit.answersOf(DIALECT, turn, round, results, options);
    const said = kit
      .objectsIn(turn.message)
      .filter((item) => !turn.cancelled || !isOtherCall(item))
      .map(withoutSdkFields);
    const calls = clientCallsAmong(said, turn.calls);
    const items = withoutLoneReasoning(
      kit.withAnswers(said, (item) => calls.includes(item), answers, withAnswer, options),
    );
    const outputs = answers.map((answer) => resultOf(calls[answer.place] ?? {}, answer));
    const feedback = kit.feedbackOf(round).map((content) => ({ type: "message", role: "user", content }));
    const isSilent = feedback.length > 0 && !items.some(({ type }) => type === "message");
    const filler = isSilent ? [{ type: "message", role: "assistant", content: kit.NO_REPLY }] : [];
    return kit.sendable([...items, ...outputs, ...filler, ...feedback]);
  },

  /** Makes a history valid again after a crash, a cancel or trimming. A sound one comes back as it is. */
  mend<Stored>(history: readonly Stored[], options?: kit.MendOptions): kit.Mended<Stored> {
    return kit.mendHistory(DIALECT, HISTORY, history, options);
  },
} satisfies kit.Adapter;

/** The items that the turn's calls came from. Any other that looks like a call is the server's own. */
function clientCallsAmong(items: readonly kit.Fields[], calls: readonly ToolCall[]): kit.Fields[] {
  let next = 0;
  return items.filter((item) => {
    const isClientCall = item.type === "function_call" || (isCall(item) && item.name === calls[next]?.name);
    if (isClientCall) next++;
    return isClientCall;
  });
}

function withAnswer(item: kit.Fields, answer: kit.Answer): kit.Fields {
  return kit.patched(
    patch(item, answer),
    kit.nonEmpty(item.namespace) ? { namespace: answer.namespace } : {},
  );
}

/** The API rejects what the SDK's `parse` and `stream` helpers add, and its own `created_by`. */
function withoutSdkFields(item: kit.Fields): kit.Fields {
  const parts = item.type === "message" ? kit.objectsIn(item.content) : [];
  if (parts.some((part) => "parsed" in part))
    return { ...item, content: parts.map(({ parsed: _, ...part }) => part) };
  if (!("parsed_arguments" in item || "created_by" in item)) return item;
  const { parsed_arguments: _, created_by: __, ...rest } = item;
  return rest;
}

import type { Round, Run } from "../../base/types.js";
import type { Gate } from "../../gate/create-gate.js";
import type { Handler, Handlers, RunOptions } from "../../gate/run-round.js";
import type { StreamOptions } from "../adapters/stream.js";
import type { ProviderTurn } from "../adapters/turn.js";
import type { Fields } from "../fields.js";

/** A gate, or a function that gives the gate for each request. */
export type GateSource<Call extends Run> = Gate<Call> | (() => Gate<Call> | PromiseLike<Gate<Call>>);

/** One turn of the model, checked and not yet run. */
export interface Step<Call extends Run, ModelTurn, Message> {
  /** What the model sent. */
  readonly turn: ModelTurn;
  /** The gate's decision on it. */
  readonly round: Round<Call>;
  /**
   * Runs the calls that may run, and gives the messages to append to the history: the model's turn, and a result or
   * feedback for each call. It can be called once.
   */
  run(handlers: Handlers<Call> | Handler<Call>, options?: StepRunOptions<Call, Message>): Promise<Message[]>;
}

/** Options of a step's `run`: those of `runRound`, and `checkpoint`. */
export interface StepRunOptions<Call extends Run, Message> extends RunOptions<Call> {
  /**
   * Awaited before each handler starts and after each result, with the messages to append if the process dies then. They
   * say which calls finished, which may have run, and which did not start. If it throws, no further handler starts, and
   * the loop ends with that error. If a handler has already run, `run` first gives the messages.
   */
  checkpoint?: ((messages: Message[]) => unknown) | undefined;
}

/** What an adapter's `steps` gives. Read it with `for await`. */
export type Steps<Call extends Run, ModelTurn, Message> = AsyncGenerator<
  Step<Call, ModelTurn, Message>,
  void,
  undefined
>;

/** Options of an adapter's `steps`. */
export interface StepsOptions<Event>
  extends Pick<
    StreamOptions<Event>,
    "onText" | "onReasoning" | "onEvent" | "onPreview" | "onStop" | "requireFinishReason" | "renameTools"
  > {
  /** Cancels the request, the stream and the handlers. The last step is then `done`, and not `complete`. */
  signal?: AbortSignal | undefined;
  /** The failed rounds in a row so far, for a run that is resumed. Default: 0. */
  failedRounds?: number | undefined;
  /** `steps` throws instead of making more requests than this. Default: 100. */
  maxSteps?: number | undefined;
  /** After this many rounds in a row with the same calls and results, a round with those calls fails. Default: 10. */
  maxRepeats?: number | undefined;
}

/** Any value. Its literal members make TypeScript keep a request's `"auto"` or `true`, which the SDK's types need. */
type Literal =
  "" | 0 | boolean | Literal[] | { [key: string]: Literal } | NonNullable<unknown> | null | undefined;

/** A request that keeps its history under this key. */
export type RequestWith<Key extends string> = { [History in Key]?: Literal } & (
  | { [key: string]: Literal }
  | object
);

/** Sends a request with the application's own client, and gives the whole response or the raw stream. */
export type Send<Request, Sent> = (request: Request, signal: AbortSignal) => Sent | PromiseLike<Sent>;

/** What `send` returns. An adapter infers this whole, since TypeScript finds no one `Sent` in a union of promises. */
export type Awaitable<Sent> = Sent | PromiseLike<Sent>;

/** The events of a stream, or `never` for a whole response. */
export type EventOf<Sent> = Sent extends AsyncIterable<infer Event> ? Event : never;

/** What a request says that reading its response needs. */
export interface RequestFacts {
  maxOutputTokens?: unknown;
  toolChoice?: unknown;
  model?: unknown;
  /** It asks for an answer in JSON. */
  wantsJson?: boolean | undefined;
  /** A signal that the request itself holds. */
  signal?: AbortSignal | undefined;
  /** The id under which the server holds the earlier turns, if it does. */
  heldAs?: unknown;
  /** The server will hold this turn, and the next request will name it. */
  keepsHistory?: boolean | undefined;
  /** A stream must be read to its end even if its round is lost, as when a fallback model may follow. */
  needsWholeStream?: boolean | undefined;
}

/** Where an API's request keeps what `steps` needs to know. */
export interface RequestForm<ModelTurn = ProviderTurn<unknown, unknown>> {
  /** The key of the history. */
  history: string;
  factsOf(request: Fields): RequestFacts;
  /** The definitions of the tools that a request offers, or nothing if the API keeps them elsewhere. */
  toolsIn?(request: Fields): readonly unknown[] | undefined;
  /** Fields to set on the way out, once the history is mended. One that is `undefined` is removed. */
  additions?(request: Fields, signal: AbortSignal, last: ModelTurn | undefined): Fields;
  /** Sends a request, for an API whose servers may want it again in another form. */
  send?(request: Fields, send: (request: Fields) => unknown): unknown;
  /** The events of a response that only holds its stream. */
  eventsOf?(response: Fields): unknown;
  /** Whether a request lacks the answer to one of the last turn's `otherCalls`. */
  leavesOpen?(request: Fields, call: Fields): boolean;
  /** Whether the model has only paused, and goes on when it is sent its own turn. */
  isPaused?(turn: ModelTurn, request: Fields): boolean;
}

import { requireKnownOptions } from "../base/mistakes.js";
import type { Result, Round, Run, Verdict } from "../base/types.js";
import { untilAborted } from "../base/until-aborted.js";
import {
  abortedOutput,
  deniedOutput,
  failedOutput,
  NoAnswer,
  notStartedOutput,
  stoppedOutput,
  UNKNOWN_OUTCOME,
} from "../feedback/messages.js";

/** Acts on a checked call. It returns text, a JSON value, or `content(blocks)`. */
export type Handler<Call extends Run = Run> = (
  args: Call["args"],
  context: { call: Call; signal?: AbortSignal },
) => unknown;

/** A handler for each tool, its arguments typed from the tool's schema. */
export type Handlers<Call extends Run = Run> = { readonly [One in Call as One["name"]]: Handler<One> };

/** Only `true` lets a call run. A reason goes to the model. */
export type Approval = boolean | { deny: string };

/** Options of `runRound`. */
export interface RunOptions<Call extends Run = Run> {
  /** Asked about each call that may run, one at a time and in order. */
  approve?: ((call: Call) => Approval | Promise<Approval>) | undefined;
  /** Once it aborts, no further call starts. Handlers get it too. */
  signal?: AbortSignal | undefined;
  /** Start each call without waiting for the one before. Results stay in order. */
  parallel?: boolean | undefined;
  /** After a denial or a thrown error, the calls that have not started do not start. */
  stopOnFailure?: boolean | undefined;
  /** Hears each call's result as soon as that is known, whether or not the call ran. An error in it is only logged. */
  onResult?: ((result: Result<Call>) => unknown) | undefined;
}

export const RUN_OPTIONS = ["approve", "signal", "parallel", "stopOnFailure", "onResult"];

/**
 * Runs the calls of a round that may run, and gives one result for every call, in order. A refusal, skip,
 * denial, abort or thrown error is a result with `ok: false` and text for the model.
 *
 * @param handlers A handler for each tool, or one function for tools that are found at run time.
 * @example
 * const round = await gate.checkRound(turn, { failedRounds: 0 });
 * const results = await runRound(round, { read_file: ({ path }) => readFile(path, "utf8") });
 */
export function runRound<Call extends Run>(
  round: Round<Call>,
  handlers: NoInfer<Handlers<Call> | Handler<Call>>,
  options?: NoInfer<RunOptions<Call>>,
): Promise<Result<Call>[]>;
export async function runRound(
  round: Round,
  handlers: Handlers | Handler,
  options: RunOptions = {},
): Promise<Result[]> {
  requireKnownOptions(options, RUN_OPTIONS);
  return (await runCalls(round, handlers, options)).results;
}

/** What a step adds to running a round. */
interface Keeper {
  /** Gives what to keep of a result. It is called at once, before another handler can change the output. */
  keep?(result: Result): Result;
  /** Gets the results that would be true if the process died now: before each handler starts, and after each result. */
  save?: ((results: Result[]) => unknown) | undefined;
}

export async function runCalls(
  round: Round,
  handlers: Handlers | Handler,
  options: RunOptions = {},
  keeper: Keeper = {},
): Promise<Pick<Progress, "results" | "saveFailure">> {
  // Found first, so that a missing handler does not show up after half of the round has run.
  const found = round.calls.map((call) =>
    call.action === "run" ? handlerFor(call.name, handlers) : undefined,
  );
  const progress = new Progress(round, options.onResult, keeper);
  const running: Promise<void>[] = [];
  let failed: Run | undefined;
  const noteFailure = (call: Run): void => {
    if (options.stopOnFailure && !options.signal?.aborted) failed ??= call;
  };
  for (const [index, call] of round.calls.entries())
    if (call.action !== "run") await progress.finish(index, { call, ok: false, output: call.feedback });
  for (const [index, call] of round.calls.entries()) {
    if (call.action !== "run") continue;
    const denied = failed || progress.saveFailure ? undefined : await denial(call, options);
    if (denied) {
      noteFailure(call);
      await progress.finish(index, denied);
      continue;
    }
    if (keeper.save && !failed && !options.signal?.aborted) await progress.start(index, call);
    if (progress.saveFailure) {
      await progress.finish(index, notStarted(call));
      continue;
    }
    if (failed) {
      // With `parallel`, an earlier call may have failed while this one waited.
      const output = stoppedOutput(shownName(call), shownName(failed));
      await progress.finish(index, { call, ok: false, output });
      continue;
    }
    const finished = invoke(call, found[index] as Handler, options.signal, (result) => {
      if (!result.ok) noteFailure(call);
      return progress.finish(index, result);
    });
    if (options.parallel) running.push(finished);
    else await finished;
  }
  await Promise.all(running);
  return progress;
}

/** A round's results so far, and those who are told of them. */
class Progress {
  readonly results: Result[];
  saveFailure: { error: unknown } | undefined;
  /** One save at a time, so that an older state cannot overwrite a newer one. */
  private lastSave: Promise<unknown> | undefined;

  constructor(
    round: Round,
    private readonly onResult: RunOptions["onResult"],
    private readonly keeper: Keeper,
  ) {
    this.results = round.calls.map(notStarted);
  }

  async start(index: number, call: Run): Promise<void> {
    this.results[index] = { call, ok: false, output: UNKNOWN_OUTCOME };
    await this.saved();
  }

  async finish(index: number, result: Result): Promise<void> {
    this.results[index] = this.keeper.keep?.(result) ?? result;
    // Until a handler has started, a crash loses nothing that has happened.
    const saving = this.lastSave && this.saved();
    try {
      await this.onResult?.(result);
    } catch (error) {
      // Rejecting would lose the results of handlers that have already acted.
      console.warn("toolgate: onResult threw.", error);
    }
    await saving;
  }

  private saved(): Promise<unknown> {
    const results = [...this.results];
    this.lastSave = Promise.resolve(this.lastSave)
      .then(() => this.saveFailure ?? this.keeper.save?.(results))
      .catch((error: unknown) => {
        this.saveFailure = { error };
      });
    return this.lastSave;
  }
}

function notStarted(call: Verdict): Result {
  return { call, ok: false, output: notStartedOutput(shownName(call)) };
}

function shownName(call: Verdict): string {
  return call.shownName ?? call.name;
}

function handlerFor(name: string, handlers: Handlers | Handler): Handler {
  if (typeof handlers === "function") return handlers;
  const handler = handlers?.[name];
  // A tool may be named `toString`. Inherited from a class of the user's, a handler is fine.
  const isInheritedFromObject = handler === Reflect.get(Object.prototype, name);
  if (typeof handler !== "function" || isInheritedFromObject) {
    throw new TypeError(`toolgate: runRound has no handler for the tool "${name}". Add one to the handlers.`);
  }
  return handler.bind(handlers);
}

/** The result of a call that is not approved, if it is not. */
async function denial(call: Run, { approve, signal }: RunOptions): Promise<Result | undefined> {
  if (!approve || signal?.aborted) return undefined;
  try {
    const approval = await untilAborted(approve(call), signal);
    if (approval === true || signal?.aborted) return undefined;
    return {
      call,
      ok: false,
      output: deniedOutput(shownName(call), approval ? approval.deny : undefined),
    };
  } catch (error) {
    return { call, ok: false, output: deniedOutput(shownName(call), undefined), error };
  }
}

async function invoke(
  call: Run,
  handler: Handler,
  signal: AbortSignal | undefined,
  finish: (result: Result) => Promise<void>,
): Promise<void> {
  if (signal?.aborted)
    return finish({ call, ok: false, output: abortedOutput(shownName(call)), error: signal.reason });
  try {
    const output = await handler(call.args, signal ? { call, signal } : { call });
    return finish({ call, ok: true, output, ...(isContent(output) && { isContent: true }) });
  } catch (error) {
    // A handler that a cancel broke off may have done some of its work.
    const isBrokenOff = signal?.aborted && (error === signal.reason || Object(error).name === "AbortError");
    const cause = isBrokenOff ? new NoAnswer("the run was cancelled") : error;
    return finish({ call, ok: false, output: failedOutput(shownName(call), cause), error });
  }
}

// A symbol, so that JSON which a handler merely passes on can never pose as provider blocks.
const BRAND = /* @__PURE__ */ Symbol.for("toolgate.content");

/** A handler's result that is already in the provider's own form. */
export interface Content<Block = unknown> {
  readonly blocks: readonly Block[];
}

/**
 * Marks a handler's output as the provider's own blocks, such as images. They are sent as they are, and not as JSON text.
 *
 * @example
 * const screenshot = async () => content([{ type: "image", source: { type: "url", url: await capture() } }]);
 */
export function content<Block>(blocks: readonly Block[]): Content<Block> {
  if (!Array.isArray(blocks))
    throw new TypeError("toolgate: content() takes an array of the provider's blocks.");
  return { blocks, [BRAND]: true } as Content<Block>;
}

export function isContent(output: unknown): output is Content {
  return typeof output === "object" && output !== null && BRAND in output;
}

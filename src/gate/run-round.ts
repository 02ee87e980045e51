import { abortedOutput, deniedOutput, failedOutput } from "../feedback/messages.js";
import type { Round, Run, RunResult } from "../types.js";
import { isContent } from "./content.js";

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
}

/**
 * Runs the calls of a round that may run, and gives one result for every call, in order. A refusal, skip,
 * denial, abort or thrown error is a result with `ok: false` and text for the model.
 *
 * @param handlers A handler for each tool, or one function for tools that are found at run time.
 */
export function runRound<Call extends Run>(
  round: Round<Call>,
  handlers: NoInfer<Handlers<Call> | Handler<Call>>,
  options?: NoInfer<RunOptions<Call>>,
): Promise<RunResult<Call>[]>;
export async function runRound(
  round: Round,
  handlers: Handlers | Handler,
  options: RunOptions = {},
): Promise<RunResult[]> {
  // Found first, so that a missing handler does not show up after half of the round has run.
  const found = round.calls.map((call) =>
    call.action === "run" ? handlerFor(call.name, handlers) : undefined,
  );
  const results: (RunResult | Promise<RunResult>)[] = [];
  for (const [index, call] of round.calls.entries()) {
    if (call.action !== "run") {
      results.push({ call, ok: false, output: call.feedback });
      continue;
    }
    const result = (await holdBack(call, options)) ?? invoke(call, found[index] as Handler, options.signal);
    results.push(options.parallel ? result : await result);
  }
  return Promise.all(results);
}

function handlerFor(name: string, handlers: Handlers | Handler): Handler {
  if (typeof handlers === "function") return handlers;
  const handler = handlers?.[name];
  if (typeof handler !== "function" || handler === ({} as Handlers)[name]) {
    throw new TypeError(`toolgate: runRound has no handler for the tool "${name}". Add one to the handlers.`);
  }
  return handler.bind(handlers);
}

/** The result of a call that is not approved, if it is not. */
async function holdBack(call: Run, { approve, signal }: RunOptions): Promise<RunResult | undefined> {
  if (!approve || signal?.aborted) return undefined;
  try {
    const approval = await untilAborted(approve(call), signal);
    if (approval === true || signal?.aborted) return undefined;
    return {
      call,
      ok: false,
      output: deniedOutput(call.shownName ?? call.name, approval ? approval.deny : undefined),
    };
  } catch (error) {
    return { call, ok: false, output: deniedOutput(call.shownName ?? call.name, undefined), error };
  }
}

/** A person may never answer, so an abort does not wait for them. */
function untilAborted(
  approval: Approval | Promise<Approval>,
  signal: AbortSignal | undefined,
): Promise<Approval> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(false);
    if (signal?.aborted) giveUp();
    signal?.addEventListener("abort", giveUp, { once: true });
    Promise.resolve(approval)
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener("abort", giveUp));
  });
}

async function invoke(call: Run, handler: Handler, signal: AbortSignal | undefined): Promise<RunResult> {
  if (signal?.aborted)
    return { call, ok: false, output: abortedOutput(call.shownName ?? call.name), error: signal.reason };
  try {
    const output = await handler(call.args, signal ? { call, signal } : { call });
    return isContent(output) ? { call, ok: true, output, isContent: true } : { call, ok: true, output };
  } catch (error) {
    return { call, ok: false, output: failedOutput(call.shownName ?? call.name, error), error };
  }
}

// How a network's run ends after an agent has stopped.
import { type Agent, type NetworkRun, type StateData, saveThreadToStorage } from "@inngest/agent-kit";
import { wrapMethod } from "./wrap-method.js";

type AnyAgent = Agent<StateData>;

/** An agent's last stop, with the run of a network and the input that led there, once those are known. */
interface Stop {
  notice: string;
  network?: object;
  input?: unknown;
}

/** Inngest knows this name. A retry would replay the same responses, or run again the handlers that are in no step. */
class Stopped extends Error {
  override readonly name = "NonRetriableError";
}

/** By the run of a network, how many results it started with. */
const earlierResults = new WeakMap<object, number>();

/** By agent, and then by the state of the conversation. */
const stops = new WeakMap<object, WeakMap<object, Stop>>();

/** A router's result is not stored, so its notice would reach nobody. Any other agent's is its text. */
export function reportStop(agent: AnyAgent, state: object, notice: string): void {
  if ("onRoute" in (agent.lifecycles ?? {})) throw new Stopped(notice);
  stops.get(agent)?.set(state, { notice });
}

/**
 * A router that waits for a tool's effect would send a stopped agent again for ever, so the notice is thrown then.
 * A person's next message starts a new run of the network. Only `agent.run` is told which run it is in.
 */
export function throwIfSentAfterStop(agent: AnyAgent): void {
  const byState = stops.get(agent) ?? new WeakMap<object, Stop>();
  stops.set(agent, byState);
  wrapMethod(agent, "run", async (run, [input, options]) => {
    const network = (options as Agent.RunOptions<StateData> | undefined)?.network;
    if (!network) return run();
    const before = byState.get(network.state);
    byState.delete(network.state);
    if (before?.network === network && before.input === input)
      await saveAndThrow(network, input, new Stopped(before.notice));
    const result = await run();
    Object.assign(byState.get(network.state) ?? {}, { network, input });
    return result;
  });
}

/** For the first hook that a network calls, when it has loaded its history and has run no agent. */
export function markStart(network: NetworkRun<StateData>): void {
  if (!earlierResults.has(network)) earlierResults.set(network, network.state.results.length);
}

/** agent-kit saves nothing of a run that throws, so a stop would lose the record of the calls that did run. */
export async function saveAndThrow(
  network: NetworkRun<StateData>,
  input: unknown,
  error: unknown,
): Promise<never> {
  const { state, history } = network;
  const initialResultCount = earlierResults.get(network) ?? state.results.length;
  if (error instanceof Stopped && state.results.length > initialResultCount)
    await saveThreadToStorage({ state, history, input: input as string, initialResultCount, network });
  throw error;
}

// What the gate does about a network's router, which it can reach only from the hooks of the agents.
import {
  type Agent,
  createRoutingAgent,
  getDefaultRoutingAgent,
  NetworkRun,
  type RoutingAgent,
  type StateData,
} from "@inngest/agent-kit";
import { wrapMethod } from "./wrap-method.js";

type AnyAgent = Agent<StateData>;

/** An agent's last stop, with the run of a network and the input that led there, once those are known. */
interface Stop {
  notice: string;
  network?: object;
  input?: unknown;
}

/** By agent, and then by the state of the conversation. */
const stops = new WeakMap<object, WeakMap<object, Stop>>();

/** A router's result is not stored, so its notice would reach nobody. Any other agent's is its text. */
export function reportStop(agent: AnyAgent, state: object, notice: string): void {
  if ("onRoute" in (agent.lifecycles ?? {})) throw new Error(notice);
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
    if (before?.network === network && before.input === input) throw new Error(before.notice);
    const result = await run();
    Object.assign(byState.get(network.state) ?? {}, { network, input });
    return result;
  });
}

/** A copy of agent-kit's default router, with hooks that are made from its own. */
export function copyOfDefaultRouter(
  lifecycleOf: (own: Agent.RoutingLifecycle<StateData>) => Agent.RoutingLifecycle<StateData>,
): RoutingAgent<StateData> {
  const bare = getDefaultRoutingAgent();
  return createRoutingAgent({
    ...bare,
    tools: [...bare.tools.values()],
    lifecycle: lifecycleOf(bare.lifecycles),
  } as Agent.RoutingConstructor<StateData>);
}

const routed = new WeakSet<object>();

/** Makes one run of a network use `gated` wherever it would use the default router, which all networks share. */
export function replaceDefaultRouter(network: unknown, gated: () => RoutingAgent<StateData>): void {
  // A second copy of agent-kit would not know this copy's agent for a router.
  if (!(network instanceof NetworkRun) || routed.has(network)) return;
  routed.add(network);
  const bare = getDefaultRoutingAgent();
  const { router, defaultModel } = network;
  if (router === bare || (!router && defaultModel)) network.router = gated();
  else if (typeof router === "function")
    network.router = async (args) => {
      const next = await router(args);
      return next === bare ? gated() : next;
    };
}

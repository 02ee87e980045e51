// What the gate does about a network's router, which it can reach only from the hooks of the agents.
import {
  type Agent,
  createRoutingAgent,
  getDefaultRoutingAgent,
  NetworkRun,
  type RoutingAgent,
  type StateData,
} from "@inngest/agent-kit";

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

// What the gate does about a network's router, which it can reach only from the hooks of the agents.
import {
  type Agent,
  createRoutingAgent,
  getDefaultRoutingAgent,
  type NetworkRun,
  type RoutingAgent,
  type StateData,
} from "@inngest/agent-kit";
import * as kit from "../../kit.js";
import { missingMember } from "../shared/private-members.js";
import { saveAndThrow } from "./stops.js";
import { wrapMethod } from "./wrap-method.js";

type Hooks = Agent.RoutingLifecycle<StateData>;

/** Every routing agent is run by this method, wherever it was given. */
const ROUTE = "getNextAgentsViaRoutingAgent";

/** Makes one run of a network use a gated copy in place of the default router, which all networks share. */
export function gateRouting(network: NetworkRun<StateData>, withGate: (own: Hooks) => Hooks): void {
  if (typeof kit.fieldsOf(network)[ROUTE] !== "function")
    missingMember(`the method ${ROUTE} of a network`, "@inngest/agent-kit");
  wrapMethod(network, ROUTE, (route, args) => {
    const router = args[0] as RoutingAgent<StateData>;
    if (isBareDefaultRouter(router)) args[0] = copyOf(router, withGate(router.lifecycles));
    return (route() as Promise<unknown>).catch((error: unknown) => saveAndThrow(network, args[1], error));
  });
}

/** It is known by its name, since `withModel` makes a copy, and so does loading agent-kit with `require`. */
function isBareDefaultRouter({ name, lifecycles }: RoutingAgent<StateData>): boolean {
  return name === getDefaultRoutingAgent().name && !lifecycles.onResponse;
}

function copyOf(router: RoutingAgent<StateData>, lifecycle: Hooks): RoutingAgent<StateData> {
  const tools = [...router.tools.values()];
  return createRoutingAgent({ ...router, tools, lifecycle } as Agent.RoutingConstructor<StateData>);
}

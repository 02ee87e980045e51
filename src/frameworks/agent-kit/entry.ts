import type { Agent, NetworkRun, StateData } from "@inngest/agent-kit";
import * as kit from "../../kit.js";
import { AgentRun } from "./agent-run.js";
import { gateRouting } from "./routers.js";
import { type Schemas, specOf } from "./schemas.js";
import { markStart, reportStop, throwIfSentAfterStop } from "./stops.js";

/** Options of `gateLifecycle`. */
export interface GateLifecycleOptions<State extends StateData = StateData> extends kit.FrameworkOptions {
  /** Your own hooks. `onResponse` runs after the gate, and sees only the calls that may run. */
  lifecycle?: Agent.Lifecycle<State> | undefined;
  /** By tool, a schema for those whose own agent-kit cannot find or describe, such as Inngest 4's functions. */
  schemas?: Schemas | undefined;
}

/**
 * Puts the gate into an agent or a routing agent of Inngest's agent-kit. Handlers get their schema's output, and after a
 * call that may not run the model gets feedback and is asked again.
 *
 * @example
 * const agent = createAgent({ name, system, model, tools, lifecycle: gateLifecycle() });
 */
export function gateLifecycle<State extends StateData = StateData>(
  options: GateLifecycleOptions<State> & { lifecycle: Agent.RoutingLifecycle<State> },
): Agent.RoutingLifecycle<State>;
export function gateLifecycle<State extends StateData = StateData>(
  options?: GateLifecycleOptions<State>,
): Agent.Lifecycle<State>;
export function gateLifecycle({
  lifecycle: own = {},
  schemas = {},
  ...options
}: GateLifecycleOptions = {}): Agent.Lifecycle<StateData> {
  const entry = new kit.Entry(options);
  if (options.maxFailedRounds === Infinity && !entry.isObserving)
    kit.wrongShape("gateLifecycle", 'a finite "maxFailedRounds", since maxIter does not count failed rounds');
  entry.checkSetup(Object.entries(schemas).map(([name, schema]) => [name, specOf(schema)]));

  function withGate(lifecycle: Agent.RoutingLifecycle<StateData>): Agent.RoutingLifecycle<StateData> {
    // What is set by a tool's name is meant for this agent's tools, and the router has a `done` of its own.
    return gateLifecycle({ ...options, aliases: undefined, overrides: undefined, lifecycle });
  }

  return {
    ...own,
    ...boundHooks(own),

    // A network calls this hook before anything else, and so before its router.
    enabled(args) {
      if (!entry.isObserving && args.network) {
        markStart(args.network);
        throwIfSentAfterStop(args.agent);
        gateRouting(args.network, withGate);
      }
      return own.enabled ? own.enabled(args) : true;
    },

    async onStart(args) {
      const { agent, prompt, history = [] } = args;
      const network = args.network as NetworkRun<StateData>;
      const onStop = (notice: string): void => reportStop(agent, network.state, notice);
      await entry.enforce(async () => AgentRun.start(agent, network, { entry, schemas, onStop }));
      // A router may send an agent that its network does not list, and for which `enabled` is never called.
      if (!entry.isObserving) throwIfSentAfterStop(agent);
      return (await own.onStart?.(args)) ?? { prompt, history, stop: false };
    },

    async onResponse(args) {
      await entry.enforce(() => AgentRun.decide(args.network as object, args.result));
      return (await own.onResponse?.(args)) ?? args.result;
    },
  };
}

/** The hooks that the gate only passes on. A spread would lose those that are methods of a class. */
function boundHooks(own: Partial<Agent.RoutingLifecycle<StateData>>): object {
  const { onFinish, onRoute } = own;
  return {
    ...(onFinish && { onFinish: onFinish.bind(own) }),
    ...(onRoute && { onRoute: onRoute.bind(own) }),
  };
}

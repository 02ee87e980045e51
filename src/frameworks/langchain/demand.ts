// Some requests go to a model where no hook of the gate's can reach. But callbacks are inherited. So the gate hands down
// one that throws at such a request, and takes it off for each request that it checks.
import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import type { Callbacks } from "@langchain/core/callbacks/manager";
import { mergeConfigs, type RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import * as kit from "../../kit.js";
import { isGatedFetch } from "../shared/gated-fetch.js";
import { missingMember } from "../shared/private-members.js";
import { offeredTools, toolsOf } from "./tools.js";

const NAME = "toolgate-demand";

/** Says why a request without a gate may not be sent, if it may not. `options` are those that its model was bound to. */
export type Objection = (options: kit.Fields, metadata: kit.Fields) => string | undefined;

class GateDemand extends BaseCallbackHandler {
  name = NAME;
  override raiseError = true;
  override awaitHandlers = true;

  constructor(private readonly objection: Objection) {
    super();
  }

  override handleChatModelStart(...[model, , , , extra, , metadata]: unknown[]): void {
    const { configuration } = kit.fieldsOf(kit.fieldsOf(model).kwargs);
    if (isGatedFetch(kit.fieldsOf(configuration).fetch)) return;
    const { options, invocation_params } = kit.fieldsOf(extra);
    if (!options && !invocation_params)
      missingMember("the options that a callback is given", "@langchain/core");
    const bound = { ...kit.fieldsOf(invocation_params), ...kit.fieldsOf(options) };
    const reason = this.objection(bound, kit.fieldsOf(metadata));
    if (reason) throw new TypeError(`toolgate: ${reason}`);
  }
}

export function withGateDemand(
  callbacks: Callbacks | undefined,
  objection: Objection,
): Callbacks | undefined {
  return mergeConfigs({ callbacks }, { callbacks: [new GateDemand(objection)] }).callbacks;
}

/**
 * Middleware that is listed before the gate has the last word, and may ask another model by itself, as a fallback does.
 * This makes such a request throw, for the rest of the model's node, if it offers any of these tools.
 */
export function demandGateFor(tools: readonly unknown[]): void {
  const config: RunnableConfig | undefined = AsyncLocalStorageProviderSingleton.getRunnableConfig();
  if (!config) return;
  config.callbacks = withGateDemand(config.callbacks, ({ tools: bound = [] }) => {
    const names = toolsOf(tools).map(([name]) => name);
    return offeredTools(tools, bound, undefined).some(([name]) => names.includes(name))
      ? "other middleware asked a model with the agent's tools, and the gate would not see its calls. List gateMiddleware() before that middleware, or let it call handler({ ...request, model })."
      : undefined;
  });
}

/** The callbacks for a request that has a gate. */
export function withoutGateDemand(callbacks: Callbacks | undefined): Callbacks | undefined {
  if (!callbacks || Array.isArray(callbacks))
    return callbacks?.filter((one) => kit.fieldsOf(one).name !== NAME);
  const copy = callbacks.copy();
  for (const handler of copy.handlers.filter(({ name }) => name === NAME)) copy.removeHandler(handler);
  return copy;
}

import type { Agent, ModelRequest } from "@openai/agents-core";
import * as agents from "@openai/agents-core";
import * as kit from "../../kit.js";

/** The SDK leaves the last of these out of its types. */
export type BareAgent = Pick<Agent, "model" | "hasExplicitToolConfig"> & {
  hasExplicitModelSettings(): boolean;
};

/**
 * The request as the runner would have made it for the agent without the gate. For the gated copy it sees a model
 * object where there was a name or none, and a list of tools where there may have been none.
 */
export function bareRequest(request: ModelRequest, agent: BareAgent): ModelRequest {
  const { overridePromptModel, ...rest } = request;
  const bare: ModelRequest = {
    ...rest,
    toolsExplicitlyProvided: agent.hasExplicitToolConfig(),
    ...(agent.model !== "" && overridePromptModel && { overridePromptModel }),
  };
  if (typeof agent.model !== "string" || agent.model === "" || agent.hasExplicitModelSettings()) return bare;

  // A named model has default settings, under those of the run.
  const { reasoning, text } = agents.getDefaultModelSettings(agent.model);
  const given = request.modelSettings;
  const reasoningEffortImplicit = reasoning?.effort !== undefined && given.reasoning?.effort === undefined;
  const modelSettings = {
    ...given,
    ...(reasoning && { reasoning: { ...reasoning, ...given.reasoning } }),
    ...(text && { text: { ...text, ...given.text } }),
  };
  const _internal = { ...kit.fieldsOf(kit.fieldsOf(request)._internal), reasoningEffortImplicit };
  return { ...bare, modelSettings, _internal } as ModelRequest;
}

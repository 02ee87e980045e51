// `asTool` keeps its agent to itself, so the gate can neither see its tools and its client, nor be added afterwards.
// Such an agent must be gated first, and its tool then bears a mark.
import type { HostedTool, Tool } from "@openai/agents-core";
// As a namespace, so that an older version gets our error and not a missing export.
import * as agents from "@openai/agents-core";
import * as kit from "../../kit.js";
import { missingMember } from "../shared/private-members.js";

/** It is a key, so that it survives a copy of the tool. */
const OF_GATED_AGENT = /* @__PURE__ */ Symbol.for("toolgate.agent-tool");

export function markAsOfGatedAgent(tool: object): object {
  return Object.assign(tool, { [OF_GATED_AGENT]: true });
}

/** Only the tools that `asTool` made have `on`. */
function runsAnAgent(tool: object): boolean {
  return typeof kit.fieldsOf(tool).on === "function";
}

/** Throws if the installed version gives no way to tell such a tool from any other. */
export function requireSignOfSubAgents(): void {
  if (!runsAnAgent(new agents.Agent({ name: "probe" }).asTool({})))
    missingMember('the method "on" of a tool that asTool made', "@openai/agents-core");
}

export function requireGatedSubAgent(tool: { name: string }): void {
  if (runsAnAgent(tool) && !(OF_GATED_AGENT in tool))
    throw new TypeError(
      `toolgate: the tool "${tool.name}" runs an agent that has no gate. The SDK hides that agent, so even one without tools, or with gateFetch, needs gateAgent(thatAgent, { model }).asTool(...).`,
    );
}

/** The same tool. If it is the application's own search for tools, it asks the same of each that it loads. */
export function watchingLoads<Context>(tool: Tool<Context>): Tool<Context> {
  const search = agents.getClientToolSearchExecutor(tool);
  if (!search) return tool;
  const copy = Object.defineProperties({}, Object.getOwnPropertyDescriptors(tool)) as HostedTool;
  return agents.attachClientToolSearchExecutor<Context>(copy, async (args) => {
    const loaded = await search(args);
    for (const one of [loaded ?? []].flat()) requireGatedSubAgent(one);
    return loaded;
  });
}

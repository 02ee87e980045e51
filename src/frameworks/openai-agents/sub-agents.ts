// `asTool` keeps its agent in a closure, so the gate cannot be added afterwards. Unless that agent has nothing to call,
// it must be gated first, and its tool then bears a mark.
import type { Agent, HostedTool, Tool } from "@openai/agents-core";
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

/** It is asked again at each use, since an agent can gain tools. One of another class, as in a sandbox, may add its own. */
export function hasNothingToCall(agent: Agent): boolean {
  const isPlain =
    Object.getPrototypeOf(agent) === agents.Agent.prototype && !Object.hasOwn(agent, "getAllTools");
  return isPlain && [agent.tools, agent.handoffs, agent.mcpServers].every(({ length }) => length === 0);
}

/** The agent that a tool runs, if it leads to no other. When a state is saved, its context is shown every agent within reach. */
function agentBehind(tool: Tool): Agent | undefined {
  let reachable: Agent[] = [];
  const context = Object.assign(new agents.RunContext(), {
    _toJSONForRunState(names: Map<Agent, string>): object {
      reachable = [...names.keys()];
      return new agents.RunContext().toJSON();
    },
  });
  const holder = new agents.Agent({ name: "probe", tools: [tool] });
  new agents.RunState(context, "", holder, 1).toJSON();
  const [found, ...others] = reachable.filter((agent) => agent !== holder);
  return others.length === 0 ? found : undefined;
}

export function requireGatedSubAgent(tool: { name: string }): void {
  if (!runsAnAgent(tool) || OF_GATED_AGENT in tool) return;
  const agent = agentBehind(tool as Tool);
  if (!agent || !hasNothingToCall(agent))
    throw new TypeError(
      `toolgate: the tool "${tool.name}" runs an agent that has no gate. The SDK hides its client, so even one with gateFetch needs gateAgent(thatAgent, { model }).asTool(...).`,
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

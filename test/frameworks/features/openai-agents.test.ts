import { Agent, handoff, MemorySession, Runner, retryPolicies, tool } from "@openai/agents-core";
import { removeAllTools } from "@openai/agents-core/extensions";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import { programmaticToolCallingTool, toolSearchTool } from "@openai/agents-openai";
import { gateAgent } from "toolgate/openai-agents";
import { describe } from "vitest";
import { z } from "zod";
import { chatModelAt, toolsFor } from "../drivers/openai-agents.js";
import { jsonTools, recording, zodTools } from "../drivers/tools.js";
import { READ, WHOLE } from "../scripted.js";
import { besideBare, calling } from "./beside.js";

const withRead = (ran, more) => ({
  tools: [
    tool({
      name: "read",
      description: "Reads.",
      parameters: zodTools.read,
      execute: recording(ran, "read"),
      ...more,
    }),
    ...toolsFor(ran).slice(1),
  ],
});
const SEARCH = {
  type: "tool_search_call",
  callId: "search",
  execution: "client",
  arguments: { paths: ["read"] },
};
const PROGRAM = { type: "program", callId: "program", code: "await tools.read()", fingerprint: "f" };
const reading = () => functionCall("read", { paths: ["a.txt"] }, { callId: "1" });
const TRANSFER = calling("transfer_to_other");

/** Each gives an agent's settings, and perhaps its class, the run's options and the runner's config. */
const features = {
  "dynamic instructions and context": [
    () => ({ instructions: ({ context }, { name }) => `${name} serves ${context.user}.` }),
  ],
  "guardrails of the agent": [
    ({ ran }) => {
      const guardrail = { name: "all", execute: async () => ({ tripwireTriggered: ran.push("guard") < 0 }) };
      return { inputGuardrails: [{ ...guardrail, runInParallel: false }], outputGuardrails: [guardrail] };
    },
    { runs: 4 },
  ],
  "guardrails of a tool": [
    ({ ran }) => {
      const run = async () => ({ behavior: { type: "rejectContent", message: "Not that." } });
      return withRead(ran, { inputGuardrails: [{ name: "none", run }] });
    },
    { runs: 1 },
  ],
  "a tool that is enabled later": [
    ({ ran }) => withRead(ran, { isEnabled: () => ran.length > 0 }),
    { script: [{ calls: [WHOLE] }, { calls: [READ] }] },
  ],
  "a tool's error and timeout": [
    ({ ran }) => withRead(ran, { timeoutMs: 9000, execute: () => Promise.reject(new Error("No disk.")) }),
    { runs: 1 },
  ],
  "a forced tool, which is then reset": [() => ({ modelSettings: { toolChoice: "read" } })],
  "a stop at a named tool": [() => ({ toolUseBehavior: { stopAtToolNames: ["read"] } }), { runs: 1 }],
  "a session": [() => ({ options: { session: new MemorySession() } })],
  "retries of the model": [
    () => ({
      modelSettings: {
        retry: { maxRetries: 1, backoff: { initialDelayMs: 0 }, policy: retryPolicies.httpStatus([503]) },
      },
    }),
    { script: [{ error: { code: 503, message: "Busy." } }, { calls: [READ] }], runs: 1 },
  ],
  "a handler for too many turns": [
    () => ({ options: { maxTurns: 1, errorHandlers: { maxTurns: () => ({ finalOutput: "Enough." }) } } }),
    { runs: 1 },
  ],
  "an MCP server": [
    ({ ran }) => {
      const listTools = async () => [{ name: "find", description: "Finds.", inputSchema: jsonTools.search }];
      const callTool = async (...[name, args]) => [{ type: "text", text: `${ran.push([name, args])}` }];
      return { mcpServers: [{ name: "files", cacheToolsList: false, listTools, callTool }] };
    },
    { script: [calling("find", { query: "q" })], runs: 1 },
  ],
  "a handoff with input and a filter": [
    ({ url, ran }) => {
      const other = new Agent({ name: "other", model: chatModelAt(url), tools: toolsFor(ran) });
      const onHandoff = (_, input) => void ran.push(input);
      const inputType = z.object({ why: z.string() });
      return { handoffs: [handoff(other, { inputType, onHandoff, inputFilter: removeAllTools })] };
    },
    { script: [calling("transfer_to_other", { why: "Files." }), { calls: [READ] }] },
  ],
  "a handoff to an agent without a model": [
    ({ url, ran }) => ({
      model: undefined,
      handoffs: [new Agent({ name: "other", modelSettings: {}, tools: toolsFor(ran) })],
      modelSettings: {},
      config: { model: chatModelAt(url) },
    }),
    { script: [TRANSFER, { calls: [READ] }], runs: 1 },
  ],
  "a handoff to an agent that names its model, and has nothing to call": [
    ({ url }) => ({
      handoffs: [new Agent({ name: "other", model: "a-name" })],
      config: { modelProvider: { getModel: () => chatModelAt(url) } },
    }),
    { script: [TRANSFER], runs: 0 },
  ],
  "an agent as a tool": [
    ({ url, ran, gate }) => {
      const clerk = new Agent({ name: "clerk", model: chatModelAt(url), tools: toolsFor(ran) });
      const customOutputExtractor = ({ newItems }) => `${newItems.length} items`;
      return {
        tools: [(gate ? gateAgent(clerk, gate) : clerk).asTool({ customOutputExtractor, onStream() {} })],
      };
    },
    { script: [calling("clerk", { input: "Read." }), { calls: [READ] }], runs: 1 },
  ],
  "a bare agent without tools as a tool": [
    ({ url }) => ({ tools: [new Agent({ name: "clerk", model: chatModelAt(url) }).asTool({})] }),
    { script: [calling("clerk", { input: "Translate." }), { text: "Hola." }], runs: 0 },
  ],
  "a subclass with fields of its own": [
    () => ({
      Class: class extends Agent {
        tone = "brief";
        async getSystemPrompt() {
          return `Be ${this.tone}.`;
        }
      },
    }),
  ],
  "a search for tools, on the client": [
    ({ ran }) => ({
      tools: [
        toolSearchTool({
          execution: "client",
          execute: () => withRead(ran, { deferLoading: true }).tools[0],
        }),
      ],
      model: new ScriptedModel([[SEARCH], [reading()], [assistantMessage("Done.")]]),
    }),
    { runs: 1 },
  ],
  "a call from a program of the model's": [
    ({ ran }) => ({
      tools: [programmaticToolCallingTool(), withRead(ran, { allowedCallers: ["programmatic"] }).tools[0]],
      model: new ScriptedModel([
        [PROGRAM, { ...reading(), caller: { type: "program", callerId: PROGRAM.callId } }],
        [assistantMessage("Done.")],
      ]),
    }),
    { runs: 1 },
  ],
  "the SDK's scripted model, which records its calls": [
    ({ ran }) => ({
      model: new ScriptedModel([[reading()], [assistantMessage("Done.")]]),
      instructions: (_, { model }) => `${ran.push(model.calls.length)}`,
    }),
    { runs: 3 },
  ],
};

describe.each([false, true])("OpenAI Agents, stream: %s", (stream) => {
  const feature = ([settingsOf, more]) => ({
    ...more,
    // The SDK's Chat model copies a response's raw calls into the text beside them. The gate leaves that copy out.
    replacer: (_, held) => (held?.reasoning_content === "" ? { ...held, tool_calls: undefined } : held),
    async run(given) {
      const { url, ran, gate } = given;
      const { Class = Agent, options, config, ...settings } = settingsOf(given);
      const agent = new Class({ name: "agent", model: chatModelAt(url), tools: toolsFor(ran), ...settings });
      const runner = new Runner({ tracingDisabled: true, ...config });
      const events = [];
      for (const event of ["agent_start", "agent_handoff", "agent_tool_start", "agent_tool_end", "agent_end"])
        for (const emitter of [runner, agent]) emitter.on(event, () => events.push(event));
      const gated = gate ? gateAgent(agent, { ...gate, model: config?.model }) : agent;
      const result = await runner.run(gated, "go", { stream, context: { user: "u" }, ...options });
      if (stream) for await (const { type, name } of result) events.push(name ?? type);
      const { finalOutput, history, lastAgent, runContext } = result;
      return [finalOutput, history, lastAgent, runContext.usage, events, await options?.session?.getItems()];
    },
  });
  besideBare(Object.fromEntries(Object.entries(features).map(([title, one]) => [title, feature(one)])));
});

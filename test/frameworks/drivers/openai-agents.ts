import { Agent, Runner, RunState, setTracingDisabled, tool } from "@openai/agents-core";
import { OpenAIChatCompletionsModel } from "@openai/agents-openai";
import OpenAI from "openai";
import { gateAgent } from "toolgate/openai-agents";
import { ANSWER, answerSchema, jsonTools, recording, zodTools } from "./tools.js";

setTracingDisabled(true);

export const clientAt = (baseURL) => new OpenAI({ baseURL, apiKey: "dummy", maxRetries: 0 });
export const chatModelAt = (url) => new OpenAIChatCompletionsModel(clientAt(url), "scripted");

export const toolsFor = (ran, asksFor = []) =>
  Object.entries({ ...zodTools, ...jsonTools }).map(([name, parameters]) =>
    tool({
      name,
      description: name,
      parameters,
      execute: recording(ran, name),
      needsApproval: asksFor.includes(name),
    }),
  );

export async function runAgent(agent, input, options?, events = []) {
  const result = await new Runner({ tracingDisabled: true }).run(agent, input, { maxTurns: 20, ...options });
  if (options?.stream)
    for await (const { type, name, data } of result) events.push(name ?? data?.type ?? type);
  return result;
}

export const agentsDrivers = [false, true].map((stream) => ({
  name: `OpenAI Agents, ${stream ? "streamed" : "whole"}`,
  isStreaming: stream,
  // The SDK's Chat model copies a response's raw calls into the text beside them. The gate leaves that copy out.
  comparable: (run) =>
    JSON.parse(JSON.stringify(run), (_, held) =>
      held?.role === "assistant" && held.reasoning_content ? { ...held, tool_calls: undefined } : held,
    ),
  endings: ["approval", "structured output", "a handoff", "a stop at the first tool"],
  create({ url, options, ran, asksFor, isBare, reminder, ending, outputSchema = answerSchema }) {
    const model = chatModelAt(url);
    const plain = new Agent({
      name: "agent",
      model,
      tools: toolsFor(ran, asksFor),
      modelSettings: { maxTokens: 100 },
      ...{
        "structured output": { outputType: outputSchema },
        "a handoff": { handoffs: [new Agent({ name: "other", model })] },
        "a stop at the first tool": { toolUseBehavior: "stop_on_first_tool" },
      }[ending],
    });
    const heard = [];
    for (const event of ["agent_start", "agent_tool_start", "agent_tool_end", "agent_end"])
      plain.on(event, () => heard.push(event));
    const agent = isBare ? plain : gateAgent(plain, options);
    const callModelInputFilter =
      reminder &&
      (({ modelData }) => ({
        ...modelData,
        input: [...modelData.input, { role: "user", content: reminder }],
      }));
    async function go(input) {
      const events = [];
      const result = await runAgent(agent, input, { stream, callModelInputFilter }, events);
      const asked = result.interruptions.map(({ rawItem }) => [rawItem.name, JSON.parse(rawItem.arguments)]);
      return {
        text: asked.length > 0 ? "" : result.finalOutput,
        asked,
        saved: result.state.toString(),
        record: [events, heard, result.history, result.lastResponseId],
      };
    }
    return {
      endingTurn: {
        "structured output": { text: ANSWER },
        "a handoff": { calls: [{ name: "transfer_to_other", text: "{}" }] },
      }[ending],
      start: go,
      async resume(saved) {
        if (saved.startsWith("[")) return go(JSON.parse(saved));
        const state = await RunState.fromString(agent, saved);
        for (const interruption of state.getInterruptions()) state.approve(interruption);
        return go(state);
      },
    };
  },
}));

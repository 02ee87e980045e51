import { Agent, Runner, RunState, setTracingDisabled, tool } from "@openai/agents-core";
import { OpenAIChatCompletionsModel } from "@openai/agents-openai";
import OpenAI from "openai";
import { gateAgent } from "toolgate/openai-agents";
import { jsonTools, recording, zodTools } from "./tools.js";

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

export async function runAgent(agent, input, options) {
  const result = await new Runner({ tracingDisabled: true }).run(agent, input, { maxTurns: 20, ...options });
  if (options?.stream) for await (const _ of result);
  return result;
}

export const agentsDrivers = [false, true].map((stream) => ({
  name: `OpenAI Agents, ${stream ? "streamed" : "whole"}`,
  isStreaming: stream,
  create({ url, options, ran, asksFor }) {
    const plain = new Agent({
      name: "agent",
      tools: toolsFor(ran, asksFor),
      modelSettings: { maxTokens: 100 },
    });
    const agent = gateAgent(plain, { model: chatModelAt(url), ...options });
    async function go(input) {
      const result = await runAgent(agent, input, { stream });
      const asked = result.interruptions.map(({ rawItem }) => [rawItem.name, JSON.parse(rawItem.arguments)]);
      return { text: asked.length > 0 ? "" : result.finalOutput, asked, saved: result.state.toString() };
    }
    return {
      start: go,
      async resume(saved) {
        const state = await RunState.fromString(agent, saved);
        for (const interruption of state.getInterruptions()) state.approve(interruption);
        return go(state);
      },
    };
  },
}));

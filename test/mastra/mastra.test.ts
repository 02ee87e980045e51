import { Agent } from "@mastra/core/agent";
import { ModelRouterLanguageModel } from "@mastra/core/llm";
import { createTool } from "@mastra/core/tools";
import { gateAiSdk } from "toolgate/ai-sdk";
import { describe } from "vitest";
import { differentialScenarios } from "../frameworks/differential.js";
import { aiSdks } from "../frameworks/drivers/ai-sdk.js";
import { ANSWER, answerSchema, jsonTools, recording, zodTools } from "../frameworks/drivers/tools.js";
import { sharedScenarios } from "../frameworks/scenarios.js";

const models = {
  "an AI SDK model": aiSdks[0].modelAt,
  "its model router": (url) =>
    new ModelRouterLanguageModel({ providerId: "loopback", modelId: "scripted", url, apiKey: "dummy" }),
};

const drivers = Object.entries(models).flatMap(([kind, modelAt]) =>
  ["generate", "stream"].map((method) => ({
    name: `Mastra with ${kind}, ${method}`,
    isStreaming: method === "stream",
    needsFinishReason: true,
    // Mastra wraps a JSON Schema in a validator of its own, whose messages the gate passes on.
    schemaWords: { tooSmall: '"limit": must be >= 1', missing: "required property 'query'" },
    endings: ["approval", "structured output"],
    create({ url, options, ran, asksFor = [], isBare, reminder, ending }) {
      const tools = Object.fromEntries(
        Object.entries({ ...zodTools, ...jsonTools }).map(([id, inputSchema]) => [
          id,
          createTool({
            id,
            description: id,
            inputSchema,
            execute: recording(ran, id),
            requireApproval: asksFor.includes(id),
          }),
        ]),
      );
      const model = isBare ? modelAt(url) : gateAiSdk({ model: modelAt(url), tools }, options).model;
      const reminding = {
        id: "reminder",
        processLLMRequest: ({ prompt }) => ({
          prompt: [...prompt, { role: "user", content: [{ type: "text", text: reminder }] }],
        }),
      };
      const agent = new Agent({
        id: "agent",
        name: "agent",
        instructions: "Help.",
        model,
        tools,
        inputProcessors: reminder ? [reminding] : [],
      });
      return {
        endingTurn: ending === "structured output" ? { text: ANSWER } : undefined,
        async start(prompt) {
          const result = await agent[method](prompt, {
            maxSteps: 20,
            modelSettings: { maxOutputTokens: 100, maxRetries: 0 },
            ...(ending === "structured output" && { structuredOutput: { schema: answerSchema } }),
          });
          const events = [];
          for await (const { type } of result.fullStream ?? []) events.push(type);
          const [steps, finishReason] = [await result.steps, await result.finishReason];
          return {
            text: steps.at(-1)?.text,
            asked: finishReason === "suspended" ? ["a call"] : [],
            record: [events, finishReason, steps.length],
          };
        },
      };
    },
  })),
);

describe.each(drivers)("$name", (driver) => {
  sharedScenarios(driver);
  differentialScenarios(driver);
});

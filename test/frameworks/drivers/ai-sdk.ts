import { createOpenAICompatible as provider7 } from "@ai-sdk/openai-compatible";
import * as ai7 from "ai";
import * as ai6 from "ai6";
import { createOpenAICompatible as provider6 } from "openai-compatible6";
import { gateAiSdk } from "toolgate/ai-sdk";
import { ANSWER, answerSchema, jsonTools, recording, zodTools } from "./tools.js";

export const aiSdks = [
  { version: 6, ai: ai6, provider: provider6 },
  { version: 7, ai: ai7, provider: provider7 },
].map(({ version, ai, provider }) => ({
  version,
  ai,
  modelAt: (baseURL) =>
    provider({ name: "loopback", baseURL, apiKey: "dummy", includeUsage: true })("scripted"),
  toolsFor: (ran, asksFor = []) =>
    Object.fromEntries(
      Object.entries({ ...zodTools, search: ai.jsonSchema(jsonTools.search) }).map(([name, inputSchema]) => [
        name,
        ai.tool({ inputSchema, execute: recording(ran, name), needsApproval: asksFor.includes(name) }),
      ]),
    ),
}));

export const aiSdkDrivers = aiSdks.flatMap(({ version, ai, modelAt, toolsFor }) =>
  ["generateText", "streamText"].map((method) => ({
    name: `AI SDK ${version}, ${method}`,
    isStreaming: method === "streamText",
    // Its provider makes an error of a stream without one.
    needsFinishReason: true,
    endings: ["approval", "structured output", "a stop condition"],
    create({ url, options, ran, asksFor, isBare, reminder, ending, outputSchema = answerSchema }) {
      const stopWhen = [
        ai.stepCountIs(20),
        ...(ending === "a stop condition" ? [ai.hasToolCall("shout")] : []),
      ];
      const bare = { model: modelAt(url), tools: toolsFor(ran, asksFor), stopWhen };
      const settings = {
        ...(isBare ? bare : gateAiSdk(bare, options)),
        ...(ending === "structured output" && { output: ai.Output.object({ schema: outputSchema }) }),
        ...(reminder && {
          prepareStep: ({ messages }) => ({
            messages: [
              ...messages.filter(({ content }) => content !== reminder),
              { role: "user", content: reminder },
            ],
          }),
        }),
      };
      async function go(messages) {
        const result = await ai[method]({
          ...settings,
          messages,
          maxOutputTokens: 100,
          maxRetries: 0,
          onError() {},
        });
        const events = [];
        for await (const { type } of result.fullStream ?? []) events.push(type);
        const requests = (await result.content).filter(({ type }) => type === "tool-approval-request");
        const added = (await result.responseMessages) ?? (await result.response).messages;
        const approvals = requests.map(({ approvalId }) => ({
          type: "tool-approval-response",
          approvalId,
          approved: true,
        }));
        return {
          text: await result.text,
          record: [events, added, await result.finishReason, await result.totalUsage],
          asked: requests.map(({ toolCall }) => [toolCall.toolName, toolCall.input]),
          saved: JSON.stringify([...messages, ...added, { role: "tool", content: approvals }]),
        };
      }
      return {
        endingTurn: {
          "structured output": { text: ANSWER },
          "a stop condition": { calls: [{ name: "shout", text: '{"word":"a"}' }] },
        }[ending],
        start: (content) => go([{ role: "user", content }]),
        resume: (saved) => go(JSON.parse(saved)),
      };
    },
  })),
);

import * as kit from "../../kit.js";
import { takingTurns } from "../shared/taking-turns.js";

const NO_REPLY = { role: "assistant", content: [{ text: kit.NO_REPLY }] };

const NO_TOOL = {
  toolSpec: {
    name: "no_tool",
    description: "Never call this. No tools are available.",
    inputSchema: { json: { type: "object", properties: {} } },
  },
};

const isStoredPrompt = (modelId: unknown): boolean => `${modelId}`.includes(":prompt/");

export const REQUEST: kit.RequestForm = {
  history: "messages",
  factsOf: ({ modelId, inferenceConfig, toolConfig, outputConfig }) => ({
    model: modelId,
    maxOutputTokens: kit.fieldsOf(inferenceConfig).maxTokens,
    toolChoice: kit.fieldsOf(toolConfig).toolChoice,
    wantsJson: Boolean(kit.fieldsOf(outputConfig).textFormat),
  }),
  toolsIn: ({ modelId, toolConfig, additionalModelRequestFields }) =>
    isStoredPrompt(modelId) && !toolConfig
      ? undefined
      : [toolConfig, additionalModelRequestFields].flatMap((holder) =>
          kit.objectsIn(kit.fieldsOf(holder).tools),
        ),
  additions: (request) => ({
    ...(Array.isArray(request.messages) && { messages: takingTurns(request.messages, NO_REPLY) }),
    ...(!isStoredPrompt(request.modelId) && { toolConfig: toolConfigFor(request) }),
  }),
  eventsOf: ({ stream }) => stream,
};

/** Bedrock rejects an empty list of tools, and yet wants a list if the history holds a call. */
function toolConfigFor({ toolConfig, messages }: kit.Fields): unknown {
  if (kit.objectsIn(kit.fieldsOf(toolConfig).tools).some(({ cachePoint }) => !cachePoint)) return toolConfig;
  const hasCalls = kit
    .objectsIn(messages)
    .some(({ content }) => kit.objectsIn(content).some(({ toolUse }) => toolUse));
  return hasCalls ? { tools: [NO_TOOL] } : undefined;
}

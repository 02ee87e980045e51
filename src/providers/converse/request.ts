import * as kit from "../../kit.js";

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
    ...(Array.isArray(request.messages) && { messages: takingTurns(request.messages) }),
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

/** Roles must alternate, but after a cancel or a stop the person's next message follows the results. */
function takingTurns(messages: readonly unknown[]): unknown[] {
  const isUsers = (message: unknown): boolean => kit.fieldsOf(message).role === "user";
  return messages.flatMap((message, index) =>
    isUsers(message) && isUsers(messages[index - 1])
      ? [{ role: "assistant", content: [{ text: kit.NO_REPLY }] }, message]
      : [message],
  );
}

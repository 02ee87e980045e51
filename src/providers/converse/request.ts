import * as kit from "../../kit.js";

const isStoredPrompt = (modelId: unknown): boolean => `${modelId}`.includes(":prompt/");

export const REQUEST: kit.RequestForm = {
  history: "messages",
  factsOf: ({ modelId, inferenceConfig, toolConfig }) => ({
    model: modelId,
    maxOutputTokens: kit.fieldsOf(inferenceConfig).maxTokens,
    toolChoice: kit.fieldsOf(toolConfig).toolChoice,
  }),
  toolsIn: ({ modelId, toolConfig, additionalModelRequestFields }) =>
    isStoredPrompt(modelId) && !toolConfig
      ? undefined
      : [toolConfig, additionalModelRequestFields].flatMap((holder) =>
          kit.objectsIn(kit.fieldsOf(holder).tools),
        ),
  eventsOf: ({ stream }) => stream,
};

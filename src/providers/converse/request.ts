import * as kit from "../../kit.js";

export const REQUEST: kit.RequestForm = {
  history: "messages",
  factsOf: ({ modelId, inferenceConfig, toolConfig }) => ({
    model: modelId,
    maxOutputTokens: kit.fieldsOf(inferenceConfig).maxTokens,
    toolChoice: kit.fieldsOf(toolConfig).toolChoice,
  }),
  eventsOf: ({ stream }) => stream,
};

import * as kit from "../../kit.js";
import { withoutEmptyTools } from "../shared/no-tools.js";

export const REQUEST: kit.RequestForm = {
  history: "contents",
  factsOf({ model, config }) {
    const { maxOutputTokens, toolConfig, responseMimeType, abortSignal } = kit.fieldsOf(config);
    return {
      model,
      maxOutputTokens,
      toolChoice: toolConfig,
      wantsJson: responseMimeType === "application/json",
      signal: abortSignal as AbortSignal | undefined,
    };
  },
  toolsIn({ config }) {
    const { tools, cachedContent } = kit.fieldsOf(config);
    return cachedContent && kit.objectsIn(tools).length === 0 ? undefined : kit.objectsIn(tools);
  },
  // This SDK takes its signal inside the request.
  additions: ({ config }, abortSignal) => ({
    config: { ...kit.fieldsOf(config), ...withoutEmptyTools(kit.fieldsOf(config)), abortSignal },
  }),
};

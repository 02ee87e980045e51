import * as kit from "../../kit.js";
import { withoutEmptyTools } from "../shared/no-tools.js";

export const REQUEST: kit.RequestForm = {
  history: "input",
  factsOf(request) {
    const { max_output_tokens, tool_choice } = kit.fieldsOf(request.generation_config);
    return {
      model: request.model,
      maxOutputTokens: max_output_tokens,
      toolChoice: tool_choice,
      wantsJson: Boolean(request.response_format),
      heldAs: request.previous_interaction_id,
      // The key is there before it has a value.
      keepsHistory: "previous_interaction_id" in request,
    };
  },
  toolsIn: ({ tools, agent, cached_content }) =>
    !tools && (agent ?? cached_content) ? undefined : kit.objectsIn(tools),
  additions: (request) => (request.agent ? {} : withoutEmptyTools(request)),
};

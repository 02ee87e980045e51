import type * as kit from "../../kit.js";

export const REQUEST: kit.RequestForm = {
  history: "input",
  factsOf: (request) => ({
    model: request.model,
    maxOutputTokens: request.max_output_tokens,
    toolChoice: request.tool_choice,
    heldAs: request.previous_response_id ?? request.conversation,
    // The server keeps no finished copy of a response that was stopped. The key is there before it has a value.
    needsWholeStream: "previous_response_id" in request || "conversation" in request,
  }),
};

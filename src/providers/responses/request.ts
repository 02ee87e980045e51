import * as kit from "../../kit.js";
import { withoutEmptyTools } from "../shared/no-tools.js";

/** The key is there before it has a value. */
const keepsHistory = (request: kit.Fields): boolean =>
  "previous_response_id" in request || "conversation" in request;

/** The form of one run's requests. It remembers the tools that were loaded into a history that the server holds. */
export function requestForm(): kit.RequestForm {
  const loaded = new Map<string, kit.Fields>();
  return {
    history: "input",
    factsOf: (request) => ({
      model: request.model,
      maxOutputTokens: request.max_output_tokens,
      toolChoice: request.tool_choice,
      heldAs: request.previous_response_id ?? request.conversation,
      // The server keeps no finished copy of a response that was stopped.
      needsWholeStream: keepsHistory(request),
    }),
    toolsIn(request) {
      if (!request.previous_response_id && !request.conversation) loaded.clear();
      for (const item of kit.objectsIn(request.input).filter(loadsTools))
        for (const tool of kit.objectsIn(item.tools)) loaded.set(JSON.stringify(tool), tool);
      return request.prompt && !request.tools
        ? undefined
        : [...kit.objectsIn(request.tools), ...loaded.values()];
    },
    // Without the empty list, a stored prompt's tools would be offered.
    additions: (request) => (request.prompt || loaded.size > 0 ? {} : withoutEmptyTools(request)),
  };
}

/** A hosted search finds only tools that the request lists. */
function loadsTools({ type, execution }: kit.Fields): boolean {
  return type === "additional_tools" || (type === "tool_search_output" && execution !== "server");
}

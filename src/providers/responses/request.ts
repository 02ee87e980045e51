import * as kit from "../../kit.js";
import { withoutEmptyTools } from "../shared/no-tools.js";
import { takingTurnsIfAsked } from "../shared/taking-turns.js";

/** The form of one run's requests. It remembers the tools that were loaded into a history that the server holds. */
export function requestForm(): kit.RequestForm {
  const loaded = new Map<string, kit.Fields>();
  return {
    history: "input",
    factsOf: (request) => ({
      model: request.model,
      maxOutputTokens: request.max_output_tokens,
      toolChoice: request.tool_choice,
      wantsJson: `${kit.fieldsOf(kit.fieldsOf(request.text).format).type}`.startsWith("json"),
      heldAs: request.previous_response_id ?? request.conversation,
      // The key is there before it has a value.
      keepsHistory: "previous_response_id" in request || "conversation" in request,
    }),
    toolsIn(request) {
      if (!request.previous_response_id && !request.conversation) loaded.clear();
      for (const item of kit.objectsIn(request.input).filter(loadsTools))
        for (const tool of kit.objectsIn(item.tools)) loaded.set(JSON.stringify(tool), tool);
      return request.prompt && !request.tools
        ? undefined
        : [...kit.objectsIn(request.tools), ...loaded.values()];
    },
    leavesOpen,
    send: takingTurnsIfAsked(
      "input",
      { type: "message", role: "assistant", content: kit.NO_REPLY },
      ({ role, type }) => role === "user" || type === "function_call_output",
    ),
    // Without the empty list, a stored prompt's tools would be offered.
    additions: (request) => (request.prompt || loaded.size > 0 ? {} : withoutEmptyTools(request)),
  };
}

/** A hosted search finds only tools that the request lists. */
function loadsTools({ type, execution }: kit.Fields): boolean {
  return type === "additional_tools" || (type === "tool_search_output" && execution !== "server");
}

function leavesOpen({ input, previous_response_id, conversation }: kit.Fields, call: kit.Fields): boolean {
  const id = call.call_id ?? call.id;
  const own = kit
    .objectsIn(input)
    .filter((item) => (item.approval_request_id ?? item.call_id ?? item.id) === id);
  // Ids can come again, so only what follows the last such call counts.
  if (call.async || (own.length > 0 && own.at(-1)?.type !== call.type)) return false;
  // Where the history has a request for approval that was left open, `mend` denies it.
  return own.length > 0
    ? call.type !== "mcp_approval_request"
    : Boolean(previous_response_id ?? conversation);
}

import * as kit from "../../kit.js";
import { withoutEmptyTools } from "../shared/no-tools.js";
import type { MessagesTurn } from "./turn.js";

const heldAs = ({ thread }: kit.Fields): unknown => kit.fieldsOf(thread).previous_message_id;

/** The form of one run's requests. It remembers the tools of a thread, which only the thread's first request lists. */
export function requestForm(): kit.RequestForm<MessagesTurn<unknown>> {
  let offered: kit.Fields[] | undefined;
  return {
    history: "messages",
    factsOf: (request) => ({
      model: request.model,
      maxOutputTokens: request.max_tokens,
      toolChoice: request.tool_choice,
      needsWholeStream: Boolean(request.fallbacks),
    }),
    toolsIn(request) {
      const listed = heldAs(request) && !request.tools ? offered : kit.objectsIn(request.tools);
      offered = listed && afterChanges(listed, request.messages);
      return offered;
    },
    additions: (request, _, last) => ({
      ...withoutEmptyTools(request),
      ...(last?.container && !request.container && { container: last.container }),
    }),
    isPaused: (turn) => turn.finishReason === "pause_turn",
  };
}

/** A message may add a tool or remove one, so that the request's list, and the cache, stay as they are. */
function afterChanges(listed: kit.Fields[], messages: unknown): kit.Fields[] {
  let tools = listed;
  for (const { content } of kit.objectsIn(messages))
    for (const { type, tool } of kit.objectsIn(content)) {
      if (type !== "tool_addition" && type !== "tool_removal") continue;
      const changed = kit.fieldsOf(kit.fieldsOf(tool).definition ?? tool);
      tools = tools.filter(({ name }) => !name || name !== changed.name);
      if (type === "tool_addition") tools.push(changed);
    }
  return tools;
}

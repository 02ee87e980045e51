import * as kit from "../../kit.js";
import { withoutEmptyTools } from "../shared/no-tools.js";
import { takingTurnsIfAsked } from "../shared/taking-turns.js";
import { isPaused, type MessagesTurn } from "./turn.js";

const heldAs = ({ thread }: kit.Fields): unknown => kit.fieldsOf(thread).previous_message_id;

/** The form of one run's requests. It remembers the container, and the tools that only a thread's first request lists. */
export function requestForm(): kit.RequestForm<MessagesTurn<unknown>> {
  let container: string | undefined;
  let offered: kit.Fields[] | undefined;
  return {
    history: "messages",
    factsOf: (request) => ({
      model: request.model,
      maxOutputTokens: request.max_tokens,
      toolChoice: request.tool_choice,
      wantsJson: Boolean(kit.fieldsOf(request.output_config).format ?? request.output_format),
      heldAs: heldAs(request),
      keepsHistory: Boolean(request.thread),
      needsWholeStream: Boolean(request.fallbacks),
    }),
    toolsIn(request) {
      const listed = heldAs(request) && !request.tools ? offered : kit.objectsIn(request.tools);
      offered = listed && afterChanges(listed, request.messages);
      return offered;
    },
    additions(request, _, last) {
      container = last?.container ?? container;
      return {
        ...withoutEmptyTools(request),
        ...inContainer(request, container),
        ...resuming(request, last),
      };
    },
    send: takingTurnsIfAsked("messages", { role: "assistant", content: kit.NO_REPLY }),
    // A request for a summary ends with it, and the application puts that in place of its history.
    isPaused: (turn, request) => isPaused(turn) && !request.compaction,
  };
}

/** An id of the application's own stands, and its skills are kept. */
function inContainer({ container }: kit.Fields, id: string | undefined): kit.Fields {
  if (!id || kit.nonEmpty(container) || kit.fieldsOf(container).id) return {};
  return { container: kit.isFields(container) ? { ...container, id } : id };
}

/** With resumption enabled, the API goes on with a paused turn only from its token, or once it is disabled. */
function resuming({ resumption, messages }: kit.Fields, last: MessagesTurn<unknown> | undefined): kit.Fields {
  const { type, token: own } = kit.fieldsOf(resumption);
  if (!last || type === "disabled") return {};
  const all = kit.objectsIn(messages);
  const start = all.findLastIndex(({ role }) => role !== "assistant") + 1;
  const goesOn = isPaused(last) && (start < all.length || all.length === 0);
  const token = goesOn && last.resumptionToken;
  if (goesOn && !token && type && last.finishReason === "pause_turn")
    return { resumption: { type: "disabled" } };
  // A token of the application's was for its first request.
  if (!token) return own ? { resumption: { type } } : {};
  // The whole turn so far must be one message.
  const content = all
    .slice(start)
    .flatMap(({ content }) => (typeof content === "string" ? { type: "text", text: content } : content));
  return {
    resumption: { type: "enabled", token },
    messages: [...all.slice(0, start), ...(content.length > 0 ? [{ role: "assistant", content }] : [])],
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

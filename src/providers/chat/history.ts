import * as kit from "../../kit.js";
import { quoted } from "../shared/history.js";
import { resultOf } from "./results.js";
import { legacyCall } from "./turn.js";

/** An entry of `tool_calls` with this id, name and arguments. */
export function patch(
  call: kit.Fields,
  { id, name, arguments: text }: Pick<kit.Answer, "id" | "name" | "arguments">,
): kit.Fields {
  if (!kit.isCustomCall(call)) {
    return kit.patched(call, {
      id,
      // A server may have a type of its own, such as Moonshot's `builtin_function`.
      type: kit.nonEmpty(call.type) && call.type !== "custom" ? call.type : "function",
      function: kit.patched(kit.fieldsOf(call.function), { name, arguments: text }),
    });
  }
  const custom = kit.fieldsOf(call.custom);
  return kit.patched(call, {
    id,
    type: "custom",
    custom: kit.patched(custom, { name, input: kit.nonEmpty(custom.input) ?? "" }),
  });
}

const hasItems = (list: unknown): boolean => Array.isArray(list) && list.length > 0;

/** Whether an assistant's message says nothing, leaving its calls aside. */
export function isSilent({ content, refusal, audio }: kit.Fields): boolean {
  return !(Array.isArray(content) ? hasItems(content) : content) && !refusal && !audio;
}

/** An empty message goes, and so does an empty list of calls. Empty text is accepted before another of the model's. */
function withoutEmpty(messages: readonly kit.Fields[]): Map<number, kit.Fields[]> {
  const edits = new Map<number, kit.Fields[]>();
  let isFollowed = false;
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index] as kit.Fields;
    const isEmpty =
      message.role === "assistant" &&
      isSilent(message) &&
      !hasItems(message.tool_calls) &&
      !legacyCall(message);
    if (isEmpty && !(message.content === "" && isFollowed)) {
      edits.set(index, []);
      continue;
    }
    isFollowed = message.role === "assistant";
    if (isFollowed && Array.isArray(message.tool_calls) && message.tool_calls.length === 0) {
      const { tool_calls: _, ...rest } = message;
      edits.set(index, [rest]);
    }
  }
  return edits;
}

export const HISTORY: kit.HistoryForm = {
  isModel: ({ role }) => role === "assistant",
  results: { comeFirst: true },

  partsOf(message) {
    // The call of the older `functions` API is a field of its message, so there the message is the part.
    if (message.role !== "assistant" || legacyCall(message)) return [message];
    return Array.isArray(message.tool_calls) ? message.tool_calls : [];
  },
  withParts: (parts, message) =>
    message?.role === "assistant" && !legacyCall(message) ? [{ ...message, tool_calls: parts }] : parts,

  callIn(part, message) {
    const legacy = part === message && legacyCall(part);
    if (legacy)
      return {
        id: undefined,
        name: legacy.name,
        kind: "legacy",
        body: { arguments: legacy.arguments },
        needsNoId: true,
      };
    if (kit.isCustomCall(part)) return { id: part.id, name: kit.fieldsOf(part.custom).name, body: {} };
    const { name, arguments: text } = kit.fieldsOf(part.function);
    // A call of a type that is not known is answered, but not rewritten.
    const isFunction = part.function !== undefined || (part.type ?? "function") === "function";
    return { id: part.id, name, body: isFunction ? { arguments: text } : undefined };
  },
  resultIn({ role, tool_call_id: id, name }) {
    if (role === "tool") return { id, name };
    return role === "function" ? { id: undefined, name, kind: "legacy" } : undefined;
  },

  writeCall(part, call) {
    const legacy = legacyCall(part);
    if (legacy) return { ...part, function_call: { ...legacy, name: call.name, arguments: call.arguments } };
    return call.arguments === undefined && !kit.isCustomCall(part)
      ? { ...part, id: call.id }
      : patch(part, call);
  },
  writeResult: (part, { id, name }) => ({
    ...part,
    ...(id && { tool_call_id: id }),
    ...("name" in part && { name }),
  }),
  answer: (call, answer) => resultOf(answer, legacyCall(call) !== undefined),
  quote({ content }, ...labels) {
    const blocks = quoted(
      labels,
      content,
      (text) => ({ type: "text", text }),
      ({ type }) => type === "image_url",
    );
    return [{ role: "user", content: blocks.length === 1 ? blocks[0]?.text : blocks }];
  },

  rules: { "empty-content": withoutEmpty },
};

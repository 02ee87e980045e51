// Lists of Responses items and of Interactions steps, in which a turn is a run of the model's.
import { interactions } from "../../../gemini.js";
import * as kit from "../../../kit.js";
import { responses } from "../../../openai.js";
import type { LoggedTurn } from "../log.js";

/** Besides outputs, these are the types of what a client sends. */
const CLIENT_TYPES = new Set([
  ...["function_result", "user_input", "mcp_approval_response", "item_reference"],
  ...["text", "image", "audio", "video", "document"],
]);

export function isModelItem({ role, type }: kit.Fields): boolean {
  if (role !== undefined) return role === "assistant";
  return (
    type === "model_output" ||
    (typeof type === "string" && !type.endsWith("_output") && !CLIENT_TYPES.has(type))
  );
}

export function itemsTurn(items: readonly kit.Fields[]): Pick<LoggedTurn, "turn" | "ownTools"> {
  const isStep = ({ type, call_id }: kit.Fields): boolean =>
    type === "thought" || type === "model_output" || (type === "function_call" && call_id === undefined);
  if (items.some(isStep)) return { turn: interactions.read({ steps: items }) };
  // A request may write a message in short.
  const output = items.map((item) =>
    item.role
      ? {
          ...item,
          type: "message",
          content: typeof item.content === "string" ? [{ text: item.content }] : item.content,
        }
      : item,
  );
  return { turn: responses.read({ output }), ownTools: freeTextTools(items) };
}

/** The tools of the custom calls among some Responses items or Chat calls. */
export function freeTextTools(items: unknown): Map<string, "text"> {
  return new Map(
    kit.objectsIn(items).flatMap((item) => {
      const name = kit.nonEmpty(
        item.type === "custom_tool_call" ? item.name : kit.fieldsOf(item.custom).name,
      );
      return name ? [[item.namespace ? `${item.namespace}.${name}` : name, "text"] as const] : [];
    }),
  );
}

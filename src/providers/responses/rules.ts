// What the Responses API asks of a history besides an output for each call.
import * as kit from "../../kit.js";
import { isCall } from "./turn.js";

const LONGEST_ID = 64;

function withoutId({ id: _, ...item }: kit.Fields): kit.Fields {
  return item;
}

/** A call without an item id that OpenAI would reject. Bridges fill it with the `call_id`, which is all that pairs. */
export function withoutForeignId(item: kit.Fields): kit.Fields {
  const id = isCall(item) ? kit.nonEmpty(item.id) : undefined;
  const prefix = item.type === "function_call" ? "fc" : "ctc";
  const isForeign = id && (id.length > LONGEST_ID || (id === item.call_id && !id.startsWith(prefix)));
  return isForeign ? withoutId(item) : item;
}

/** An item with an id needs the reasoning that came before it. Where trimming has cut between them, the id goes. */
export const withoutOrphanedIds: kit.HistoryRule = (items, { serverHeld }) => {
  const edits = new Map<number, kit.Fields[]>();
  if (serverHeld || !items.some(({ type, id }) => type === "reasoning" && id)) return edits;
  for (const [index, item] of items.entries()) {
    if (item.role === "system" || item.role === "developer") continue;
    if (!isCall(item) && item.role !== "assistant") break;
    if (item.id) edits.set(index, [withoutId(item)]);
  }
  return edits;
};

/** Denies each request for approval that was left open. Nothing has run, so a denial is the truth. */
export function denialRule(isModel: (item: kit.Fields) => boolean): kit.HistoryRule {
  return (items, { pending }) => {
    const edits = new Map<number, kit.Fields[]>();
    const settled = new Set(items.map((item) => item.approval_request_id));
    const lastSaid = pending ? items.findLastIndex(({ role }) => role === "user") : items.length;
    let denials: kit.Fields[] = [];
    for (const [index, item] of items.entries()) {
      if (item.type === "mcp_approval_request" && !settled.has(item.id) && index < lastSaid)
        denials.push({ type: "mcp_approval_response", approval_request_id: item.id, approve: false });
      if (denials.length === 0 || isModel(items[index + 1] ?? {})) continue;
      edits.set(index, [item, ...denials]);
      denials = [];
    }
    return edits;
  };
}

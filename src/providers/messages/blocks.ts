// Which of a model's blocks the API takes back. It rejects some that it sends itself.
import * as kit from "../../kit.js";
import { isBlank } from "../shared/history.js";
import { withoutTrailing } from "../shared/replies.js";
import { firstCounted, isCall, isServerCall, isThought } from "./turn.js";

/** The blocks without those of a model that then declined, and handed over at a `fallback`. */
export function withoutDeclined(blocks: readonly kit.Fields[]): kit.Fields[] {
  const start = firstCounted(blocks);
  const answered = serverResultIds(blocks);
  const mustGo = (block: kit.Fields): boolean =>
    isCall(block) ||
    isThought(block) ||
    block.type === "connector_text" ||
    (isServerCall(block) && !answered.has(block.id));
  return blocks.filter((block, index) => index >= start || !mustGo(block));
}

export function serverResultIds(blocks: readonly kit.Fields[]): Set<unknown> {
  return new Set(blocks.filter(isServerResult).map((block) => block.tool_use_id));
}

export function isServerResult({ type }: kit.Fields): boolean {
  return typeof type === "string" && type.endsWith("_tool_result");
}

/** The blocks without each server call whose id is not in `answered`. A call that its program made stands alone. */
export function withoutPending(blocks: readonly kit.Fields[], answered: ReadonlySet<unknown>): kit.Fields[] {
  const pending = new Set(
    blocks.filter((block) => isServerCall(block) && !answered.has(block.id)).map(({ id }) => id),
  );
  return blocks.flatMap((block) => {
    if (isServerCall(block) && pending.has(block.id)) return [];
    const { caller, ...direct } = block;
    return [caller && pending.has(kit.fieldsOf(caller).tool_id) ? direct : block];
  });
}

/** Empty text is rejected, as is a message of nothing but white space, and thinking that nothing follows. */
export function withoutEmpty(blocks: readonly kit.Fields[]): kit.Fields[] {
  const filled = blocks.filter(({ type, text }) => type !== "text" || text);
  return filled.every((block) => isBlank(block) || isThought(block))
    ? []
    : withoutTrailing(filled, isThought);
}

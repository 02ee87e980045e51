// pi's session files, and its `--mode json` output.
import * as kit from "../../kit.js";
import { type Log, outcomeOf, type Reader } from "../log.js";

export function pi(log: Log): Reader {
  let definitions: unknown[] = [];

  function addTurn({ content, stopReason, model }: kit.Fields, line: number): void {
    if (!Array.isArray(content)) throw new TypeError("It has no content.");
    const blocks = kit.objectsIn(content);
    const turn = {
      calls: blocks
        .filter(({ type }) => type === "toolCall")
        .map(({ id, name, arguments: input }) => kit.toCall(id, name, input)),
      text: kit.joinedText(blocks.map(({ text }) => text)),
      reasoning: kit.joinedText(blocks.map(({ thinking }) => thinking)),
      finishReason: kit.nonEmpty(stopReason),
      // Neither is a failure of the model's, and pi runs nothing of such a turn.
      cancelled: stopReason === "error" || stopReason === "aborted",
    };
    log.addWhole({ turn, line, model, definitions });
  }

  return {
    hasTypes: true,
    take({ type, message }, line) {
      if ((type !== "message" && type !== "message_end") || !kit.isFields(message)) return false;
      if (message.role === "assistant") addTurn(message, line);
      else if (message.role === "toolResult")
        log.answer({ id: message.toolCallId }, outcomeOf(message.isError));
      else if (message.toolsAdded) definitions = [...definitions, ...kit.objectsIn(message.toolsAdded)];
      return true;
    },
  };
}

// pi's session files, and its `--mode json` output.
import * as kit from "../../kit.js";
import { type Log, outcomeOf, type Reader } from "../log.js";

/** The events of `--mode json` that repeat what a `message_end` has. */
const REPEATS = /^(?:message_(?:start|update)|turn_end|agent_end|tool_execution_\w+)$/;

export function pi(log: Log): Reader {
  let definitions: unknown[] = [];

  function addTurn(message: kit.Fields, line: number): void {
    const { content, stopReason, model } = message;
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
    log.addWhole(message, { turn, line, model, definitions });
  }

  return {
    hasTypes: true,
    take(record, line) {
      const { type, message } = record;
      if (REPEATS.test(kit.nonEmpty(type) ?? "")) {
        log.passOver(record);
        return true;
      }
      if ((type !== "message" && type !== "message_end") || !kit.isFields(message)) return false;
      if (message.role === "assistant") addTurn(message, line);
      else if (message.role === "toolResult")
        log.answer({ id: message.toolCallId }, outcomeOf(message.isError));
      else if (message.toolsAdded) definitions = [...definitions, ...kit.objectsIn(message.toolsAdded)];
      return true;
    },
  };
}

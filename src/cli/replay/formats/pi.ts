// pi's session files, and its `--mode json` output.
import type { ToolCall } from "../../../index.js";
import * as kit from "../../../kit.js";
import { type FormatReader, type Log, outcomeOf, parsedBy } from "../log.js";

/** The events of `--mode json` that repeat what a `message_end` has. */
const REPEATS = /^(?:message_(?:start|update)|turn_end|agent_end|tool_execution_\w+)$/;
const BEFORE_ARGUMENTS = "Received arguments:\n";

/** Arguments that pi could not parse are `{}`, and its error ends with their text. */
function callIn({ id, name, namespace, arguments: input, argumentsError }: kit.Fields): ToolCall {
  if (typeof argumentsError !== "string") return kit.toCall(id, name, input, namespace);
  const start = argumentsError.indexOf(BEFORE_ARGUMENTS);
  if (start === -1) throw new TypeError("The text of its arguments is lost.");
  return kit.toCall(id, name, argumentsError.slice(start + BEFORE_ARGUMENTS.length), namespace);
}

export function pi(log: Log): FormatReader {
  let definitions: kit.Fields[] = [];
  let isShared = false;

  function addTurn(message: kit.Fields, entryId: unknown, line: number): void {
    const { content, stopReason, model, timestamp } = message;
    if (!Array.isArray(content)) throw new TypeError("It has no content.");
    const blocks = kit.objectsIn(content);
    const turn = {
      calls: blocks.filter(({ type }) => type === "toolCall").map(callIn),
      text: kit.joinedText(blocks.map(({ text }) => text)),
      reasoning: kit.joinedText(blocks.map(({ thinking }) => thinking)),
      finishReason: kit.nonEmpty(stopReason),
      // Neither is a failure of the model's, and pi runs nothing of such a turn.
      cancelled: stopReason === "error" || stopReason === "aborted",
    };
    if (turn.calls.length > 0) log.note(parsedBy("pi"));
    log.addWhole(message, { turn, line, model, definitions, origin: { id: [entryId, timestamp], isShared } });
  }

  function changeTools({ toolsAdded, toolsRemoved }: kit.Fields): void {
    const removed = new Set(kit.objectsIn(toolsRemoved).map(({ name }) => name));
    definitions = [...definitions.filter(({ name }) => !removed.has(name)), ...kit.objectsIn(toolsAdded)];
  }

  return {
    hasTypes: true,
    take(record, line) {
      const { type, message } = record;
      if (type === "session") isShared = Boolean(record.parentSession ?? record.branchedFrom);
      if (REPEATS.test(kit.nonEmpty(type) ?? "")) {
        log.passOver(record);
        return true;
      }
      if ((type !== "message" && type !== "message_end") || !kit.isFields(message)) return false;
      if (message.role === "assistant") addTurn(message, record.id, line);
      else if (message.role === "toolResult")
        log.answer({ id: message.toolCallId }, outcomeOf(message.isError));
      else if (message.toolsAdded ?? message.toolsRemoved) changeTools(message);
      return true;
    },
  };
}

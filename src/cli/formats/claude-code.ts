// Claude Code's transcripts and its `stream-json` output: a Messages response, with one block on each line.
import { messages } from "../../anthropic.js";
import * as kit from "../../kit.js";
import type { Log, Place, Reader } from "../log.js";
import { answerFrom } from "./results.js";

interface OpenTurn {
  line: number;
  message: kit.Fields;
  content: kit.Fields[];
  places: Place[];
}

/** Results and other agents' lines come between the lines of one turn, so this many turns stay open. */
const MOST_OPEN = 32;

export function claudeCode(log: Log): Reader {
  const open = new Map<unknown, OpenTurn>();

  function close(id: unknown): void {
    const { line, message, content, places } = open.get(id) as OpenTurn;
    open.delete(id);
    const turn = messages.read({ ...message, content });
    log.add({ turn, line, places: places.slice(places.length - turn.calls.length), model: message.model });
  }

  function addBlocks(message: kit.Fields, line: number): void {
    if (!log.claim(message, messages.read({ content: kit.objectsIn(message.content) }).calls)) return;
    const id = message.id ?? line;
    const turn = open.get(id) ?? { line, message, content: [], places: [] };
    open.set(id, turn);
    turn.message = { ...message, stop_reason: message.stop_reason ?? turn.message.stop_reason };
    const { content } = message;
    for (const block of typeof content === "string"
      ? [{ type: "text", text: content }]
      : kit.objectsIn(content)) {
      const { type, id: callId, name } = block as kit.Fields;
      if (type === "tool_use") {
        if (callId && turn.content.some((earlier) => earlier.id === callId)) continue;
        turn.places.push(...log.expect([kit.toCall(callId, name, undefined)], line));
      }
      turn.content.push(block);
    }
    if (open.size > MOST_OPEN) close(open.keys().next().value);
  }

  return {
    hasTypes: true,
    take(record, line) {
      const { type, message } = record;
      // These repeat calls that have lines of their own, or hold what a tool gave.
      log.passOver(
        type === "stream_event" && record,
        record.permission_denials,
        record.toolUseResult,
        record.tool_use_result,
      );
      if (type !== "assistant" && type !== "user") return false;
      const { content, model } = kit.fieldsOf(message);
      if (!Array.isArray(content) && typeof content !== "string") throw new TypeError("It has no content.");
      if (type === "user") answerFrom(log, [kit.fieldsOf(message)]);
      else if (model !== "<synthetic>") addBlocks(kit.fieldsOf(message), line);
      return true;
    },
    end() {
      for (const id of open.keys()) close(id);
    },
  };
}

// Claude Code's transcripts and its `stream-json` output: a Messages response, with one block on each line.
import { messages } from "../../../anthropic.js";
import * as kit from "../../../kit.js";
import { type CallSite, type FormatReader, type Log, MOST_HELD, parsedBy } from "../log.js";
import { answerFrom } from "./results.js";

interface OpenTurn {
  line: number;
  size: number;
  message: kit.Fields;
  content: kit.Fields[];
  places: CallSite[];
}

/** Results and other agents' lines come between the lines of one turn, so this many turns stay open. */
const MOST_OPEN = 32;
const INTERRUPTION = "[Request interrupted by user";
/** Of unparsable arguments that are longer than about this, Claude Code may keep only the start. */
const SURELY_KEPT = 1000;

export function claudeCode(log: Log): FormatReader {
  const open = new Map<unknown, OpenTurn>();
  let held = 0;
  /** The turn of the line before this one. */
  let latest: OpenTurn | undefined;
  /** A resumed session copies lines with their `uuid`, and a sub-agent's lines may be in two files. */
  let isShared = false;

  function close(id: unknown): void {
    const { line, size, message, content, places } = open.get(id) as OpenTurn;
    open.delete(id);
    held -= size;
    const turn = messages.read({ ...message, content });
    log.add({
      // Without a stop reason, the log may lack the rest of a turn that shows no reply.
      turn: message.stop_reason ? turn : { ...turn, hasOtherOutput: true },
      line,
      places: places.slice(places.length - turn.calls.length),
      model: message.model,
      ...(message.id !== undefined && { origin: { id, isShared } }),
    });
  }

  function addBlocks(message: kit.Fields, line: number, size: number): void {
    const { content } = message;
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : kit.objectsIn(content);
    if (!log.claim(message, messages.read({ content: blocks }).calls)) return;
    const id = message.id ?? line;
    latest = open.get(id) ?? { line, size: 0, message, content: [], places: [] };
    open.set(id, latest);
    latest.size += size;
    held += size;
    latest.message = { ...message, stop_reason: message.stop_reason ?? latest.message.stop_reason };
    for (const block of blocks as kit.Fields[]) {
      if (block.type === "tool_use") addCall(latest, block, line);
      else latest.content.push(block);
    }
    while (open.size > MOST_OPEN || held > MOST_HELD) close(open.keys().next().value);
  }

  function addCall(turn: OpenTurn, block: kit.Fields, line: number): void {
    if (block.id && turn.content.some((earlier) => earlier.id === block.id)) return;
    const { raw, len } = kit.fieldsOf(kit.fieldsOf(block.input).__unparsedToolInput);
    const isUnparsed = typeof raw === "string";
    // Judged as it stands, the start of a call would look like a cut.
    if (isUnparsed && raw.length > SURELY_KEPT && Number(len) > Buffer.byteLength(raw)) {
      log.markUnread();
      turn.message.stop_reason = undefined;
      return;
    }
    log.note(parsedBy("Claude Code"));
    turn.places.push(...log.expect([kit.toCall(block.id, block.name, undefined)], line));
    turn.content.push(isUnparsed ? { ...block, input: raw } : block);
  }

  function takeReply(message: kit.Fields): void {
    const text = kit.joinedText([
      message.content,
      ...kit.objectsIn(message.content).map((block) => block.text),
    ]);
    // The turn was not the model's to end.
    if (latest && text.startsWith(INTERRUPTION) && latest.places.length === 0)
      latest.message.stop_reason = undefined;
    latest = undefined;
    answerFrom(log, [message]);
  }

  function take(record: kit.Fields, line: number, size: number): boolean {
    const { type, permission_denials, toolUseResult, tool_use_result } = record;
    const { type: progress, message: inner, normalizedMessages } = kit.fieldsOf(record.data);
    // These repeat calls that have lines of their own, or hold what a tool gave.
    log.passOver(
      type === "stream_event" && record,
      permission_denials,
      toolUseResult,
      tool_use_result,
      normalizedMessages,
    );
    if (type === "progress" && /^(?:agent|skill)_progress$/.test(`${progress}`)) {
      isShared = true;
      return take(kit.fieldsOf(inner), line, size);
    }
    // A sub-agent's file has a small one beside it, which names its kind.
    if (type !== "assistant" && type !== "user") return type === undefined && "agentType" in record;
    isShared ||= Boolean(record.uuid ?? record.isSidechain);
    const message = kit.fieldsOf(record.message);
    if (!Array.isArray(message.content) && typeof message.content !== "string")
      throw new TypeError("It has no content.");
    if (type === "user") takeReply(message);
    else if (message.model !== "<synthetic>") addBlocks(message, line, size);
    return true;
  }

  return {
    hasTypes: true,
    take,
    end() {
      for (const id of open.keys()) close(id);
    },
  };
}

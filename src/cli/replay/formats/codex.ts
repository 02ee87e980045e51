// Codex's rollout files, whose lines hold Responses items, and the output of `codex exec --json`.
import * as kit from "../../../kit.js";
import {
  type CallSite,
  type FormatReader,
  type Log,
  type LoggedOutcome,
  MOST_HELD,
  outcomeOf,
} from "../log.js";
import { isModelItem, itemsTurn } from "./items.js";

/** A line of a result's header, such as `Wall time: 2 seconds`. What the command printed comes after `Output:`. */
const HEADER_LINE = String.raw`(?!Output:)[A-Z][\w ]{0,30}: .*\r?\n`;
const EXIT_CODE = new RegExp(
  String.raw`^(?:${HEADER_LINE}){0,6}?(?:Exit code:|Process exited with code) (-?\d+)`,
);

const REPEATS = new Set<unknown>(["event_msg", "compacted", "item.started", "item.updated"]);

function outcomeIn(output: unknown): LoggedOutcome {
  const text = kit.nonEmpty(output) ?? kit.joinedText(kit.objectsIn(output).map((part) => part.text));
  const script = /^Script (completed|failed)\b/.exec(text);
  if (script) return outcomeOf(script[1] === "failed");
  // Older versions wrote JSON.
  const code =
    EXIT_CODE.exec(text)?.[1] ??
    (text.startsWith('{"') ? kit.fieldsOf(kit.strictObject(text)?.metadata).exit_code : undefined);
  return code === undefined ? "unknown" : outcomeOf(Number(code) !== 0);
}

export function codex(log: Log): FormatReader {
  let model: unknown;
  let isShared = false;
  let open: { line: number; size: number; items: kit.Fields[]; places: CallSite[] } | undefined;

  function close(): void {
    if (open)
      log.add({
        ...itemsTurn(open.items),
        line: open.line,
        places: open.places,
        model,
        origin: { id: "codex", isShared },
      });
    open = undefined;
  }

  function takeItem(item: kit.Fields, line: number, size: number): void {
    if (isModelItem(item)) {
      const { calls } = itemsTurn([item]).turn;
      if (!log.claim(item, calls)) return;
      open ??= { line, size: 0, items: [], places: [] };
      open.items.push(item);
      open.places.push(...log.expect(calls, line));
      open.size += size;
      if (open.size > MOST_HELD) close();
      return;
    }
    close();
    if (item.call_id) log.answer({ id: item.call_id }, outcomeIn(item.output));
  }

  function takeEvent(
    { type, tool, arguments: input, command, text, status, exit_code }: kit.Fields,
    line: number,
  ): void {
    log.note("codex exec --json leaves out most arguments. Codex's rollout files show more.");
    const outcome: LoggedOutcome =
      status === "completed" || status === "failed" ? outcomeOf(status === "failed" || exit_code) : "unknown";
    const logged = { line, model, places: [{ line, outcome }] };
    if (type === "agent_message") log.add({ ...logged, turn: { calls: [], text: kit.nonEmpty(text) } });
    else if (type === "mcp_tool_call")
      log.add({ ...logged, turn: { calls: [kit.toCall(undefined, tool, input)] } });
    else if (type === "command_execution")
      log.add({
        ...logged,
        turn: { calls: [{ name: type, arguments: { command } }] },
        ownTools: new Map([[type, "object"]]),
      });
  }

  return {
    hasTypes: true,
    take({ type, payload, item }, line, size) {
      if (type === "turn_context") {
        close();
        model = kit.fieldsOf(payload).model;
      } else if (type === "response_item" || type === "item.completed") {
        const body = payload ?? item;
        if (!kit.isFields(body)) throw new TypeError("It has no item.");
        (type === "response_item" ? takeItem : takeEvent)(body, line, size);
      } else if (type === "session_meta") {
        const { forked_from_id, source } = kit.fieldsOf(payload);
        isShared ||= Boolean(forked_from_id ?? kit.fieldsOf(source).subagent);
      } else if (REPEATS.has(type)) log.passOver(payload, item);
      else return type === "thread.started";
      return true;
    },
    end: close,
  };
}

// Codex's rollout files, whose lines hold Responses items, and the output of `codex exec --json`.
import * as kit from "../../kit.js";
import { type Log, type Outcome, outcomeOf, type Place, type Reader } from "../log.js";
import { isModelItem, itemsTurn } from "./items.js";

/** Only the header of a result tells its outcome. What the command printed comes after it. */
const EXIT_CODE =
  /^(?:(?!Output:)[A-Z][\w ]{0,30}: .*\r?\n){0,6}?(?:Exit code:|Process exited with code) (-?\d+)/;

const REPEATS = new Set<unknown>(["event_msg", "compacted", "item.started", "item.updated"]);

export function codex(log: Log): Reader {
  let model: unknown;
  let open: { line: number; items: kit.Fields[]; places: Place[] } | undefined;

  function close(): void {
    if (open) log.add({ ...itemsTurn(open.items), line: open.line, places: open.places, model });
    open = undefined;
  }

  function takeItem(item: kit.Fields, line: number): void {
    if (isModelItem(item)) {
      const { calls } = itemsTurn([item]).turn;
      if (!log.claim(item, calls)) return;
      open ??= { line, items: [], places: [] };
      open.items.push(item);
      open.places.push(...log.expect(calls, line));
      return;
    }
    close();
    const code = EXIT_CODE.exec(
      kit.nonEmpty(item.output) ?? kit.joinedText(kit.objectsIn(item.output).map(({ text }) => text)),
    );
    if (item.call_id) log.answer({ id: item.call_id }, code ? outcomeOf(code[1] !== "0") : "unknown");
  }

  function takeEvent(
    { type, tool, arguments: input, command, text, status, exit_code }: kit.Fields,
    line: number,
  ): void {
    log.note("codex exec --json leaves out most arguments. Codex's rollout files show more.");
    const outcome: Outcome =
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
    take({ type, payload, item }, line) {
      if (type === "turn_context") {
        close();
        model = kit.fieldsOf(payload).model;
      } else if (type === "response_item" || type === "item.completed") {
        const body = payload ?? item;
        if (!kit.isFields(body)) throw new TypeError("It has no item.");
        (type === "response_item" ? takeItem : takeEvent)(body, line);
      } else if (REPEATS.has(type)) log.passOver(payload, item);
      else return type === "session_meta" || type === "thread.started";
      return true;
    },
    end: close,
  };
}

// A call that must not run becomes a call to a tool of the gate's own, with the note as its arguments.
// It then takes the graph's usual way, past every other middleware, and no checkpoint holds it as a call to the
// real tool. Its result gives it its own name back.
import { AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import * as kit from "../../kit.js";
import { heldInFormat1 } from "./format-1.js";
import { countOf, feedbackOf, type Release } from "./notes.js";
import { type Rewrite, rewritten, withBody } from "./rewrite.js";

/**
 * The tool that answers calls that may not run. It has no description and no schema, so middleware that chooses among tools
 * passes it by. `update` turns messages into a change of the graph's state.
 */
export function heldTool(
  update?: (messages: BaseMessage[]) => Promise<unknown>,
): RunnableLambda<kit.Fields, unknown> {
  const tool = RunnableLambda.from(async ({ id, args }: kit.Fields, config) => {
    const note = kit.notRunNote(args);
    const result = resultOf(`${id}`, note);
    const turn = (kit.fieldsOf(kit.fieldsOf(config).state).messages as BaseMessage[] | undefined)?.findLast(
      AIMessage.isInstance,
    );
    const replies = note.call ? [result] : feedbackOf(note);
    return (turn && (await update?.([released(turn), ...replies]))) ?? result;
  });
  return Object.assign(tool, { name: kit.NOT_RUN });
}

function resultOf(id: string, { call, feedback = "" }: kit.Note): ToolMessage {
  return new ToolMessage({
    tool_call_id: id,
    name: call?.name ?? kit.NOT_RUN,
    content: feedback,
    status: "error",
  });
}

function heldCalls({ tool_calls = [] }: AIMessage): { id: string; note: kit.Note }[] {
  return tool_calls.flatMap(({ id = "", name, args }) =>
    name === kit.NOT_RUN ? [{ id, note: kit.notRunNote(args) }] : [],
  );
}

/** The message with each call that did not run as the model made it, in its own place, and the count beside them. */
function released(message: AIMessage): AIMessage {
  const held = heldCalls(message);
  const rewrites = (message.tool_calls ?? [])
    .filter(({ name }) => name !== kit.NOT_RUN)
    .map(
      ({ id = "", name, args }): Rewrite => ({
        sent: kit.toCall(id, name, args),
        id,
        name,
        args,
        isKept: true,
      }),
    );
  for (const { id, note } of held) {
    if (!note.call) continue;
    const { name, arguments: text, index = rewrites.length } = note.call;
    rewrites.splice(index, 0, {
      sent: kit.toCall(id, kit.NOT_RUN, text),
      id,
      name,
      args: kit.strictObject(text) ?? {},
      isKept: true,
    });
  }
  const body = rewritten(message, rewrites);
  const isEmpty = rewrites.length === 0 && message.content.length === 0;
  return withBody(
    message,
    isEmpty ? { ...body, content: kit.NO_REPLY } : body,
    held[0] && countOf(held[0].note),
  );
}

/** The messages as the model should see them, whether or not the graph got as far as giving each call its name back.
 * If that is how they are, it is the very same array, which some middleware edits in place. */
export function restored(messages: BaseMessage[]): BaseMessage[] {
  const all: BaseMessage[] = [];
  let waiting: { ids: string[]; replies: BaseMessage[] } = { ids: [], replies: [] };
  for (const message of messages) {
    if (ToolMessage.isInstance(message)) {
      if (!waiting.ids.includes(message.tool_call_id)) all.push(message);
      continue;
    }
    const found = AIMessage.isInstance(message) ? (stillHeld(message) ?? heldInFormat1(message)) : undefined;
    all.push(...waiting.replies, found?.turn ?? message);
    waiting = found ?? { ids: [], replies: [] };
  }
  all.push(...waiting.replies);
  return all.length === messages.length && all.every((message, index) => message === messages[index])
    ? messages
    : all;
}

function stillHeld(message: AIMessage): Release | undefined {
  const held = heldCalls(message);
  if (held.length === 0) return undefined;
  const replies = held.flatMap(({ id, note }): BaseMessage[] =>
    note.call ? [resultOf(id, note)] : feedbackOf(note),
  );
  return { turn: released(message), ids: held.map(({ id }) => id), replies };
}

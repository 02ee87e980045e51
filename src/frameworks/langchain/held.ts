// A call that must not run is "held": it becomes a call to a tool of the gate's own, with the note as its arguments.
// It then takes the graph's usual way, past every other middleware, and no checkpoint holds it as a call to the
// real tool. Its result gives it its own name back.
import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { RunnableLambda } from "@langchain/core/runnables";
import * as kit from "../../kit.js";
import { type Body, type Rewrite, rewritten, withBody } from "./rewrite.js";

export const HELD = "toolgate_not_run";

const ROLES: Record<string, string> = { human: "user", ai: "assistant" };

/**
 * The tool that answers held calls. It has no description and no schema, so middleware that chooses among tools
 * passes it by. `update` turns messages into a change of the graph's state.
 */
export function heldTool(
  update?: (messages: BaseMessage[]) => Promise<unknown>,
): RunnableLambda<kit.Fields, unknown> {
  const tool = RunnableLambda.from(async ({ id, args }: kit.Fields, config) => {
    const note = kit.readNote(args);
    const result = resultOf(`${id}`, note);
    const turn = (kit.fieldsOf(kit.fieldsOf(config).state).messages as BaseMessage[] | undefined)?.findLast(
      AIMessage.isInstance,
    );
    const replies = note?.call ? [result] : feedbackOf(note);
    return (turn && (await update?.([released(turn), ...replies]))) ?? result;
  });
  return Object.assign(tool, { name: HELD });
}

function resultOf(id: string, note: kit.Note | undefined): ToolMessage {
  return new ToolMessage({
    tool_call_id: id,
    name: note?.call?.name ?? HELD,
    content: note?.feedback ?? "",
    status: "error",
  });
}

/** With no call to answer, feedback is a user message. Its note tells it from a person's. */
function feedbackOf(note: kit.Note | undefined): HumanMessage[] {
  return note?.feedback
    ? [new HumanMessage({ content: note.feedback, response_metadata: { toolgate: countOf(note) } })]
    : [];
}

function countOf({ format, failedRounds, reminders, notice }: kit.Note): kit.Note {
  return { format, failedRounds, reminders, ...(notice && { notice }) };
}

function heldCalls({ tool_calls = [] }: AIMessage): { id: string; note: kit.Note }[] {
  return tool_calls.flatMap(({ id = "", name, args }) => {
    const note = name === HELD ? kit.readNote(args) : undefined;
    return note ? [{ id, note }] : [];
  });
}

/** The message with each held call as the model made it, in its own place, and the count beside them. */
function released(message: AIMessage): AIMessage {
  const held = heldCalls(message);
  const rewrites = (message.tool_calls ?? [])
    .filter(({ name }) => name !== HELD)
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
      sent: kit.toCall(id, HELD, text),
      id,
      name,
      args: kit.strictObject(text) ?? {},
      isKept: true,
    });
  }
  return withBody(message, rewritten(message, rewrites), held[0] && countOf(held[0].note));
}

/** The messages as the model should see them, whether or not the graph got as far as releasing each held call. */
export function restored(messages: readonly BaseMessage[]): BaseMessage[] {
  const all: BaseMessage[] = [];
  let waiting: { ids: string[]; replies: BaseMessage[] } = { ids: [], replies: [] };
  for (const message of messages) {
    if (ToolMessage.isInstance(message)) {
      if (!waiting.ids.includes(message.tool_call_id)) all.push(message);
      continue;
    }
    const found = AIMessage.isInstance(message)
      ? (stillHeld(message) ?? stillHeldInFormat1(message))
      : undefined;
    all.push(...waiting.replies, found?.turn ?? message);
    waiting = found ?? { ids: [], replies: [] };
  }
  return [...all, ...waiting.replies];
}

interface Release {
  turn: AIMessage;
  /** The calls whose results are in `replies`. */
  ids: string[];
  replies: BaseMessage[];
}

function stillHeld(message: AIMessage): Release | undefined {
  const held = heldCalls(message);
  if (held.length === 0) return undefined;
  const replies = held.flatMap(({ id, note }): BaseMessage[] =>
    note.call ? [resultOf(id, note)] : feedbackOf(note),
  );
  return { turn: released(message), ids: held.map(({ id }) => id), replies };
}

/** Format 1 takes held calls out of the message, and keeps them and their results in its metadata. */
function stillHeldInFormat1(message: AIMessage): Release | undefined {
  const { held, ...stored } = kit.fieldsOf(kit.fieldsOf(message.response_metadata).toolgate);
  const { body, results, ...said } = kit.fieldsOf(held);
  const note = kit.readNote({ ...stored, ...said });
  if (!body || !note) return undefined;
  // A person may have edited a call that was not held.
  const tool_calls = (body as Body).tool_calls.map(
    (call) => message.tool_calls?.find(({ id }) => id === call.id) ?? call,
  );
  const replies = kit
    .objectsIn(results)
    .map((result) => new ToolMessage({ ...result, status: "error" } as never));
  return {
    turn: withBody(message, { ...(body as Body), tool_calls } as Body, countOf(note)),
    ids: replies.map(({ tool_call_id }) => tool_call_id),
    replies: [...replies, ...feedbackOf(note)],
  };
}

/** Where a conversation stands, once `restored`. */
export function failuresIn(messages: readonly BaseMessage[]): ReturnType<typeof kit.failureCount> {
  return kit.failureCount(
    messages.map(({ type, response_metadata }) => ({
      role: ROLES[type] ?? type,
      note: kit.readNote(kit.fieldsOf(response_metadata).toolgate),
    })),
  );
}

// A call that must not run becomes a call to a tool of the gate's own, which returns the feedback.
// The real tool, its approval and its guardrails are never reached, and a resumed run needs no memory of the
// verdict. The model is not offered this tool, and sees its own call again.
import { type AgentInputItem, type FunctionTool, type protocol, tool } from "@openai/agents-core";
import * as kit from "../../kit.js";

import { upgradedArguments, upgradedResult } from "./format-1.js";

// The note ends the result too, since a server that keeps the history is sent nothing else.
const TRAILER = /\n\[toolgate (\{.*\})\]$/;

const SILENCE = {
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text: kit.NO_REPLY }],
};

export function heldCall(
  call: protocol.FunctionCallItem,
  note: kit.Note,
  responseId: string | undefined,
): protocol.FunctionCallItem {
  const { namespace: _, ...rest } = call;
  const text = JSON.stringify({ ...note, responseId });
  return { ...rest, ...(call.status && { status: "completed" }), name: kit.NOT_RUN, arguments: text };
}

/** The runner goes on only after a call, so a round that lost its call gets this one. */
export function standInCall(note: kit.Note, responseId: string | undefined): protocol.FunctionCallItem {
  // The runner takes an id that comes again for the same call.
  const callId = `toolgate_${crypto.randomUUID().slice(0, 18)}`;
  return heldCall(
    { type: "function_call", callId, name: kit.NOT_RUN, arguments: "", status: "completed" },
    note,
    responseId,
  );
}

export function heldTool<Context>(): FunctionTool<Context> {
  return tool({
    name: kit.NOT_RUN,
    description: "Stands for a call that did not run.",
    parameters: { type: "object", properties: {}, required: [], additionalProperties: true },
    strict: false,
    // A call that a program of the model's made keeps its caller.
    allowedCallers: ["direct", "programmatic"],
    execute(input) {
      const stored = upgradedArguments(kit.fieldsOf(input));
      const { feedback = "", call, ...note } = kit.notRunNote(stored);
      return `${feedback}\n[toolgate ${JSON.stringify({ ...note, responseId: stored.responseId, hasCall: call !== undefined })}]`;
    },
  }) as unknown as FunctionTool<Context>;
}

/** What a stand-in or its result says. */
interface Held {
  note: kit.Note;
  /** The call that the model made, if it made one and its stand-in is at hand. */
  call: kit.HeldCall | undefined;
  hasCall: boolean;
  responseId: string | undefined;
}

/** Reads each item that is ours. A session that the server keeps gives a result no name, so its call tells. */
function heldIn(items: readonly kit.Fields[]): (Held | undefined)[] {
  const calls = new Map<unknown, Held | undefined>();
  return items.map(({ type, name, callId, arguments: text, output }) => {
    if (type === "function_call") {
      const note =
        name === kit.NOT_RUN
          ? kit.notRunNote(upgradedArguments(kit.strictObject(`${text}`) ?? {}))
          : undefined;
      calls.set(
        callId,
        note && { note, call: note.call, hasCall: note.call !== undefined, responseId: undefined },
      );
      return calls.get(callId);
    }
    const standIn = calls.get(callId);
    if (type !== "function_call_result" || !(standIn ?? name === kit.NOT_RUN)) return undefined;
    const said = kit.joinedText([output].flat().map((part) => kit.fieldsOf(part).text ?? part));
    const [trailer, json = ""] = TRAILER.exec(said) ?? [];
    const stored = trailer
      ? { ...kit.strictObject(json), feedback: said.slice(0, -trailer.length) }
      : upgradedResult(said);
    // Without its count, this is not what our tool wrote, but perhaps the SDK's own words about a damaged call.
    const note = kit.readNote(stored) ? kit.notRunNote(stored) : (standIn?.note ?? kit.notRunNote(undefined));
    const { hasCall, responseId } = kit.fieldsOf(stored);
    return {
      note,
      call: standIn?.call,
      hasCall: standIn?.hasCall ?? hasCall !== false,
      responseId: kit.nonEmpty(responseId),
    };
  });
}

/** Where the run stands, and the id of the last response that failed. */
export function failuresIn(
  input: string | AgentInputItem[],
): ReturnType<typeof kit.failureCount> & { responseId: string | undefined } {
  const items: kit.Fields[] = typeof input === "string" ? [{ role: "user" }] : kit.objectsIn(input);
  const held = heldIn(items);
  const messages = items.map((item, index) => {
    const role =
      kit.nonEmpty(item.role) ?? (/(?:_result|_output)$/.test(`${item.type}`) ? "tool" : "assistant");
    return { role, ...(role === "tool" && held[index]) };
  });
  return { ...kit.failureCount(messages), responseId: messages.findLast(({ note }) => note)?.responseId };
}

/** The input as the model should see it: each refused call under its own name, with its feedback alone. */
export function restored(input: string | AgentInputItem[]): string | AgentInputItem[] {
  const held = typeof input === "string" ? [] : heldIn(input);
  if (typeof input === "string" || !held.some(Boolean)) return input;
  const items: kit.Fields[] = [];
  for (const [index, item] of input.entries()) {
    const { note, call, hasCall } = held[index] ?? {};
    const identity = call && { name: call.name, ...(call.namespace && { namespace: call.namespace }) };
    const text = note?.feedback ?? "";
    if (!note) items.push(item);
    else if (item.type === "function_call")
      items.push(...(call ? [{ ...item, ...identity, arguments: call.arguments }] : []));
    else if (hasCall) items.push({ ...item, ...identity, output: { type: "text", text } });
    else if (text)
      items.push(...(items.at(-1)?.role === "user" ? [SILENCE] : []), {
        type: "message",
        role: "user",
        content: text,
      });
  }
  return items as AgentInputItem[];
}

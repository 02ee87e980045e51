// A call that must not run is "held": it becomes a call to a tool of the gate's own, which returns the feedback.
// The real tool, its approval and its guardrails are never reached, and a resumed run needs no memory of the
// verdict. The model is not offered this tool, and sees its own call again.
import { type AgentInputItem, type FunctionTool, type protocol, tool } from "@openai/agents-core";
import * as kit from "../../kit.js";

export const HELD = "toolgate_not_run";

// The note ends the result too, since a server that keeps the history is sent nothing else.
const TRAILER = /\n\[toolgate (\{.*\})\]$/;
const FORMAT_1_TRAILER = /\n\[failed round (\d+)\](?: (.+))?$/;

export function heldCall(
  call: protocol.FunctionCallItem,
  note: kit.Note,
  responseId: string | undefined,
): protocol.FunctionCallItem {
  const { namespace: _, ...rest } = call;
  const text = JSON.stringify({ ...note, responseId });
  return { ...rest, ...(call.status && { status: "completed" }), name: HELD, arguments: text };
}

/** The runner goes on only after a call, so a round that lost its call gets this one. */
export function standInCall(note: kit.Note, responseId: string | undefined): protocol.FunctionCallItem {
  // The runner takes an id that comes again for the same call.
  const callId = `toolgate_${crypto.randomUUID().slice(0, 18)}`;
  return heldCall(
    { type: "function_call", callId, name: HELD, arguments: "", status: "completed" },
    note,
    responseId,
  );
}

export function heldTool<Context>(): FunctionTool<Context> {
  return tool({
    name: HELD,
    description: "Stands for a call that did not run.",
    parameters: { type: "object", properties: {}, required: [], additionalProperties: true },
    strict: false,
    execute(input) {
      const { output, feedback = "", call, ...note } = kit.fieldsOf(input);
      // Format 1 has the whole result as `output`.
      return output ?? `${feedback}\n[toolgate ${JSON.stringify({ ...note, hasCall: call !== undefined })}]`;
    },
  }) as unknown as FunctionTool<Context>;
}

/** What the result of a held call says. */
function heldResult({
  type,
  name,
  output,
}: kit.Fields): { note: kit.Note; hasCall: boolean; responseId: string | undefined } | undefined {
  if (type !== "function_call_result" || name !== HELD) return undefined;
  const text = kit.nonEmpty(output) ?? kit.nonEmpty(kit.fieldsOf(output).text) ?? "";
  const [old, count = 0, notice] = FORMAT_1_TRAILER.exec(text) ?? [];
  const [trailer = old ?? "", json] = TRAILER.exec(text) ?? [];
  const stored = (json && kit.strictObject(json)) || { failedRounds: Number(count), notice };
  const note = kit.readNote({ ...stored, feedback: text.slice(0, text.length - trailer.length) });
  return note && { note, hasCall: stored.hasCall !== false, responseId: kit.nonEmpty(stored.responseId) };
}

/** Where the run stands, and the id of the last response that failed. */
export function failuresIn(
  input: string | AgentInputItem[],
): ReturnType<typeof kit.failureCount> & { responseId: string | undefined } {
  const items = typeof input === "string" ? [{ role: "user" }] : kit.objectsIn(input);
  const messages = items.map((item: kit.Fields) => {
    const role =
      kit.nonEmpty(item.role) ?? (/(?:_result|_output)$/.test(`${item.type}`) ? "tool" : "assistant");
    return { role, ...heldResult(item) };
  });
  return { ...kit.failureCount(messages), responseId: messages.findLast(({ note }) => note)?.responseId };
}

/** The input as the model should see it: each held call under its own name, with its feedback alone. */
export function restored(input: string | AgentInputItem[]): string | AgentInputItem[] {
  if (typeof input === "string") return input;
  const identities = new Map<unknown, kit.Fields>();
  return input.flatMap((item): AgentInputItem[] => {
    if (item.type === "function_call" && item.name === HELD) {
      const stored = kit.strictObject(item.arguments) ?? {};
      // Format 1 has the call's fields at the top.
      const call = kit.readNote({ failedRounds: 0, call: stored.format ? stored.call : stored })?.call;
      if (!call) return stored.format ? [] : [item];
      const identity = { name: call.name, ...(call.namespace && { namespace: call.namespace }) };
      identities.set(item.callId, identity);
      return [{ ...item, ...identity, arguments: call.arguments }];
    }
    const result = heldResult(item);
    if (item.type !== "function_call_result" || !result) return [item];
    const text = result.note.feedback ?? "";
    if (!result.hasCall) return text ? [{ type: "message", role: "user", content: text }] : [];
    return [{ ...item, ...identities.get(item.callId), output: { type: "text" as const, text } }];
  });
}

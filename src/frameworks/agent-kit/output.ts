// agent-kit runs every call in a result's output. So a call that may not run is taken out, and put back afterwards.
import type { Message, ToolCallMessage, ToolMessage, ToolResultMessage } from "@inngest/agent-kit";
import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";

/** A response as the gate has decided it. */
export interface Decided {
  /** The output with only the calls that may run, each with its schema's output as its input. */
  toRun: Message[];
  note: kit.Note | undefined;
  /** Puts every call back into that output, and gives their results, in order. */
  restore(results: ToolResultMessage[]): ToolResultMessage[];
}

/** The note of a failed round is a field of one of its messages, which agent-kit stores and sends to no model. */
export function noteIn(message: Message): kit.Note | undefined {
  return kit.readNote(kit.fieldsOf(message).toolgate);
}

function textMessage(role: "user" | "assistant", content: string, toolgate?: kit.Note): Message {
  // After anything but "stop", an agent that may iterate asks the model again.
  const stop_reason = toolgate?.notice ? "stop" : "tool";
  return { type: "text", role, content, stop_reason, ...(toolgate && { toolgate }) };
}

const isCallMessage = (message: Message): message is ToolCallMessage => message.type === "tool_call";

export function decidedOutput(
  output: Message[],
  sent: readonly ToolCall[],
  { round, calls, note: lost }: Awaited<ReturnType<kit.Entry["decide"]>>,
): Decided {
  const note = lost ?? calls.find((call) => call.note && !call.isSurplus)?.note;
  const said = output.filter((message) => !isCallMessage(message));
  if (round.action === "stop" || lost) {
    const ending =
      round.action === "stop"
        ? [textMessage("assistant", round.notice, { ...(note as kit.Note), call: undefined })]
        : [
            ...(said.length > 0 ? [] : [textMessage("assistant", kit.NO_REPLY)]),
            textMessage("user", `${lost?.feedback}`, lost),
          ];
    return { toRun: [...said, ...ending], note, restore: (results) => results };
  }

  const messages = withEveryCall(output, calls);
  const groups = groupsOf(messages, sent, calls);
  for (const { message, members } of groups) {
    message.tools = members.filter(({ call }) => !call.note).map(({ tool }) => tool);
    if (note) message.stop_reason = "tool";
  }
  const empty = groups.filter(({ members }) => members.length === 0).map(({ message }): Message => message);
  const toRun = messages.filter((message) => !empty.includes(message));
  return { toRun, note, restore: (results) => restore(groups, results) };
}

/** agent-kit's parser passes over some calls that the gate has seen, such as those of Gemini's malformed candidates. */
function withEveryCall(output: Message[], calls: readonly kit.DecidedCall[]): Message[] {
  if (output.filter(isCallMessage).flatMap(({ tools }) => tools).length === calls.length) return output;
  const rebuilt = calls.map(
    ({ id, name }): Message => ({
      type: "tool_call",
      role: "assistant",
      stop_reason: "tool",
      tools: [{ type: "tool", id, name, input: {} }],
    }),
  );
  return [...output.filter((message) => !isCallMessage(message)), ...rebuilt];
}

/** A message of calls, with the gate's decision on each that the history keeps. */
interface Group {
  message: ToolCallMessage;
  members: { call: kit.DecidedCall; tool: ToolMessage }[];
}

function groupsOf(
  messages: Message[],
  sent: readonly ToolCall[],
  calls: readonly kit.DecidedCall[],
): Group[] {
  const groups: Group[] = [];
  let index = 0;
  for (const message of messages.filter(isCallMessage)) {
    const members: Group["members"] = [];
    for (const parsed of message.tools) {
      const call = calls[index] as kit.DecidedCall;
      // For Gemini, agent-kit puts the tool's name in place of an id.
      const id = sent[index]?.id === parsed.id || !parsed.id ? call.id : parsed.id;
      const input = call.verdict.action === "run" ? kit.fieldsOf(call.verdict.args) : call.arguments;
      if (!call.isSurplus) members.push({ call, tool: { ...parsed, id, name: call.name, input } });
      index++;
    }
    groups.push({ message, members });
  }
  return groups;
}

function restore(groups: readonly Group[], results: ToolResultMessage[]): ToolResultMessage[] {
  const waiting = [...results];
  const ordered: ToolResultMessage[] = [];
  for (const { message, members } of groups) {
    // The application's own hook may have removed a call that could have run.
    const kept = members.filter(({ call, tool }) => call.note || message.tools.includes(tool));
    message.tools = kept.map(({ call, tool }) => ({ ...tool, input: call.arguments }));
    for (const { call, tool } of kept) {
      const result = call.note ? feedbackResult(tool, call.note) : waiting.shift();
      if (result) ordered.push(result);
    }
  }
  return [...ordered, ...waiting];
}

function feedbackResult(
  { id, name }: ToolMessage,
  { feedback, call: _, ...toolgate }: kit.Note,
): ToolResultMessage {
  const tool = { type: "tool", id, name, input: {} } as const;
  return Object.assign(
    {
      type: "tool_result",
      role: "tool_result",
      stop_reason: "tool",
      tool,
      content: { error: feedback },
    } as const,
    { toolgate },
  );
}

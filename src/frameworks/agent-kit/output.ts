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

  // agent-kit's parser passes over some calls that the gate has seen, such as those of Gemini's malformed candidates.
  const isParsedAlike = output.filter(isCallMessage).flatMap(({ tools }) => tools).length === calls.length;
  const messages: Message[] = isParsedAlike
    ? output
    : [
        ...said,
        ...calls.map(
          ({ id, name }): Message => ({
            type: "tool_call",
            role: "assistant",
            stop_reason: "tool",
            tools: [{ type: "tool", id, name, input: {} }],
          }),
        ),
      ];

  let next = 0;
  const groups = messages.filter(isCallMessage).map((message) => {
    const members = message.tools.map((parsed) => {
      const isIdSent = sent[next]?.id === parsed.id;
      const call = calls[next++] as kit.DecidedCall;
      const input = call.verdict.action === "run" ? kit.fieldsOf(call.verdict.args) : call.arguments;
      // For Gemini, agent-kit puts the tool's name in place of an id.
      const tool: ToolMessage = {
        ...parsed,
        id: isIdSent || !parsed.id ? call.id : parsed.id,
        name: call.name,
        input,
      };
      return { call, tool };
    });
    const kept = members.filter(({ call }) => !call.isSurplus);
    message.tools = kept.flatMap(({ call, tool }) => (call.note ? [] : tool));
    if (note) message.stop_reason = "tool";
    return { message, kept };
  });
  const empty = groups.filter(({ kept }) => kept.length === 0).map(({ message }): Message => message);

  function restore(results: ToolResultMessage[]): ToolResultMessage[] {
    const waiting = [...results];
    const ordered = groups.flatMap(({ message, kept }) => {
      // The application's own hook may have removed a call that could have run.
      const members = kept.filter(({ call, tool }) => call.note || message.tools.includes(tool));
      message.tools = members.map(({ call, tool }) => ({ ...tool, input: call.arguments }));
      return members.flatMap(({ call, tool }) =>
        call.note ? feedbackResult(tool, call.note) : (waiting.shift() ?? []),
      );
    });
    return [...ordered, ...waiting];
  }
  return { toRun: messages.filter((message) => !empty.includes(message)), note, restore };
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

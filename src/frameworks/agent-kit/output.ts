// agent-kit runs every call in a result's output, and routers read that output. So it only ever holds calls that may run.
import type { Message, ToolCallMessage, ToolMessage, ToolResultMessage } from "@inngest/agent-kit";
import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";

export type Decision = Awaited<ReturnType<kit.Entry["decide"]>>;

const isCallMessage = (message: Message): message is ToolCallMessage => message.type === "tool_call";

export function withoutCalls(output: readonly Message[]): Message[] {
  return output.filter((message) => !isCallMessage(message));
}

/** A response as the gate has decided it. */
export class DecidedOutput {
  /** Every call that the model made, with the id, name and arguments under which it should stand in a history. */
  private readonly said: Message[];
  /** What the model said in each call whose handler gets something else, such as a default or a transform's output. */
  private readonly saidByGiven = new Map<string, ToolMessage["input"]>();

  constructor(
    parsed: Message[],
    sent: readonly ToolCall[],
    readonly decision: Decision,
  ) {
    this.said = mapCalls(withEveryCall(parsed, decision.calls), (tool, index) => {
      const call = this.callAt(index);
      // For Gemini, agent-kit puts the tool's name in place of an id.
      const id = sent[index]?.id === tool.id || !tool.id ? call.id : tool.id;
      return { ...tool, id, name: call.name, input: call.arguments };
    });
  }

  /** The output with only the calls that may run, each with its schema's output as its input. */
  toRun(): Message[] {
    const { round, calls, note } = this.decision;
    if (round.action === "stop") {
      const toolgate = { ...(note ?? calls[0]?.note), call: undefined, feedback: undefined };
      return [
        ...withoutCalls(this.said),
        Object.assign(textMessage("assistant", round.notice), { toolgate }),
      ];
    }
    // The text of a lost call is no answer.
    const output = mapCalls(note ? [] : this.said, (tool, index) => {
      const { verdict, isSurplus } = this.callAt(index);
      if (verdict.action !== "run" || isSurplus) return undefined;
      const given = { ...tool, input: kit.fieldsOf(verdict.args) };
      this.saidByGiven.set(keyOf(given), tool.input);
      return given;
    });
    // The application's hook may count on a last message. `toStore` drops this one.
    return output.length === 0 && round.action === "retry" ? [callMessage([])] : output;
  }

  /**
   * Once the handlers have run, each call gets back the arguments that the model sent. Calls are known by their content,
   * since the application's own hook may have copied them. One that it has changed stays as it is.
   */
  toStore(output: Message[]): Message[] {
    return mapCalls(output, (tool) => ({ ...tool, input: this.saidByGiven.get(keyOf(tool)) ?? tool.input }));
  }

  /** A failed round as the model should see it: what it said, and then the feedback among these results of its handlers. */
  toRetry(results: readonly ToolResultMessage[]): Message[] {
    const lost = this.decision.note;
    if (lost) {
      const said = this.said.length > 0 ? this.said : [textMessage("assistant", kit.NO_REPLY)];
      return [...said, textMessage("user", `${lost.feedback}`)];
    }
    const waiting = [...results];
    const answers: ToolResultMessage[] = [];
    const answered = mapCalls(this.said, (tool, index) => {
      const { note, isSurplus } = this.callAt(index);
      if (isSurplus) return undefined;
      // A call has no result if the application's own hook has removed it.
      const answer = note ? feedbackResult(tool, note) : takeResult(waiting, tool);
      if (answer) answers.push(answer);
      return answer && tool;
    });
    return [...answered, ...answers];
  }

  private callAt(index: number): kit.DecidedCall {
    return this.decision.calls[index] as kit.DecidedCall;
  }
}

/** Replaces or removes each call, which is given with its place among all of them. A message that is left without calls goes. */
function mapCalls(
  output: readonly Message[],
  rewrite: (tool: ToolMessage, index: number) => ToolMessage | undefined,
): Message[] {
  const messages: Message[] = [];
  let callsBefore = 0;
  for (const message of output) {
    if (!isCallMessage(message)) {
      messages.push(message);
      continue;
    }
    const tools = message.tools.flatMap((tool, at) => rewrite(tool, callsBefore + at) ?? []);
    if (tools.length > 0) messages.push({ ...message, tools });
    callsBefore += message.tools.length;
  }
  return messages;
}

/** agent-kit's parser passes over some calls that the gate has seen, such as those of Gemini's malformed candidates. */
function withEveryCall(output: Message[], calls: readonly kit.DecidedCall[]): Message[] {
  if (output.filter(isCallMessage).flatMap(({ tools }) => tools).length === calls.length) return output;
  const rebuilt = calls.map(({ id, name }) => callMessage([{ type: "tool", id, name, input: {} }]));
  return [...withoutCalls(output), ...rebuilt];
}

function keyOf({ id, name, input }: ToolMessage): string {
  return JSON.stringify([id, name, input]);
}

function takeResult(waiting: ToolResultMessage[], { id }: ToolMessage): ToolResultMessage | undefined {
  const at = waiting.findIndex(({ tool }) => tool.id === id);
  return at < 0 ? undefined : waiting.splice(at, 1)[0];
}

function callMessage(tools: ToolMessage[]): Message {
  return { type: "tool_call", role: "assistant", stop_reason: "tool", tools };
}

function textMessage(role: "user" | "assistant", content: string): Message {
  return { type: "text", role, content, stop_reason: "stop" };
}

function feedbackResult({ id, name }: ToolMessage, { feedback }: kit.Note): ToolResultMessage {
  const tool = { type: "tool", id, name, input: {} } as const;
  return {
    type: "tool_result",
    role: "tool_result",
    stop_reason: "tool",
    tool,
    content: { error: feedback },
  };
}

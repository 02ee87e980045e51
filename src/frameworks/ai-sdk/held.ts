// A call that must not run loses its name and its input. The SDK then neither runs it nor asks for approval, and
// stores it with an error result, so a resumed conversation needs no memory of the verdict.
import * as kit from "../../kit.js";
import type { CallPart, Message, Params, Part } from "./protocol.js";

const UNPARSEABLE = "(not run)";

const STAND_IN_ID = "toolgate-notice";

/** OpenAI's built-ins take only their own form of output, and the API rejects any other. */
const BUILT_IN_FAILURES: Record<string, (feedback: string) => kit.Fields> = {
  "openai.local_shell": (output) => ({ output }),
  "openai.shell": (stderr) => ({ output: [{ stdout: "", stderr, outcome: { type: "exit", exitCode: 1 } }] }),
  "openai.apply_patch": (output) => ({ status: "failed", output }),
};

/** The note goes in the call's provider metadata, which the SDK stores with the conversation. */
export function held(part: CallPart, note: kit.Note): CallPart {
  const providerMetadata = { ...part.providerMetadata, toolgate: note };
  // A UI shows the input, and in Mastra that is all that can say which tool was meant and what went wrong.
  const input = JSON.stringify({ tool: note.call?.name, reason: note.feedback?.split("\n", 1)[0] });
  return { ...part, toolName: kit.NOT_RUN, input, providerMetadata };
}

/** Carries the note of a round that lost its call. */
export function lostCall(
  note: kit.Note,
  { prompt }: Params,
  toolCallId = `toolgate_${prompt.length}`,
): CallPart {
  return held({ type: "tool-call", toolCallId, toolName: "", input: "" }, note);
}

/** The SDK calls the same field `providerMetadata` on the way out and `providerOptions` on the way in. */
export function noteOn(part: unknown): kit.Note | undefined {
  const { providerMetadata, providerOptions, toolName } = kit.fieldsOf(part);
  const stored = kit.fieldsOf(providerMetadata ?? providerOptions).toolgate;
  if (stored === undefined && toolName !== kit.NOT_RUN) return undefined;
  // Earlier releases left the call its name, and format 1 has the arguments as `replay`.
  const call =
    toolName === kit.NOT_RUN ? undefined : { name: toolName, arguments: kit.fieldsOf(stored).replay ?? "{}" };
  return kit.notRunNote({ call, ...kit.fieldsOf(stored) });
}

export function failuresIn(prompt: readonly Message[]): ReturnType<typeof kit.failureCount> {
  const noteOf = ({ role, content }: Message): kit.Note | undefined =>
    role === "assistant" ? kit.objectsIn(content).map(noteOn).find(Boolean) : undefined;
  return kit.failureCount(prompt.map((message) => ({ role: message.role, note: noteOf(message) })));
}

/**
 * The SDK throws at a step without the call that `toolChoice` demands. This one counts as the provider's own, so
 * nothing runs and the loop ends.
 */
export function standInCall({ toolChoice }: Params, ...types: string[]): Part[] {
  if (!toolChoice || !types.includes(toolChoice.type)) return [];
  const call = {
    toolCallId: STAND_IN_ID,
    toolName: toolChoice.toolName ?? kit.NOT_RUN,
    providerExecuted: true,
    dynamic: true,
  };
  return [
    { type: "tool-call", ...call, input: toolChoice.toolName ? UNPARSEABLE : "{}" },
    { type: "tool-result", ...call, result: UNPARSEABLE, isError: true },
  ];
}

/** What the model said in a round that lost its call, and the gate's answer. */
export function feedbackMessages(said: string, feedback: string): Message[] {
  return [textMessage("assistant", said.trim() ? said : kit.NO_REPLY), textMessage("user", feedback)];
}

function textMessage(role: string, text: string): Message {
  return { role, content: [{ type: "text", text }] };
}

/** The request as the model should see it: each refused call with its name and arguments, and plain feedback. */
export function restored(params: Params): Params {
  const { prompt, tools = [] } = params;
  const isOurs = (part: kit.Fields): boolean => part.toolCallId === STAND_IN_ID || noteOn(part) !== undefined;
  if (!prompt.some(({ content }) => kit.objectsIn(content).some(isOurs))) return params;

  const notes = new Map<unknown, kit.Note | undefined>();
  const restore = (part: Part): Part[] => {
    if (part.toolCallId === STAND_IN_ID) return [];
    if (part.type === "tool-call") notes.set(part.toolCallId, noteOn(part));
    const note = notes.get(part.toolCallId);
    if (!note?.call) return note ? [] : [part];
    const { call, feedback = "" } = note;
    const { toolgate: _, ...providerOptions } = kit.fieldsOf(part.providerOptions);
    const toolName = call.name;
    if (part.type === "tool-call")
      return [{ ...part, toolName, providerOptions, input: JSON.parse(call.arguments) }];
    const failure = BUILT_IN_FAILURES[tools.find(({ name }) => name === toolName)?.id ?? ""];
    const output = failure
      ? { type: "json", value: failure(feedback) }
      : { type: "error-text", value: feedback };
    return [{ ...part, toolName, providerOptions, output }];
  };

  const messages: Message[] = [];
  for (const message of prompt) {
    const parts = typeof message.content === "string" ? [] : message.content;
    const content = parts.flatMap(restore);
    if (content.length > 0 || parts.length === 0)
      messages.push(parts.length > 0 ? { ...message, content } : message);
    const lost = parts
      .map((part) => (part.type === "tool-result" ? notes.get(part.toolCallId) : undefined))
      .find((note) => note && !note.call);
    if (lost?.feedback)
      messages.push(...feedbackMessages("", lost.feedback).slice(messages.at(-1)?.role === "user" ? 0 : 1));
  }
  return { ...params, prompt: messages };
}

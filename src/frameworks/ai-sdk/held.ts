// A call that must not run is "held": its input is made unparseable. The SDK then neither runs it nor asks for
// approval, and stores it with an error result, so a resumed conversation needs no memory of the verdict.
import * as kit from "../../kit.js";
import type { CallPart, Message, Params, Part } from "./protocol.js";

const UNPARSEABLE = "(not run)";
const NO_TOOL = "toolgate_not_run";
const STAND_IN_ID = "toolgate-notice";

/** OpenAI's built-ins take only their own form of output, and the API rejects any other. */
const BUILT_IN_FAILURES: Record<string, (feedback: string) => kit.Fields> = {
  "openai.local_shell": (output) => ({ output }),
  "openai.shell": (stderr) => ({ output: [{ stdout: "", stderr, outcome: { type: "exit", exitCode: 1 } }] }),
  "openai.apply_patch": (output) => ({ status: "failed", output }),
};

/** The note goes in the call's provider metadata, which the SDK stores with the conversation. */
export function held(part: CallPart, note: kit.Note, hidesName = false): CallPart {
  const toolName = hidesName ? NO_TOOL : part.toolName;
  return {
    ...part,
    toolName,
    input: UNPARSEABLE,
    providerMetadata: { ...part.providerMetadata, toolgate: note },
  };
}

/** The SDK calls the same field `providerMetadata` on the way out and `providerOptions` on the way in. */
export function noteOn(part: unknown): kit.Note | undefined {
  const { providerMetadata, providerOptions, toolName } = kit.fieldsOf(part);
  const stored = kit.fieldsOf(kit.fieldsOf(providerMetadata ?? providerOptions).toolgate);
  // Format 1 has the arguments as `replay`.
  return kit.readNote({ call: { name: toolName ?? "", arguments: stored.replay }, ...stored });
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
export function standInCall({ toolChoice }: Params): Part[] {
  if (toolChoice?.type !== "required" && toolChoice?.type !== "tool") return [];
  const call = {
    toolCallId: STAND_IN_ID,
    toolName: toolChoice.toolName ?? NO_TOOL,
    providerExecuted: true,
    dynamic: true,
  };
  return [
    { type: "tool-call", ...call, input: toolChoice.toolName ? UNPARSEABLE : "{}" },
    { type: "tool-result", ...call, result: UNPARSEABLE, isError: true },
  ];
}

/** The prompt as the model should see it: each held call with its arguments, and its feedback with no prefix. */
export function restored({ prompt, tools = [] }: Params): Message[] {
  const notes = new Map<unknown, kit.Note | undefined>();
  const restore = (part: Part): Part[] => {
    if (part.toolCallId === STAND_IN_ID) return [];
    if (part.type === "tool-call") notes.set(part.toolCallId, noteOn(part));
    const { call, feedback = "" } = notes.get(part.toolCallId) ?? {};
    if (!call) return [part];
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
  return prompt.flatMap((message) => {
    if (typeof message.content === "string") return [message];
    const content = message.content.flatMap(restore);
    return content.length > 0 || message.content.length === 0 ? [{ ...message, content }] : [];
  });
}

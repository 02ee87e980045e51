import { fields, objects } from "../../adapters/common/wire.js";
import type { JsonObject } from "../../json.js";
import type { Refuse, Round, Skip } from "../../verdict.js";
import type { CallPart, Message, Part } from "./protocol.js";

// A call that must not run is "held": its input is made unparseable. The SDK then neither runs it nor asks for
// approval, and stores it with an error result, so a resumed conversation needs no memory of the verdict.
const UNPARSEABLE = "(not run)";

/** Kept in a held call's provider metadata, which the SDK stores with the conversation. Only add to it. */
interface Note {
  feedback: string;
  replay: string;
  failedRounds: number;
  notice?: string;
}

export function held(part: CallPart, verdict: Refuse | Skip, round: Round, replay: string): CallPart {
  const note: Note = { feedback: verdict.feedback, replay, failedRounds: round.failedRounds };
  if (round.action === "stop") note.notice = round.notice;
  return { ...part, input: UNPARSEABLE, providerMetadata: { ...part.providerMetadata, toolgate: note } };
}

/** The SDK calls the same field `providerMetadata` on the way out and `providerOptions` on the way in. */
export function noteOn(part: unknown): Note | undefined {
  const { providerMetadata, providerOptions } = fields(part);
  const note = fields(fields(providerMetadata ?? providerOptions).toolgate);
  const isNote =
    typeof note.feedback === "string" &&
    typeof note.replay === "string" &&
    Number.isInteger(note.failedRounds);
  return isNote ? (note as unknown as Note) : undefined;
}

/** The note of the model's last turn, unless a person has spoken since. */
export function lastNote(prompt: readonly Message[]): Note | undefined {
  const last = prompt.findLast(({ role }) => role === "assistant" || role === "user");
  return objects(last?.content).map(noteOn).find(Boolean);
}

/** The prompt as the model should see it: each held call with its arguments, and its feedback with no prefix. */
export function restored(prompt: readonly Message[]): Message[] {
  const notes = new Map<unknown, Note | undefined>();
  const restore = (part: Part): Part => {
    if (part.type === "tool-call") notes.set(part.toolCallId, noteOn(part));
    const note = notes.get(part.toolCallId);
    if (!note) return part;
    const { toolgate: _, ...providerOptions }: JsonObject = fields(part.providerOptions);
    if (part.type === "tool-call") return { ...part, providerOptions, input: JSON.parse(note.replay) };
    return { ...part, providerOptions, output: { type: "error-text", value: note.feedback } };
  };
  return prompt.map((message) =>
    typeof message.content === "string" ? message : { ...message, content: message.content.map(restore) },
  );
}

// The count of failed rounds, as it stands in a message's metadata once the refused calls have their results.
import { type AIMessage, type BaseMessage, HumanMessage } from "@langchain/core/messages";
import * as kit from "../../kit.js";

const ROLES: Record<string, string> = { human: "user", ai: "assistant" };

/** A turn with its refused calls back in it. */
export interface Release {
  turn: AIMessage;
  /** The calls whose results are in `replies`. */
  ids: string[];
  replies: BaseMessage[];
}

export function countOf({ format, failedRounds, reminders, notice, offers }: kit.Note): kit.Note {
  return { format, failedRounds, reminders, ...(notice && { notice }), ...(offers && { offers }) };
}

/** With no call to answer, feedback is a user message. Its note tells it from a person's. */
export function feedbackOf(note: kit.Note): HumanMessage[] {
  return note.feedback
    ? [new HumanMessage({ content: note.feedback, response_metadata: { toolgate: countOf(note) } })]
    : [];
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

// A verdict kept in memory would not survive a pause, so an entry writes a failed round into the conversation.

import type { Round } from "../../base/types.js";
import { DID_NOT_RUN } from "../../feedback/messages.js";
import { fieldsOf, nonEmpty } from "../fields.js";
import { isJson } from "../stored-calls.js";

/** The name under which a call that may not run is stored. No real tool has it, so whoever reads the call runs nothing. */
export const NOT_RUN = "toolgate_not_run";

/** A call that did not run, as the model should see it again. */
export interface HeldCall {
  name: string;
  namespace?: string | undefined;
  /** JSON text. */
  arguments: string;
  /** Its place among the calls of its turn. */
  index?: number | undefined;
}

/** What every entry stores about a failed round. Later releases must read it, so fields are only ever added. */
export interface Note {
  format: 2;
  failedRounds: number;
  /** How many user messages the application itself had appended to that request. */
  reminders: number;
  /** For the model: the result of the call that did not run or, with no call, a user message. */
  feedback?: string | undefined;
  call?: HeldCall | undefined;
  /** For the person, if the round stopped. */
  notice?: string | undefined;
  /** The tools for which the model has been offered a `_confirm` token, and has not answered. */
  offers?: string[] | undefined;
}

/** The note for a failed round, or for one call of it that did not run. */
export function noteOf(round: Round, reminders: number, held?: { call: HeldCall; feedback: string }): Note {
  const feedback = round.action === "retry" ? round.feedback : undefined;
  return {
    format: 2,
    failedRounds: round.failedRounds,
    reminders,
    ...(feedback && { feedback }),
    ...held,
    ...(round.action === "stop" && { notice: round.notice }),
  };
}

/** A stored value as a note, if it is one. It comes from a conversation, so nothing in it is taken on trust. */
export function readNote(stored: unknown): Note | undefined {
  const { failedRounds, reminders, feedback, notice, call, offers } = fieldsOf(stored);
  if (!Number.isInteger(failedRounds)) return undefined;
  const { name, namespace, arguments: text, index } = fieldsOf(call);
  const isCall = nonEmpty(name) && typeof text === "string";
  return {
    format: 2,
    failedRounds: Math.max(0, failedRounds as number),
    reminders: typeof reminders === "number" ? reminders : 0,
    feedback: nonEmpty(feedback),
    call: isCall
      ? {
          name: name as string,
          namespace: nonEmpty(namespace),
          arguments: isJson(text) && text.trim() !== "null" ? text : "{}",
          index: typeof index === "number" ? index : undefined,
        }
      : undefined,
    notice: nonEmpty(notice),
    ...(Array.isArray(offers) && { offers: offers.filter((one) => typeof one === "string") }),
  };
}

/** The note of a call that is named `NOT_RUN`. Even a damaged one gives the model something to go on from. */
export function notRunNote(stored: unknown): Note {
  const note = readNote({ ...fieldsOf(stored), failedRounds: readNote(stored)?.failedRounds ?? 1 }) as Note;
  return note.feedback || (note.notice && !note.call) ? note : { ...note, feedback: DID_NOT_RUN };
}

/**
 * Where a conversation stands before a request: the failed rounds in a row, and the notice if the last one stopped.
 * A person's message resets the count. A reminder that the application appends to every request does not: it is
 * told apart by having been there the last time too, where no reply was due from a person.
 *
 * @param messages Each with its role (`user`, `assistant`, `tool` or any other), and its note if it has one.
 */
export function failureCount(messages: readonly { role: string; note?: Note | undefined }[]): {
  failedRounds: number;
  reminders: number;
  notice: string | undefined;
  offers?: string[] | undefined;
} {
  const end = messages.findLastIndex(({ role, note }) => note || role === "assistant" || role === "tool");
  const start = messages.findLastIndex(({ role, note }) => note || role === "assistant");
  const userMessages = messages.slice(end + 1).filter(({ role }) => role === "user").length;
  const note = messages[start]?.note;
  // Outside a tool loop, one trailing user message is the person's. The rest are reminders.
  const isMidRun = note ? !note.notice : messages[end]?.role === "tool";
  const reminders = isMidRun ? userMessages : Math.max(0, userMessages - 1);
  if (!note || userMessages > note.reminders) return { failedRounds: 0, reminders, notice: undefined };
  return { failedRounds: note.failedRounds, reminders, notice: note.notice, offers: note.offers };
}

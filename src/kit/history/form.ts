import type { Answer } from "../adapters/answers.js";
import type { Fields } from "../fields.js";

/** One change that `mend` made. It holds no text of the conversation, so it is safe to log. */
export interface HistoryChange {
  /** Such as `missing-result` or `stray-result`. Releases may add codes. */
  code: string;
  /** The message's index in the input. */
  index: number;
  /** The call's id, as it was in the input. */
  id?: string;
}

/** Options of an adapter's `mend`. */
export interface MendOptions {
  /** The history ends in calls that are still running, so those are left unanswered. */
  pending?: boolean | undefined;
  /** The server has the earlier turns, so results at the start have their calls there. */
  serverHeld?: boolean | undefined;
  /** Gives the text for a call that has no result. By default it says that the outcome is unknown. */
  result?: ((call: { id: string | undefined; name: string }) => string | undefined) | undefined;
}

/** What `mend` gives. A message that needed no change is the same object as in the input. */
export interface Mended<Message> {
  messages: Message[];
  changes: HistoryChange[];
}

/** What a stored call or result says of which call it is. The fields may be of any type. */
export interface Identity {
  id: unknown;
  name?: unknown;
  /** Only a call and a result of one kind pair, where an API has several. */
  kind?: string | undefined;
}

/** A call in a history. */
export interface StoredCall extends Identity {
  /** Left out for a built-in's call, which has no name or arguments to mend. Free text has no `arguments`. */
  body?: { arguments?: unknown } | undefined;
  /** Its result may come late, or never, as an async or a hosted call's may. */
  isOptional?: boolean | undefined;
  /** This call needs no id, although the API's others do. */
  needsNoId?: boolean | undefined;
}

/** A result in a history. */
export interface StoredResult extends Identity {
  /** Further results for its call may follow. */
  isRunning?: boolean | undefined;
}

/** One of an API's own rules. It gives, by index, the messages that should replace one that breaks it. */
export type HistoryRule = (messages: readonly Fields[], options: MendOptions) => Map<number, Fields[]>;

/** How to see the calls and results of an API's messages, and how to write them. A part is a block, or a whole item. */
export interface HistoryForm {
  isModel(message: Fields): boolean;
  /** Whether a model's message is one turn with the model's message before it. By default it is not. */
  continuesTurn?(message: Fields): boolean;
  /** Whether a message stands for a call that the server holds, so that any later result may be that call's. */
  isReference?(message: Fields): boolean;
  /** Whether a turn's results must come first after it, be all in the one next message, and name their tool. */
  results: { comeFirst?: boolean; areTogether?: boolean; needName?: boolean };
  /** The names that a stored call may have. By default: any that is not empty. */
  names?: RegExp;

  partsOf(message: Fields): readonly unknown[];
  /** The messages that hold these parts, in place of `message` or, without one, as the client's. */
  withParts(parts: unknown[], message: Fields | undefined): unknown[];
  callIn(part: Fields, message: Fields, at: number): StoredCall | undefined;
  resultIn(part: Fields): StoredResult | undefined;

  /** A call with a legal id, name and arguments. */
  writeCall(part: Fields, call: Pick<Answer, "id" | "name" | "arguments">): Fields;
  /** A result with its call's new id or name. */
  writeResult(part: Fields, call: Pick<Answer, "id" | "name">): Fields;
  /** The result that gives a call this answer. Without one, the call is dropped. */
  answer(call: Fields, answer: Answer): Fields | undefined;
  /** All that a result holds, between two labels, as parts of the user's. */
  quote(result: Fields, ...labels: [opening: string, closing: string]): Fields[];

  /** The API's other rules, by the code of their changes. They apply in order, after the pairing. */
  rules?: Readonly<Record<string, HistoryRule>>;
}

/** A rule from a function that gives the replacements for a message, or nothing for one that is sound. */
export function eachMessage(
  edit: (message: Fields, index: number, messages: readonly Fields[]) => Fields[] | undefined,
): HistoryRule {
  return (messages) => {
    const edits = new Map<number, Fields[]>();
    for (let index = 0; index < messages.length; index++) {
      const replacements = edit(messages[index] as Fields, index, messages);
      if (replacements) edits.set(index, replacements);
    }
    return edits;
  };
}

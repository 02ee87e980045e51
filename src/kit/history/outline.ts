// The turns, calls and results of a history, each with its place.
import { type Fields, fieldsOf, isFields, nonEmpty } from "../fields.js";
import type { HistoryForm, StoredCall } from "./form.js";

/** A part that is a call or a result. */
export interface Located {
  readonly part: Fields;
  /** Its message, and its place among that message's parts. */
  readonly index: number;
  readonly at: number;
  readonly id: string | undefined;
  /** Its id as text. A number pairs like any other id, but no API takes it. */
  readonly key: string | undefined;
  readonly name: string | undefined;
  readonly kind: string;
}

export interface CallPart extends Located {
  readonly stored: StoredCall;
  readonly turn: StoredTurn;
  /** Its result, and any that follow one that was still running. */
  readonly results: ResultPart[];
}

export interface ResultPart extends Located {
  readonly isRunning: boolean;
  /** Its call may be one that the server holds. */
  readonly mayBeHeld: boolean;
  call: CallPart | undefined;
  /** It stands right after its call's turn. */
  isAdjacent: boolean;
  /** The call that it answers a second time, if it does. */
  repeats: CallPart | undefined;
  /** It is the very same as an earlier result. */
  isCopy: boolean;
}

/** Messages of the model's that are answered together. */
export interface StoredTurn {
  readonly start: number;
  end: number;
  readonly calls: CallPart[];
}

export interface Outline {
  /** Only those with calls. */
  readonly turns: StoredTurn[];
  readonly results: ResultPart[];
  /** For each message that is not the model's: each of its parts, as a result if it is one. */
  readonly answers: (readonly (ResultPart | undefined)[] | undefined)[];
}

export function outlineOf(form: HistoryForm, messages: readonly unknown[], isServerHeld: boolean): Outline {
  const outline: Outline = { turns: [], results: [], answers: [] };
  let turn: StoredTurn | undefined;
  let isAtStart = isServerHeld;
  let followsReference = false;

  function addCall(part: unknown, message: Fields, index: number, at: number, own: StoredTurn): void {
    const stored = isFields(part) ? form.callIn(part, message, at) : undefined;
    if (!stored) return;
    const { id, name, kind = "" } = stored;
    const call = {
      part: part as Fields,
      index,
      at,
      id: nonEmpty(id),
      key: keyOf(id),
      name: nonEmpty(name),
      kind,
      stored,
      turn: own,
      results: [],
    };
    if (own.calls.push(call) === 1) outline.turns.push(own);
  }

  function addResult(part: unknown, index: number, at: number): ResultPart | undefined {
    const stored = isFields(part) ? form.resultIn(part) : undefined;
    if (!stored) return undefined;
    const { id, name, kind = "", isRunning = false } = stored;
    const mayBeHeld = isAtStart || followsReference;
    const result: ResultPart = {
      part: part as Fields,
      index,
      at,
      id: nonEmpty(id),
      key: keyOf(id),
      name: nonEmpty(name),
      kind,
      isRunning,
      mayBeHeld,
      call: undefined,
      isAdjacent: false,
      repeats: undefined,
      isCopy: false,
    };
    outline.results.push(result);
    return result;
  }

  for (let index = 0; index < messages.length; index++) {
    const message = fieldsOf(messages[index]);
    const parts = form.partsOf(message);
    if (!form.isModel(message)) {
      turn = undefined;
      outline.answers.push(parts.map((part, at) => addResult(part, index, at)));
      continue;
    }
    isAtStart = false;
    followsReference ||= form.isReference?.(message) === true;
    if (!turn || !form.continuesTurn?.(message)) turn = { start: index, end: index, calls: [] };
    turn.end = index;
    outline.answers.push(undefined);
    for (let at = 0; at < parts.length; at++) addCall(parts[at], message, index, at, turn);
  }
  return outline;
}

function keyOf(id: unknown): string | undefined {
  return typeof id === "number" ? `${id}` : nonEmpty(id);
}

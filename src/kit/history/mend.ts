import { digest } from "../../base/digest.js";
import { strayResultLabels, UNKNOWN_OUTCOME } from "../../feedback/messages.js";
import type { Dialect } from "../adapters/definitions.js";
import { nonEmpty, wrongShape } from "../fields.js";
import { textWithoutBytes } from "../output.js";
import { Draft } from "./draft.js";
import type { HistoryForm, Mended, MendOptions } from "./form.js";
import { type LegalCall, makeLegal } from "./legal-calls.js";
import { type CallPart, type Outline, outlineOf, type ResultPart, type StoredTurn } from "./outline.js";
import { pair } from "./pairing.js";

/** The whole of an adapter's `mend`: each call gets one result in its place, and each result a call or a label. */
export function mendHistory<Message>(
  dialect: Dialect,
  form: HistoryForm,
  messages: readonly Message[],
  options: MendOptions = {},
): Mended<Message> {
  if (!Array.isArray(messages)) wrongShape(`${dialect.adapter}.mend`, "an array of messages");
  const draft = new Draft(form, messages);
  const outline = outlineOf(form, messages, options.serverHeld === true);
  const pending = options.pending ? turnAtEnd(outline) : undefined;
  pair(outline, pending, takesLateResults(form));
  const mender = new Mender(dialect, form, outline, draft, options, pending);
  for (const turn of outline.turns) mender.answer(turn, makeLegal(turn, dialect, form, draft));
  for (const result of outline.results) if (!result.call) mender.keepStray(result);
  return draft.finish(options) as Mended<Message>;
}

class Mender {
  constructor(
    private readonly dialect: Dialect,
    private readonly form: HistoryForm,
    private readonly outline: Outline,
    private readonly draft: Draft,
    private readonly options: MendOptions,
    /** The last turn, if its calls are still running. */
    private readonly pending: StoredTurn | undefined,
  ) {}

  /** Leaves a turn's results where they are if all is well. Otherwise they follow it, in the order of its calls. */
  answer(turn: StoredTurn, legal: readonly LegalCall[]): void {
    const { draft } = this;
    this.markAdjacent(turn);
    let isSound = true;
    turn.calls.forEach((call, at) => {
      for (const result of call.results) this.rename(result, call, legal[at] as LegalCall);
      isSound &&= !this.isMissing(call) && !this.isMisplaced(call);
    });
    if (isSound) return;
    const written = turn.calls.flatMap((call, at) => {
      const [result] = call.results;
      if (this.isMissing(call)) return this.unknownOutcome(call, legal[at] as LegalCall);
      if (!result || !(result.isAdjacent || this.isMisplaced(call))) return [];
      if (!result.isAdjacent) draft.note("moved-result", result);
      return draft.take(result);
    });
    const next = turn.end + 1;
    const hasOwnMessage = turn.calls.some(
      ({ results: [result] }) => result?.isAdjacent && result.index === next,
    );
    draft.add(hasOwnMessage ? "first" : "after", hasOwnMessage ? next : turn.end, written);
  }

  /** A result without a call becomes text, unless the server holds its call or it only repeats another. */
  keepStray(result: ResultPart): void {
    const { draft, pending } = this;
    if (isHeld(result)) return;
    draft.note(result.repeats ? "repeated-result" : "stray-result", result);
    const quoted = result.isCopy ? [] : this.form.quote(result.part, ...strayResultLabels(markFor(result)));
    // After calls that are still running, text would come between them and their results.
    const goesBefore = pending && result.index > pending.end;
    if (goesBefore) draft.add("before", pending.start, quoted);
    draft.replace(result, goesBefore ? [] : quoted);
  }

  private isMissing({ results, stored, turn }: CallPart): boolean {
    return results.length === 0 && !stored.isOptional && turn !== this.pending;
  }

  private isMisplaced({ results, turn }: CallPart): boolean {
    const result = results[0];
    return (
      result !== undefined &&
      !result.isAdjacent &&
      (!takesLateResults(this.form) || result.index < turn.start)
    );
  }

  /** Marks the results of a turn that stand where they belong, right after it. */
  private markAdjacent(turn: StoredTurn): void {
    const { comeFirst, areTogether } = this.form.results;
    const { answers } = this.outline;
    const end = areTogether ? turn.end + 2 : answers.length;
    for (let index = turn.end + 1; index < end && answers[index]; index++) {
      for (const result of answers[index] ?? []) {
        const isText = !result || !(result.call || isHeld(result) || result.isCopy || turn === this.pending);
        if (isText && (comeFirst || !areTogether)) return;
        if (result?.call?.turn === turn) result.isAdjacent = true;
      }
    }
  }

  /** Rewrites a result whose call has a new id or name. */
  private rename(result: ResultPart, call: CallPart, { id, name }: LegalCall): void {
    const { needsNoId } = this.dialect;
    // A result may go on without an id where the API needs none.
    const ownId =
      result.id === undefined && (needsNoId || call.stored.needsNoId) ? undefined : (id ?? result.id);
    const isRenamed = call.stored.body !== undefined && name !== call.name && result.name !== undefined;
    const lacksName = result.name === undefined && this.form.results.needName;
    if (ownId === result.id && !isRenamed && !lacksName) return;
    const part = this.form.writeResult(result.part, { id: ownId, name });
    if (id === call.id && !isRenamed) this.draft.note(lacksName ? "bad-name" : "bad-id", result);
    this.draft.replace(result, [part]);
  }

  private unknownOutcome(call: CallPart, legal: LegalCall): unknown[] {
    const output = nonEmpty(this.options.result?.({ id: call.id, name: call.name ?? "" })) ?? UNKNOWN_OUTCOME;
    const part = this.form.answer(call.part, {
      ...legal,
      place: call.at,
      namespace: undefined,
      ok: false,
      output,
      blocks: undefined,
    });
    this.draft.note(part ? "missing-result" : "dropped-call", call);
    if (!part) this.draft.replace(call, []);
    return part ? [part] : [];
  }
}

/** A word that a result does not hold, so that its text cannot fake its own end and go on as the user. */
function markFor({ part }: ResultPart): string {
  const text = textWithoutBytes(part);
  let mark = digest(text);
  while (text.includes(mark)) mark = digest(mark);
  return mark;
}

/** Whether the API accepts a result anywhere after its call. */
function takesLateResults({ results }: HistoryForm): boolean {
  return !results.comeFirst && !results.areTogether;
}

function isHeld({ mayBeHeld, repeats }: ResultPart): boolean {
  return mayBeHeld && !repeats;
}

/** The last turn, if nothing but results follows it. */
function turnAtEnd({ turns, answers }: Outline): StoredTurn | undefined {
  const last = turns.at(-1);
  return last && answers.slice(last.end + 1).every((parts) => parts?.every(Boolean)) ? last : undefined;
}

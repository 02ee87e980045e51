// The edits to a history, by the indices of its input. They are made all at once, so that the time stays linear.
import { type Fields, fieldsOf, isFields } from "../fields.js";
import type { HistoryChange, HistoryForm, HistoryRule, Mended, MendOptions } from "./form.js";
import type { Located } from "./outline.js";

interface Edit {
  before: unknown[];
  first: unknown[];
  /** What replaces each part that changes. */
  parts: Map<number, unknown[]>;
  after: unknown[];
}

export class Draft {
  private readonly changes: HistoryChange[] = [];
  private readonly edits = new Map<number, Edit>();

  constructor(
    private readonly form: HistoryForm,
    private readonly input: readonly unknown[],
  ) {}

  note(code: string, { index, id }: Pick<Located, "index" | "id">): void {
    this.changes.push(id === undefined ? { code, index } : { code, index, id });
  }

  replace({ index, at }: Located, parts: unknown[]): void {
    this.editOf(index).parts.set(at, parts);
  }

  /** Removes a part, and gives it with the edits so far. */
  take(located: Located): unknown[] {
    const parts = this.edits.get(located.index)?.parts.get(located.at) ?? [located.part];
    this.replace(located, []);
    return parts;
  }

  /** Adds parts of the client's: in messages of their own before or after one, or first among its parts. */
  add(where: "before" | "first" | "after", index: number, parts: readonly unknown[]): void {
    for (const part of parts) this.editOf(index)[where].push(part);
  }

  /** The messages with these edits, and then with those of the API's own rules. */
  finish(options: MendOptions): Mended<unknown> {
    const edited = new Map(Array.from(this.edits, ([index, edit]) => [index, this.written(index, edit)]));
    let state = replaced({ messages: [...this.input], origins: undefined }, edited);
    for (const [code, rule] of Object.entries<HistoryRule>(this.form.rules ?? {})) {
      const { messages } = state;
      const edits = rule(messages.every(isFields) ? messages : messages.map(fieldsOf), options);
      for (const at of edits.keys()) this.changes.push({ code, index: state.origins?.[at] ?? at });
      state = replaced(state, edits);
    }
    return {
      messages: state.messages,
      changes: this.changes.sort((left, right) => left.index - right.index),
    };
  }

  private written(index: number, { before, first, parts, after }: Edit): unknown[] {
    const { form } = this;
    const message = fieldsOf(this.input[index]);
    const holding = (held: unknown[], holder?: Fields): unknown[] =>
      held.length > 0 ? form.withParts(held, holder) : [];
    const own =
      first.length + parts.size === 0
        ? [this.input[index]]
        : holding(
            [...first, ...form.partsOf(message).flatMap((part, at) => parts.get(at) ?? [part])],
            message,
          );
    return [...holding(before), ...own, ...holding(after)];
  }

  private editOf(index: number): Edit {
    const edit = this.edits.get(index) ?? { before: [], first: [], parts: new Map(), after: [] };
    this.edits.set(index, edit);
    return edit;
  }
}

interface State {
  messages: unknown[];
  /** For each message, the index in the input that it comes from, once those differ. */
  origins: number[] | undefined;
}

function replaced(state: State, edits: ReadonlyMap<number, readonly unknown[]>): State {
  if (edits.size === 0) return state;
  const groups = state.messages.map((message, at) => edits.get(at) ?? [message]);
  return {
    messages: groups.flat(),
    origins: groups.flatMap((group, at) => group.map(() => state.origins?.[at] ?? at)),
  };
}

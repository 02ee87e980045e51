import * as kit from "../../kit.js";
import { allCallsIn, partsOf } from "./calls.js";

/**
 * Tells whether a stream's calls come in the plain form, which every client joins as the gate does. There the calls come
 * one after another, numbered from 0, and only the first delta of each has its id and its name.
 */
export class PlainForm {
  /** A call has had a `type`. Mistral leaves it out. */
  hasType = false;
  /** A call has had a name, wherever it stood. */
  hasName = false;
  private isPlain = true;
  /** The length of each call's input, as a client that only appends would have it. */
  private readonly lengths: number[] = [];
  private isLegacy: boolean | undefined;

  /** Takes a chunk that has calls, and the index of the choice in which they began. */
  add(chunk: kit.Fields, callsChoice: unknown): void {
    const calls = allCallsIn(chunk);
    const [choice, ...others] = kit.objectsIn(chunk.choices);
    const { tool_calls } = kit.fieldsOf(choice?.delta);
    const listed = Array.isArray(tool_calls) ? tool_calls.length : 0;
    this.isLegacy ??= listed === 0;
    const isInOnePlace = this.isLegacy ? listed === 0 && calls.length === 1 : listed === calls.length;
    this.hasName ||= calls.some((call) => partsOf(call).name);
    this.hasType ||= calls.some(({ type }) => type);
    this.isPlain &&=
      isInOnePlace &&
      others.length === 0 &&
      (choice?.index ?? 0) === callsChoice &&
      calls.every((call) => this.continues(call));
  }

  /** Whether the deltas were plain, and come to these calls. */
  gives(calls: readonly { arguments?: unknown }[]): boolean {
    const lengths = calls.map((call) =>
      typeof call.arguments === "string" ? call.arguments.length : undefined,
    );
    return this.isPlain && lengths.join() === this.lengths.join();
  }

  private continues(call: kit.Fields): boolean {
    const { lengths, isLegacy } = this;
    const { name, input } = partsOf(call);
    const index = isLegacy ? 0 : call.index;
    const isFirst = index === lengths.length;
    if (typeof (input ?? "") !== "string" || (!isFirst && index !== lengths.length - 1)) return false;
    lengths.push((isFirst ? 0 : (lengths.pop() as number)) + ((input ?? "") as string).length);
    return isFirst ? Boolean(name && (call.id || isLegacy)) : !name && !call.id;
  }
}

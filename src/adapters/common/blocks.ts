import type { JsonObject } from "../../json.js";
import { strictObject, word } from "./wire.js";

/** A content block as it is being streamed. */
export interface OpenBlock {
  block: JsonObject;
  /** A call's arguments, which these providers stream as text although they otherwise send them parsed. */
  text: string;
  isStopped: boolean;
}

/** The blocks of a stream that starts, fills and stops them by index. A block that starts anew is a new block. */
export class Blocks {
  readonly all: OpenBlock[] = [];
  private readonly byIndex = new Map<unknown, OpenBlock>();

  start(index: unknown, block: JsonObject): OpenBlock {
    const open: OpenBlock = { block, text: "", isStopped: false };
    this.all.push(open);
    this.byIndex.set(index, open);
    return open;
  }

  at(index: unknown): OpenBlock | undefined {
    return this.byIndex.get(index);
  }

  addText(index: unknown, fragment: unknown): void {
    const open = this.at(index);
    if (open && fragment) open.text += word(fragment) ?? JSON.stringify(fragment);
  }

  stop(index: unknown): void {
    const open = this.at(index);
    if (open) open.isStopped = true;
  }
}

/** What the gate should read: the text as it came or, if none came, what the block started with. */
export function sentInput({ text }: OpenBlock, initial: unknown): unknown {
  return text || initial;
}

/** What the message should hold, which must be an object. Broken text is never closed to make one. */
export function storedInput({ text }: OpenBlock, initial: unknown): unknown {
  return (text ? strictObject(text) : initial) ?? {};
}

/** Stores each block's input under `key`, and gives a way to look up what the gate should read for it. */
export function settleInputs(
  blocks: readonly OpenBlock[],
  key: string,
  isCall: (block: JsonObject) => boolean,
): (block: JsonObject) => unknown {
  const sent = new Map<JsonObject, unknown>();
  for (const open of blocks) {
    if (!open.text && !isCall(open.block)) continue;
    sent.set(open.block, sentInput(open, open.block[key]));
    open.block[key] = storedInput(open, open.block[key]);
  }
  return (block) => sent.get(block);
}

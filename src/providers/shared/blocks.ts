import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";

/** A content block as it is being streamed. */
export type OpenBlock = {
  block: kit.Fields;
  /** A call's arguments, which these providers stream as text although they otherwise send them parsed. */
  text: string;
  isStopped: boolean;
  /** If it is a call: the call as it started, and its place among the calls. */
  started: { call: ToolCall; index: number } | undefined;
};

/** The blocks of a stream that starts, fills and stops them by index. A block that starts anew is a new block. */
export class Blocks {
  readonly all: OpenBlock[] = [];
  private readonly byIndex = new Map<unknown, OpenBlock>();
  private callCount = 0;

  /** @param callIn Gives the call that a block holds, if it holds one for the client. */
  constructor(
    private readonly report: kit.StreamReport,
    private readonly callIn: (block: kit.Fields) => ToolCall | undefined,
  ) {}

  start(index: unknown, block: kit.Fields): OpenBlock {
    const call = this.callIn(block);
    const started = call && { call, index: this.callCount++ };
    const open: OpenBlock = { block, text: "", isStopped: false, started };
    this.all.push(open);
    this.byIndex.set(index, open);
    if (started) this.report.call(started.index, started.call);
    return open;
  }

  at(index: unknown): OpenBlock | undefined {
    return this.byIndex.get(index);
  }

  addText(index: unknown, fragment: unknown): void {
    const open = this.at(index);
    if (!open || !fragment) return;
    const text = kit.nonEmpty(fragment) ?? JSON.stringify(fragment);
    kit.append(open, "text", text);
    if (open.started) this.report.call(open.started.index, open.started.call, text);
  }

  stop(index: unknown): void {
    const open = this.at(index);
    if (!open || open.isStopped) return;
    open.isStopped = true;
    const { started, text } = open;
    // With no deltas, the arguments are those that the block started with.
    if (started && !text) this.report.call(started.index, started.call, kit.fieldsOf(started.call.arguments));
  }
}

/** The call for the gate: with the text as it came or, if none came, with what the block started with. */
export function sentCall(
  { block, text }: OpenBlock,
  callIn: (block: kit.Fields) => ToolCall | undefined,
): ToolCall[] {
  const call = callIn(block);
  return call ? [{ ...call, arguments: text || call.arguments }] : [];
}

/** What the message should hold, which must be an object. Broken text is never closed to make one. */
export function storedInput({ text }: OpenBlock, initial: unknown): unknown {
  return (text ? kit.strictObject(text) : initial) ?? {};
}

/** The block with its input under `key`, if it has one. */
export function withInput(open: OpenBlock, key: string): kit.Fields {
  const { block, text, started } = open;
  return text || started ? { ...block, [key]: storedInput(open, block[key]) } : block;
}

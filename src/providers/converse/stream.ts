import * as kit from "../../kit.js";
import { Blocks, type OpenBlock, sentCall, storedInput } from "../shared/blocks.js";
import { joinedBytes } from "./bytes.js";
import { callIn, factsOf, isCall } from "./turn.js";

const EVENTS = /^(?:message(?:Start|Stop)|contentBlock(?:Start|Delta|Stop)|metadata|\w+Exception)$/;

export class ConverseAssembler implements kit.Assembler {
  private readonly blocks: Blocks;
  /** The pieces of an image or of redacted reasoning, joined once at the end. */
  private readonly bytes = new Map<kit.Fields, Uint8Array[]>();
  private usage: unknown;

  constructor(private readonly report: kit.StreamReport) {
    this.blocks = new Blocks(report, callIn);
  }

  add(event: kit.Fields): boolean {
    const { contentBlockStart, contentBlockDelta, contentBlockStop, messageStop, metadata } = event;
    if (kit.isFields(contentBlockStart)) {
      const members = Object.entries(kit.fieldsOf(contentBlockStart.start)).filter(([, held]) =>
        kit.isFields(held),
      );
      const block = Object.fromEntries(members.map(([key, held]) => [key, { ...(held as kit.Fields) }]));
      this.blocks.start(contentBlockStart.contentBlockIndex, block);
    }
    if (kit.isFields(contentBlockDelta))
      this.addDelta(contentBlockDelta.contentBlockIndex, kit.fieldsOf(contentBlockDelta.delta));
    if (kit.isFields(contentBlockStop)) this.blocks.stop(contentBlockStop.contentBlockIndex);
    this.report.reasons.add(kit.fieldsOf(messageStop).stopReason);
    this.usage = kit.fieldsOf(metadata).usage ?? this.usage;
    const members = Object.keys(event).filter((key) => event[key] !== undefined);
    // The SDK throws these itself, but a recording of the events may hold one.
    for (const key of members) if (key.endsWith("Exception")) this.report.reasons.fail(event[key]);
    return members.some((key) => EVENTS.test(key));
  }

  finish(isOpen: boolean): kit.TurnFacts {
    // Reasoning that was cut off has no signature, and a server call no result. The API rejects both.
    const kept = this.blocks.all.filter(
      ({ block, isStopped }) => isStopped || !isOpen || isCall(block) || "text" in block,
    );
    const calls = kept.flatMap((open) => sentCall(open, callIn));
    const content = kept.map((open) => this.completed(open)).filter((block) => Object.keys(block).length > 0);
    return factsOf({ role: "assistant", content }, calls, this.usage);
  }

  private addDelta(index: unknown, delta: kit.Fields): void {
    // Text and reasoning have no start event.
    const { block } = this.blocks.at(index) ?? this.blocks.start(index, {});
    const { text, toolUse, reasoningContent, citation, toolResult, image } = delta;
    kit.append(block, "text", text);
    this.report.words({ text, reasoning: kit.fieldsOf(reasoningContent).text });
    if (kit.isFields(citation)) kit.extend(block, "citations", [citation]);
    if (kit.isFields(toolUse)) {
      member(block, "toolUse");
      this.blocks.addText(index, toolUse.input);
    }
    if (Array.isArray(toolResult)) kit.extend(member(block, "toolResult"), "content", toolResult);
    if (kit.isFields(image)) {
      const { bytes, ...source } = kit.fieldsOf(image.source);
      Object.assign(member(member(block, "image"), "source"), source);
      if (image.error) member(block, "image").error = image.error;
      this.addBytes(block, bytes);
    }
    if (kit.isFields(reasoningContent)) {
      const reasoning = member(block, "reasoningContent");
      if (reasoningContent.redactedContent) this.addBytes(block, reasoningContent.redactedContent);
      else {
        kit.append(member(reasoning, "reasoningText"), "text", reasoningContent.text ?? "");
        kit.append(member(reasoning, "reasoningText"), "signature", reasoningContent.signature);
      }
    }
  }

  private addBytes(block: kit.Fields, piece: unknown): void {
    if (!ArrayBuffer.isView(piece)) return;
    const pieces = this.bytes.get(block) ?? [];
    pieces.push(piece as Uint8Array);
    this.bytes.set(block, pieces);
  }

  private completed(open: OpenBlock): kit.Fields {
    const { block } = open;
    const pieces = this.bytes.get(block);
    if (pieces && block.image) member(member(block, "image"), "source").bytes = joinedBytes(pieces);
    else if (pieces) member(block, "reasoningContent").redactedContent = joinedBytes(pieces);
    if (kit.isFields(block.toolUse)) block.toolUse.input = storedInput(open, block.toolUse.input);
    const { citations, text = "" } = block;
    return citations ? { citationsContent: { content: [{ text }], citations } } : block;
  }
}

/** An object field, made if it is not there yet. */
function member(block: kit.Fields, key: string): kit.Fields {
  block[key] ??= {};
  return block[key] as kit.Fields;
}

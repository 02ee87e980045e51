import { isObject, type JsonObject } from "../../json.js";
import { Blocks, type OpenBlock, sentInput, storedInput } from "../common/blocks.js";
import { type Assembler, append, extend, laterReason } from "../common/stream.js";
import type { Found } from "../common/turn.js";
import { fields, tokens } from "../common/wire.js";
import { callIn, isCall } from "./content.js";

const EVENTS = /^(?:message(?:Start|Stop)|contentBlock(?:Start|Delta|Stop)|metadata|\w+Exception)$/;

export class ConverseAssembler implements Assembler {
  private readonly blocks = new Blocks();
  /** The pieces of an image or of redacted reasoning, joined once at the end. */
  private readonly bytes = new Map<JsonObject, Uint8Array[]>();
  private finishReason: string | null = null;
  private outputTokens: number | undefined;

  add(event: JsonObject): boolean {
    const { contentBlockStart, contentBlockDelta, contentBlockStop, messageStop, metadata } = event;
    if (isObject(contentBlockStart)) {
      const members = Object.entries(fields(contentBlockStart.start)).filter(([, held]) => isObject(held));
      const block = Object.fromEntries(members.map(([key, held]) => [key, { ...(held as JsonObject) }]));
      this.blocks.start(contentBlockStart.contentBlockIndex, block);
    }
    if (isObject(contentBlockDelta))
      this.addDelta(contentBlockDelta.contentBlockIndex, fields(contentBlockDelta.delta));
    if (isObject(contentBlockStop)) this.blocks.stop(contentBlockStop.contentBlockIndex);
    this.finishReason = laterReason(this.finishReason, fields(messageStop).stopReason);
    this.outputTokens = tokens(fields(fields(metadata).usage).outputTokens) ?? this.outputTokens;
    const members = Object.keys(event).filter((key) => event[key] !== undefined);
    // The SDK throws these itself, but a recording of the events may hold one.
    if (members.some((key) => key.endsWith("Exception"))) this.finishReason = "error";
    return members.some((key) => EVENTS.test(key));
  }

  finish(): Found {
    const { finishReason, outputTokens } = this;
    // Half a thought has no signature, and half a server call no result: either would be rejected.
    const kept = this.blocks.all.filter(
      ({ block, isStopped }) => isStopped || finishReason !== null || isCall(block) || "text" in block,
    );
    const calls = kept
      .filter(({ block }) => isCall(block))
      .map((open) => callIn(open.block, sentInput(open, fields(open.block.toolUse).input ?? "")));
    const content = kept.map((open) => this.completed(open)).filter((block) => Object.keys(block).length > 0);
    const message = { role: "assistant", content };
    return { calls, message, finishReason, outputTokens, model: undefined, responseId: undefined };
  }

  private addDelta(index: unknown, delta: JsonObject): void {
    // Text and reasoning have no start event.
    const { block } = this.blocks.at(index) ?? this.blocks.start(index, {});
    const { text, toolUse, reasoningContent, citation, toolResult, image } = delta;
    append(block, "text", text);
    if (isObject(citation)) extend(block, "citations", [citation]);
    if (isObject(toolUse)) {
      member(block, "toolUse");
      this.blocks.addText(index, toolUse.input);
    }
    if (Array.isArray(toolResult)) extend(member(block, "toolResult"), "content", toolResult);
    if (isObject(image)) {
      const { bytes, ...source } = fields(image.source);
      Object.assign(member(member(block, "image"), "source"), source);
      if (image.error) member(block, "image").error = image.error;
      this.addBytes(block, bytes);
    }
    if (isObject(reasoningContent)) {
      const reasoning = member(block, "reasoningContent");
      if (reasoningContent.redactedContent) this.addBytes(block, reasoningContent.redactedContent);
      else {
        append(member(reasoning, "reasoningText"), "text", reasoningContent.text ?? "");
        append(member(reasoning, "reasoningText"), "signature", reasoningContent.signature);
      }
    }
  }

  private addBytes(block: JsonObject, piece: unknown): void {
    if (!ArrayBuffer.isView(piece)) return;
    const pieces = this.bytes.get(block) ?? [];
    pieces.push(piece as Uint8Array);
    this.bytes.set(block, pieces);
  }

  private completed(open: OpenBlock): JsonObject {
    const { block } = open;
    const pieces = this.bytes.get(block);
    if (pieces && block.image) member(member(block, "image"), "source").bytes = joined(pieces);
    else if (pieces) member(block, "reasoningContent").redactedContent = joined(pieces);
    if (isObject(block.toolUse)) block.toolUse.input = storedInput(open, block.toolUse.input);
    const { citations, text = "" } = block;
    return citations ? { citationsContent: { content: [{ text }], citations } } : block;
  }
}

/** An object field, made if it is not there yet. */
function member(block: JsonObject, key: string): JsonObject {
  block[key] ??= {};
  return block[key] as JsonObject;
}

function joined(pieces: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

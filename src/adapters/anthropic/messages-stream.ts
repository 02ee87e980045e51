import type { JsonObject } from "../../json.js";
import { endingOf } from "../../parse/finish.js";
import { Blocks, type OpenBlock, settleInputs } from "../common/blocks.js";
import { type Assembler, append, extend, laterReason, ownCopy } from "../common/stream.js";
import type { Found } from "../common/turn.js";
import { fields, objects, tokens, word } from "../common/wire.js";
import { foundIn, isCall } from "./content.js";

export class MessagesAssembler implements Assembler {
  private readonly blocks = new Blocks();
  /** The blocks that the API itself says to leave out. */
  private readonly incomplete = new Set<OpenBlock | undefined>();
  private header: JsonObject = {};
  private reason: string | null = null;
  private hasEnded = false;

  add(event: JsonObject): boolean {
    const { type, index } = event;
    if (type === "message_start") {
      this.header = { ...fields(event.message) };
      this.reason = laterReason(this.reason, this.header.stop_reason);
      for (const [at, block] of objects(this.header.content).entries()) {
        this.blocks.start(at, ownCopy(block)).isStopped = true;
      }
    } else if (type === "content_block_start") {
      const { block } = this.blocks.start(index, ownCopy(fields(event.content_block)));
      if (block.type === "fallback") this.header.model = fields(block.to).model ?? this.header.model;
    } else if (type === "content_block_delta") {
      this.addDelta(index, fields(event.delta));
    } else if (type === "content_block_stop") {
      this.blocks.stop(index);
      if (event.incomplete) this.incomplete.add(this.blocks.at(index));
    } else if (type === "message_delta") {
      this.reason = laterReason(this.reason, fields(event.delta).stop_reason);
      if (tokens(fields(event.usage).output_tokens) !== undefined) this.header.usage = event.usage;
    } else if (type === "message_stop" || type === "error") {
      this.hasEnded = true;
      if (type === "error") this.reason = type;
    } else {
      return type === "ping";
    }
    return true;
  }

  finish(): Found {
    const reason = this.hasEnded ? this.reason : null;
    const kept = this.blocks.all.filter((open) => {
      // An unfinished call is still answered, so that the model learns why it did not run.
      if (isCall(open.block)) return true;
      // Half a thought has no signature, and half a server call no result: either would be rejected.
      return !this.incomplete.has(open) && (open.isStopped || reason !== null || open.block.type === "text");
    });
    const inputOf = settleInputs(kept, "input", isCall);
    const content = kept.map(({ block }) => block);
    return foundIn(content, this.header, this.withIncompleteCalls(reason, kept), inputOf);
  }

  private addDelta(index: unknown, { type, ...delta }: JsonObject): void {
    const block = this.blocks.at(index)?.block ?? {};
    if (type === "input_json_delta") this.blocks.addText(index, delta.partial_json);
    else if (type === "citations_delta") extend(block, "citations", [delta.citation]);
    else if (type === "text_delta") append(block, "text", delta.text);
    else if (type === "thinking_delta") append(block, "thinking", delta.thinking);
    else if (type === "signature_delta") append(block, "signature", delta.signature);
    else if (word(type) === `${block.type}_delta`) Object.assign(block, delta);
  }

  /** A call marked incomplete must not run, whatever the stop reason and however well its text parses. */
  private withIncompleteCalls(reason: string | null, kept: OpenBlock[]): string | null {
    const handover = kept.findLastIndex(({ block }) => block.type === "fallback");
    const calls = kept.slice(handover + 1).filter(({ block }) => isCall(block));
    const first = calls.findIndex((open) => this.incomplete.has(open));
    if (first === -1) return reason;
    if (first < calls.length - 1) return null;
    return endingOf({ finishReason: reason }) === "normal" ? "incomplete" : reason;
  }
}

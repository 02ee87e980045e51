import * as kit from "../../kit.js";
import { Blocks, type OpenBlock, sentCall, withInput } from "../shared/blocks.js";
import { withCounts } from "../shared/usage.js";
import { type Carried, callIn, carriedBy, factsOf, firstCounted, isCall } from "./turn.js";

export class MessagesAssembler implements kit.Assembler {
  readonly carried: Carried = {};
  private readonly blocks: Blocks;
  /** The blocks that the API itself marks as incomplete. */
  private readonly incomplete = new Set<OpenBlock | undefined>();
  private header: kit.Fields = {};
  /** They count only once `message_stop` has come. */
  private readonly stopReasons: unknown[] = [];

  constructor(private readonly report: kit.StreamReport) {
    this.blocks = new Blocks(report, callIn);
  }

  add(event: kit.Fields): boolean {
    const { type, index } = event;
    if (type === "message_start") {
      this.header = { ...kit.fieldsOf(event.message) };
      this.noteEnd(this.header);
      for (const [at, block] of kit.objectsIn(this.header.content).entries()) {
        this.blocks.start(at, kit.ownCopy(block));
        this.blocks.stop(at);
        this.noteWords(block);
      }
    } else if (type === "content_block_start") {
      const { block } = this.blocks.start(index, kit.ownCopy(kit.fieldsOf(event.content_block)));
      this.noteWords(block);
      if (block.type === "fallback") this.header.model = kit.fieldsOf(block.to).model ?? this.header.model;
    } else if (type === "content_block_delta") {
      this.addDelta(index, kit.fieldsOf(event.delta));
      this.noteWords(kit.fieldsOf(event.delta));
    } else if (type === "content_block_stop") {
      this.blocks.stop(index);
      if (event.incomplete) this.incomplete.add(this.blocks.at(index));
    } else if (type === "message_delta") {
      this.noteEnd(kit.fieldsOf(event.delta));
      this.header.usage = withCounts(this.header.usage, event.usage);
    } else if (type === "message_stop") {
      for (const reason of this.stopReasons) this.report.reasons.add(reason);
    } else if (type === "error" || event.error) {
      this.report.reasons.fail(event);
    } else {
      return type === "ping";
    }
    return true;
  }

  /** The results of a program's calls are rejected without its container, whose id comes last. */
  awaitsMore(): boolean {
    return !this.carried.container && this.blocks.all.some(({ block }) => kit.fieldsOf(block.caller).tool_id);
  }

  finish(isOpen: boolean): kit.TurnFacts {
    const kept = this.blocks.all.filter((open) => {
      // An unfinished call is still answered, so that the model learns why it did not run.
      if (isCall(open.block)) return true;
      // A thinking block that was cut off has no signature, and a server call no result. The API rejects both.
      return !this.incomplete.has(open) && (open.isStopped || !isOpen || open.block.type === "text");
    });
    const content = kept.map((open) => withInput(open, "input"));
    const calls = kept
      .slice(firstCounted(content))
      .flatMap((open) =>
        sentCall(open, callIn).map((call) =>
          this.incomplete.has(open) ? { ...call, unfinished: true } : call,
        ),
      );
    return factsOf(content, calls, this.header);
  }

  private noteWords({ text, thinking }: kit.Fields): void {
    this.report.words({ text, reasoning: thinking });
  }

  private noteEnd(fields: kit.Fields): void {
    this.stopReasons.push(fields.stop_reason);
    Object.assign(this.carried, carriedBy(fields));
  }

  private addDelta(index: unknown, { type, ...delta }: kit.Fields): void {
    const block = this.blocks.at(index)?.block ?? {};
    if (type === "input_json_delta") this.blocks.addText(index, delta.partial_json);
    else if (type === "citations_delta") kit.extend(block, "citations", [delta.citation]);
    else if (type === "text_delta") kit.append(block, "text", delta.text);
    else if (type === "thinking_delta") kit.append(block, "thinking", delta.thinking);
    else if (type === "signature_delta") kit.append(block, "signature", delta.signature);
    else if (type === `${block.type}_delta`) Object.assign(block, delta);
  }
}

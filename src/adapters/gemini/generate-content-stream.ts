import type { JsonObject } from "../../json.js";
import { endingOf } from "../../parse/finish.js";
import { type Assembler, append, laterReason } from "../common/stream.js";
import type { Found } from "../common/turn.js";
import { fields, firstChoice, objects, tokens } from "../common/wire.js";
import { foundIn, isCall, reasonIn } from "./candidate.js";
import { PartialArgs } from "./partial-args.js";

/** A call that arrives in pieces. */
interface Pieced {
  part: JsonObject;
  args: PartialArgs;
  isOpen: boolean;
}

export class GenerateContentAssembler implements Assembler {
  private readonly parts: JsonObject[] = [];
  private readonly pieced: Pieced[] = [];
  private readonly header: JsonObject = {};
  private reason: string | null = null;

  add(chunk: JsonObject): boolean {
    const { candidates, usageMetadata, promptFeedback } = chunk;
    this.header.modelVersion ||= chunk.modelVersion;
    this.header.responseId ||= chunk.responseId;
    const { candidatesTokenCount, thoughtsTokenCount } = fields(usageMetadata);
    if (tokens(candidatesTokenCount, thoughtsTokenCount) !== undefined)
      this.header.usageMetadata = usageMetadata;
    const candidate = firstChoice(candidates);
    const parts = objects(fields(candidate?.content).parts);
    for (const part of parts) this.addPart(part);
    // A reason does not vouch for calls that come after it.
    if (parts.some(isCall) && endingOf({ finishReason: this.reason }) === "normal") this.reason = null;
    const reason = reasonIn(candidate, chunk);
    if (reason !== "FINISH_REASON_UNSPECIFIED") this.reason = laterReason(this.reason, reason);
    return Boolean(candidates ?? usageMetadata ?? promptFeedback ?? chunk.modelVersion);
  }

  finish(): Found {
    const unfinished = this.pieced.filter(({ isOpen, args }) => isOpen || !args.isWhole);
    const isLastCut =
      unfinished.length === 1 &&
      unfinished[0]?.part === this.parts.findLast(isCall) &&
      endingOf({ finishReason: this.reason }) === "cut";
    const reason = unfinished.length === 0 || isLastCut ? this.reason : null;
    return foundIn({ role: "model", parts: this.parts }, this.header, reason);
  }

  private addPart(part: JsonObject): void {
    const last = this.parts.at(-1);
    if (isCall(part)) this.addCall(part);
    else if (last && isPlainText(last) && isPlainText(part) && !last.thought === !part.thought) {
      append(last, "text", part.text);
    } else this.parts.push({ ...part });
  }

  private addCall(part: JsonObject): void {
    const { willContinue, partialArgs, ...call } = fields(part.functionCall);
    let current = this.pieced.at(-1);
    if (call.name || !current?.isOpen) {
      if (!willContinue && !partialArgs) {
        this.parts.push(part);
        return;
      }
      const args = new PartialArgs();
      current = { part: { ...part, functionCall: { args: args.value, ...call } }, args, isOpen: true };
      this.pieced.push(current);
      this.parts.push(current.part);
    }
    if (part.thoughtSignature) current.part.thoughtSignature ??= part.thoughtSignature;
    // Whole arguments beside pieces have two readings, which an unplaceable piece records.
    if (call.args && (partialArgs || willContinue || !call.name)) current.args.add({});
    for (const piece of objects(partialArgs)) current.args.add(piece);
    current.isOpen = Boolean(willContinue);
  }
}

/** A part with a signature must go back exactly as it came, so it is never joined to another. */
function isPlainText(part: JsonObject): boolean {
  return (
    typeof part.text === "string" && Object.keys(part).every((key) => key === "text" || key === "thought")
  );
}

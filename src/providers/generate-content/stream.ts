import type { ToolCall } from "../../index.js";
import * as kit from "../../kit.js";
import { withCounts } from "../shared/usage.js";
import { PartialArgs } from "./partial-args.js";
import { blockReason, callIn, factsOf, isCall } from "./turn.js";

/** A call that arrives in pieces. */
interface Pieced {
  part: kit.Fields;
  args: PartialArgs;
  isOpen: boolean;
  /** Its place among the calls. */
  index: number;
}

export class GenerateContentAssembler implements kit.Assembler {
  private readonly parts: kit.Fields[] = [];
  private readonly pieced: Pieced[] = [];
  private readonly header: kit.Fields = {};
  private callCount = 0;
  private hasAlternatives = false;

  constructor(private readonly report: kit.StreamReport) {}

  add(chunk: kit.Fields): boolean {
    const { candidates, usageMetadata, promptFeedback } = chunk;
    this.header.modelVersion ||= chunk.modelVersion;
    this.header.responseId ||= chunk.responseId;
    this.header.usageMetadata = withCounts(this.header.usageMetadata, usageMetadata);
    this.hasAlternatives ||= kit.hasAlternatives(candidates);
    for (const { content, finishReason } of kit.firstAnswer(candidates)) {
      for (const part of kit.objectsIn(kit.fieldsOf(content).parts)) this.addPart(part);
      // That is how the API writes "none".
      if (finishReason !== "FINISH_REASON_UNSPECIFIED") this.report.reasons.add(finishReason);
    }
    this.report.reasons.add(blockReason(chunk));
    return Boolean(candidates ?? usageMetadata ?? promptFeedback ?? chunk.modelVersion);
  }

  finish(): kit.TurnFacts {
    const facts = factsOf({ role: "model", parts: this.parts }, this.header, this.hasAlternatives);
    for (const { isOpen, args, index } of this.pieced)
      if (isOpen || !args.isWhole) (facts.calls[index] as ToolCall).unfinished = true;
    return facts;
  }

  private addPart(part: kit.Fields): void {
    const last = this.parts.at(-1);
    this.report.words(part.thought ? { reasoning: part.text } : { text: part.text });
    if (isCall(part)) this.addCall(part);
    else if (last && isPlainText(last) && isPlainText(part) && !last.thought === !part.thought) {
      kit.append(last, "text", part.text);
    } else this.parts.push({ ...part });
  }

  private addCall(part: kit.Fields): void {
    const { willContinue, partialArgs, ...call } = kit.fieldsOf(part.functionCall);
    let current = this.pieced.at(-1);
    if (call.name || !current?.isOpen) {
      if (!willContinue && !partialArgs) {
        this.parts.push(part);
        this.report.call(this.callCount++, callIn(part), call.args ?? {});
        return;
      }
      const args = new PartialArgs();
      current = {
        part: { ...part, functionCall: { args: args.value, ...call } },
        args,
        isOpen: true,
        index: this.callCount++,
      };
      this.pieced.push(current);
      this.parts.push(current.part);
    }
    if (part.thoughtSignature) current.part.thoughtSignature ??= part.thoughtSignature;
    // Whole arguments beside pieces have two readings.
    if (call.args && (partialArgs || willContinue || !call.name)) current.args.markBroken();
    for (const piece of kit.objectsIn(partialArgs)) current.args.add(piece);
    current.isOpen = Boolean(willContinue);
    const isWhole = !current.isOpen && current.args.isWhole;
    this.report.call(current.index, callIn(current.part), isWhole ? current.args.value : undefined);
  }
}

/** A part with a signature must go back exactly as it came, so it is never joined to another. */
function isPlainText(part: kit.Fields): boolean {
  return (
    typeof part.text === "string" && Object.keys(part).every((key) => key === "text" || key === "thought")
  );
}

import type { Assembler, StreamReport, TurnFacts } from "../../kit.js";
import { append, extend, type Fields, fieldsOf, isFields, nonEmpty, objectsIn, ownCopy } from "../../kit.js";
import { Blocks, sentCall, withInput } from "../shared/blocks.js";
import { callIn, factsOf, isCall, modelSteps } from "./turn.js";

export class InteractionsAssembler implements Assembler {
  private readonly steps: Blocks;
  private interaction: Fields = {};

  constructor(private readonly report: StreamReport) {
    this.steps = new Blocks(report, callIn);
  }

  add(event: Fields): boolean {
    const { event_type: type, index } = event;
    this.interaction = {
      ...this.interaction,
      ...(isFields(event.usage) && { usage: event.usage }),
      ...fieldsOf(event.interaction),
    };
    if (type === "step.start") this.steps.start(index, ownStep(fieldsOf(event.step)));
    else if (type === "step.delta") this.addDelta(index, fieldsOf(event.delta));
    else if (type === "step.stop") this.steps.stop(index);
    else if (type === "error") this.report.reasons.fail();
    else if (type === "interaction.completed") this.complete(fieldsOf(event.interaction));
    return typeof type === "string";
  }

  finish(isOpen: boolean): TurnFacts {
    // A thought that was cut off has no signature, and a server call no result.
    const kept = this.steps.all.filter(
      ({ block, isStopped }) => isStopped || !isOpen || isCall(block) || block.type === "model_output",
    );
    const steps = modelSteps(kept.map((open) => withInput(open, "arguments")));
    const calls = kept.slice(kept.length - steps.length).flatMap((open) => sentCall(open, callIn));
    return factsOf(steps, this.interaction, calls);
  }

  /** A stream may send its steps only here. */
  private complete({ steps, status }: Fields): void {
    for (const [index, step] of (this.steps.all.length === 0 ? modelSteps(objectsIn(steps)) : []).entries()) {
      this.steps.start(index, ownStep(step));
      this.steps.stop(index);
    }
    this.report.reasons.add(status).end();
  }

  private addDelta(index: unknown, delta: Fields): void {
    const step = this.steps.at(index)?.block ?? {};
    const { type, ...rest } = delta;
    if (type === "arguments_delta") this.steps.addText(index, delta.arguments);
    else if (type === "thought_signature") append(step, "signature", delta.signature);
    else if (type === "thought_summary") addContent(step, "summary", fieldsOf(delta.content));
    else if (type === "text_annotation_delta")
      extend(lastOf(step.content), "annotations", objectsIn(delta.annotations));
    else if (step.type === "model_output") addContent(step, "content", delta);
    else if (nonEmpty(type) === step.type) Object.assign(step, rest);
  }
}

/** A copy whose pieces of content can be added to as well. */
function ownStep(step: Fields): Fields {
  const copy = ownCopy(step);
  for (const key of ["content", "summary"])
    if (Array.isArray(step[key])) copy[key] = objectsIn(step[key]).map(ownCopy);
  return copy;
}

function lastOf(list: unknown): Fields {
  return fieldsOf(Array.isArray(list) ? list.at(-1) : undefined);
}

function addContent(step: Fields, key: string, content: Fields): void {
  const last = lastOf(step[key]);
  if (content.type === "text" && last.type === "text" && !content.annotations)
    append(last, "text", content.text);
  else if (content.type) extend(step, key, [ownCopy(content)]);
}

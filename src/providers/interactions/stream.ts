import * as kit from "../../kit.js";
import { Blocks, sentCall, withInput } from "../shared/blocks.js";
import { callIn, factsOf, isCall, modelSteps, wordsIn } from "./turn.js";

export class InteractionsAssembler implements kit.Assembler {
  private readonly steps: Blocks;
  private interaction: kit.Fields = {};

  constructor(private readonly report: kit.StreamReport) {
    this.steps = new Blocks(report, callIn);
  }

  add(event: kit.Fields): boolean {
    const { event_type: type, index } = event;
    this.interaction = {
      ...this.interaction,
      ...(kit.isFields(event.usage) && { usage: event.usage }),
      ...kit.fieldsOf(event.interaction),
    };
    if (type === "step.start") this.start(index, kit.fieldsOf(event.step));
    else if (type === "step.delta") this.addDelta(index, kit.fieldsOf(event.delta));
    else if (type === "step.stop") this.steps.stop(index);
    else if (type === "error") this.report.reasons.fail(event);
    else if (type === "interaction.completed") this.complete(kit.fieldsOf(event.interaction));
    return typeof type === "string";
  }

  finish(isOpen: boolean): kit.TurnFacts {
    // A thought that was cut off has no signature, and a server call no result.
    const kept = this.steps.all.filter(
      ({ block, isStopped }) => isStopped || !isOpen || isCall(block) || block.type === "model_output",
    );
    const steps = modelSteps(kept.map((open) => withInput(open, "arguments")));
    const calls = kept.slice(kept.length - steps.length).flatMap((open) => sentCall(open, callIn));
    return factsOf(steps, this.interaction, calls);
  }

  private start(index: unknown, step: kit.Fields): void {
    this.steps.start(index, ownStep(step));
    this.report.words(wordsIn([step]));
  }

  /** A stream may send its steps only here. */
  private complete({ steps, status }: kit.Fields): void {
    for (const [index, step] of (this.steps.all.length === 0
      ? modelSteps(kit.objectsIn(steps))
      : []
    ).entries()) {
      this.start(index, step);
      this.steps.stop(index);
    }
    this.report.reasons.add(status).end();
  }

  private addDelta(index: unknown, delta: kit.Fields): void {
    const step = this.steps.at(index)?.block ?? {};
    const { type, ...rest } = delta;
    this.report.words(wordsIn([{ type: step.type, content: [delta], summary: [delta.content] }]));
    if (type === "arguments_delta") this.steps.addText(index, delta.arguments);
    else if (type === "thought_signature") kit.append(step, "signature", delta.signature);
    else if (type === "thought_summary") addContent(step, "summary", kit.fieldsOf(delta.content));
    else if (type === "text_annotation_delta")
      kit.extend(lastOf(step.content), "annotations", kit.objectsIn(delta.annotations));
    else if (step.type === "model_output") addContent(step, "content", delta);
    else if (kit.nonEmpty(type) === step.type) Object.assign(step, rest);
  }
}

/** A copy whose pieces of content can be added to as well. */
function ownStep(step: kit.Fields): kit.Fields {
  const copy = kit.ownCopy(step);
  for (const key of ["content", "summary"])
    if (Array.isArray(step[key])) copy[key] = kit.objectsIn(step[key]).map(kit.ownCopy);
  return copy;
}

function lastOf(list: unknown): kit.Fields {
  return kit.fieldsOf(Array.isArray(list) ? list.at(-1) : undefined);
}

function addContent(step: kit.Fields, key: string, content: kit.Fields): void {
  const last = lastOf(step[key]);
  if (content.type === "text" && last.type === "text" && !content.annotations)
    kit.append(last, "text", content.text);
  else if (content.type) kit.extend(step, key, [kit.ownCopy(content)]);
}

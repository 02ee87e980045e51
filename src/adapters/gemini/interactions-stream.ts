import { isObject, type JsonObject } from "../../json.js";
import { Blocks, settleInputs } from "../common/blocks.js";
import { type Assembler, append, extend, laterReason, ownCopy } from "../common/stream.js";
import type { Found } from "../common/turn.js";
import { fields, objects, word } from "../common/wire.js";
import { foundIn, isCall, modelSteps } from "./steps.js";

export class InteractionsAssembler implements Assembler {
  private readonly steps = new Blocks();
  private interaction: JsonObject = {};
  private status: string | null = null;

  add(event: JsonObject): boolean {
    const { event_type: type, index } = event;
    this.interaction = {
      ...this.interaction,
      ...(isObject(event.usage) && { usage: event.usage }),
      ...fields(event.interaction),
    };
    if (type === "step.start") this.steps.start(index, ownStep(fields(event.step)));
    else if (type === "step.delta") this.addDelta(index, fields(event.delta));
    else if (type === "step.stop") this.steps.stop(index);
    else if (type === "error") this.status = type;
    else if (type === "interaction.completed") {
      this.status = laterReason(this.status, fields(event.interaction).status ?? "completed");
    }
    return typeof type === "string";
  }

  finish(): Found {
    const { status, interaction } = this;
    if (this.steps.all.length === 0) {
      return foundIn(modelSteps(objects(interaction.steps)), interaction, status, (step) => step.arguments);
    }
    // Half a thought has no signature, and half a server call no result.
    const kept = this.steps.all.filter(
      ({ block, isStopped }) =>
        isStopped || status !== null || isCall(block) || block.type === "model_output",
    );
    const argumentsOf = settleInputs(kept, "arguments", isCall);
    return foundIn(modelSteps(kept.map(({ block }) => block)), interaction, status, argumentsOf);
  }

  private addDelta(index: unknown, delta: JsonObject): void {
    const step = this.steps.at(index)?.block ?? {};
    const { type, ...rest } = delta;
    if (type === "arguments_delta") this.steps.addText(index, delta.arguments);
    else if (type === "thought_signature") append(step, "signature", delta.signature);
    else if (type === "thought_summary") addContent(step, "summary", fields(delta.content));
    else if (type === "text_annotation_delta")
      extend(lastOf(step.content), "annotations", objects(delta.annotations));
    else if (step.type === "model_output") addContent(step, "content", delta);
    else if (word(type) === step.type) Object.assign(step, rest);
  }
}

/** A copy whose pieces of content can be added to as well. */
function ownStep(step: JsonObject): JsonObject {
  const copy = ownCopy(step);
  for (const key of ["content", "summary"])
    if (Array.isArray(step[key])) copy[key] = objects(step[key]).map(ownCopy);
  return copy;
}

function lastOf(list: unknown): JsonObject {
  return fields(Array.isArray(list) ? list.at(-1) : undefined);
}

function addContent(step: JsonObject, key: string, content: JsonObject): void {
  const last = lastOf(step[key]);
  if (content.type === "text" && last.type === "text" && !content.annotations)
    append(last, "text", content.text);
  else if (content.type) extend(step, key, [ownCopy(content)]);
}

import * as kit from "../../kit.js";
import { overlay } from "../shared/overlay.js";
import { throwKeptError } from "./failed-request.js";
import { type ModelCall, noticeOutput, type StepOutput, saidIn } from "./model-call.js";
import { emptyFinish, failedFinish, type Generated, type Model, type Params, type Part } from "./protocol.js";
import { gatedStream, observedStream, openStream, partsOf, streamOf } from "./stream.js";

const INNER = /* @__PURE__ */ Symbol.for("toolgate.model");

export function isGated(model: unknown): boolean {
  return withoutGate(model) !== model;
}

export function withoutGate<Given>(model: Given): Given {
  return (Reflect.get(kit.fieldsOf(model), INNER) as Given | undefined) ?? model;
}

/**
 * The model behind the gate. It is an overlay, since Mastra tests a model's class and reads fields of its own.
 * After a round that stopped, its answer is the notice, and the model is not asked.
 */
export function gatedModel(model: Model, callFor: (params: Params) => ModelCall): Model {
  return overlay(model, {
    [INNER]: model,
    doGenerate: (params: Params) => generate(model, callFor(params)),
    async doStream(params: Params) {
      throwKeptError(params);
      return stream(model, callFor(params));
    },
  });
}

async function generate(model: Model, step: ModelCall): Promise<Partial<Generated>> {
  if (step.notice) return generated(noticeOutput(step.notice, step.params, emptyFinish(model)));
  for (;;) {
    let failure: { error: unknown } | undefined;
    const result = await Promise.resolve(model.doGenerate(step.params)).catch((error: unknown): Generated => {
      const finish = failedFinish(model, error);
      if (!finish || !step.wantsCalls) throw error;
      failure = { error };
      return { ...finish, content: [], warnings: [] };
    });
    if (result.stream && !result.content) return { ...result, stream: checked(result.stream, model, step) };
    const output = await step.entry.enforce(() =>
      step.conclude(result.content, saidIn(result.content), result, false),
    );
    if (output === "retry") continue;
    if (output) return generated(output, result);
    if (failure) throw failure.error;
    return result;
  }
}

async function stream(model: Model, step: ModelCall): ReturnType<typeof openStream> {
  if (step.notice)
    return { stream: streamOf(partsOf(noticeOutput(step.notice, step.params, emptyFinish(model)))) };
  const result = await openStream(model, step);
  return { ...result, stream: checked(result.stream, model, step) };
}

function checked(parts: ReadableStream<Part>, model: Model, step: ModelCall): ReadableStream<Part> {
  return (step.entry.isObserving ? observedStream : gatedStream)(parts, model, step);
}

/** Mastra's own models give their content as a stream too. That copy is made anew, from what was checked. */
function generated({ parts, notice, ...finish }: StepOutput, original?: Generated): Generated {
  const text = parts.some(({ type }) => type === "text") ? `\n\n${notice}` : notice;
  const content = notice ? [...parts, { type: "text", text }] : parts;
  const result = { warnings: [], ...original, ...finish, content };
  const isFromModel = original?.response !== undefined || (original?.content.length ?? 0) > 0;
  return isFromModel && !original?.stream ? result : { ...result, stream: streamOf(streamed(result)) };
}

function* streamed({ content, warnings, response, stream: _, ...finish }: Generated): Generator<Part> {
  yield { type: "stream-start", warnings };
  yield {
    type: "response-metadata",
    id: response?.id,
    modelId: response?.modelId,
    timestamp: response?.timestamp,
  };
  for (const [index, part] of content.entries()) {
    const { type, text: delta, providerMetadata } = part;
    if (type !== "text" && type !== "reasoning") yield part;
    else
      for (const step of ["start", "delta", "end"])
        yield {
          type: `${type}-${step}`,
          id: `${type}-${index}`,
          providerMetadata,
          ...(step === "delta" && { delta }),
        };
  }
  yield { ...finish, type: "finish" };
}

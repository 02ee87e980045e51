import { emptyFinish, type Generated, type Model, type Params, type Part } from "./protocol.js";
import { noticeOutcome, type Outcome, type Step, saidIn } from "./step.js";
import { gatedStream, observedStream, partsOf, streamOf } from "./stream.js";

/**
 * The model behind the gate. `wrapLanguageModel` would do, but it ties the result to one version of the SDK.
 * After a round that stopped, its answer is the notice, and the model is not asked.
 */
export function gatedModel(model: Model, stepFor: (params: Params) => Step): Model {
  const noticeOf = (step: Step): Outcome | undefined =>
    step.notice ? noticeOutcome(step.notice, step.params, emptyFinish(model)) : undefined;
  const checked = (stream: ReadableStream<Part>, step: Step): ReadableStream<Part> =>
    (step.entry.isObserving ? observedStream : gatedStream)(stream, model, step);

  return {
    specificationVersion: model.specificationVersion,
    provider: model.provider,
    modelId: model.modelId,
    get supportedUrls() {
      return model.supportedUrls;
    },

    async doGenerate(params) {
      const step = stepFor(params);
      const stopped = noticeOf(step);
      if (stopped) return { warnings: [], ...generated(stopped) };
      for (;;) {
        const { stream, ...result } = await model.doGenerate(step.params);
        // A result that also has a stream holds its calls twice, and only the copy that was checked may go on.
        if (stream && !result.content) return { ...result, stream: checked(stream, step) };
        const conclude = (): Promise<Outcome | undefined> =>
          step.conclude(result.content, saidIn(result.content), result, false);
        if (step.entry.isObserving)
          return step.entry.observe(conclude).then(() => ({ ...result, ...(stream && { stream }) }));
        const outcome = await conclude();
        if (outcome) return { ...result, ...generated(outcome) };
      }
    },

    async doStream(params) {
      const step = stepFor(params);
      const stopped = noticeOf(step);
      if (stopped) return { stream: streamOf(partsOf(stopped)) };
      const result = await model.doStream(step.params);
      return { ...result, stream: checked(result.stream, step) };
    },
  };
}

function generated({ parts, notice, ...finish }: Outcome): Omit<Generated, "warnings"> {
  if (!notice) return { ...finish, content: parts };
  const text = parts.some(({ type }) => type === "text") ? `\n\n${notice}` : notice;
  return { ...finish, content: [...parts, { type: "text", text }] };
}

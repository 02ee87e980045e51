import { lastNote } from "./held.js";
import { type Ending, isClientCall, type Model, type Params, type Part } from "./protocol.js";
import { reasonOf, type Setting, Step } from "./step.js";
import { gatedStream, textParts } from "./stream.js";

const STOPPED: Ending = {
  finishReason: { unified: "stop", raw: undefined },
  usage: { inputTokens: { total: 0 }, outputTokens: { total: 0 } },
};

/**
 * The model behind the gate. `wrapLanguageModel` would do, but it ties the result to one version of the SDK.
 * If the loop goes on after a round that stopped, the answer is the notice, and the model is not asked.
 */
export function gatedModel(model: Model, settingFor: (params: Params) => Promise<Setting>): Model {
  return {
    specificationVersion: model.specificationVersion,
    provider: model.provider,
    modelId: model.modelId,
    get supportedUrls() {
      return model.supportedUrls;
    },

    async doGenerate(params) {
      const stopped = lastNote(params.prompt)?.notice;
      if (stopped) return { ...STOPPED, content: [{ type: "text", text: stopped }], warnings: [] };
      const step = new Step(params, await settingFor(params));
      for (;;) {
        const result = await model.doGenerate(step.params);
        const outcome = await step.conclude(result.content, result, reasonOf(result));
        if (!outcome) continue;
        const { parts, notice, ...ending } = outcome;
        return { ...result, ...ending, content: notice ? withNotice(parts, notice) : parts };
      }
    },

    async doStream(params) {
      const stopped = lastNote(params.prompt)?.notice;
      if (stopped) return { stream: streamOf([...textParts(stopped), { type: "finish", ...STOPPED }]) };
      const step = new Step(params, await settingFor(params));
      const result = await model.doStream(step.params);
      return { ...result, stream: gatedStream(result.stream, model, step) };
    },
  };
}

/** It goes before the calls, since Anthropic rejects text between a call and its result. */
function withNotice(parts: Part[], notice: string): Part[] {
  const first = parts.findIndex(isClientCall);
  const text = parts.some(({ type }) => type === "text") ? `\n\n${notice}` : notice;
  return parts.toSpliced(first === -1 ? parts.length : first, 0, { type: "text", text });
}

function streamOf(parts: Part[]): ReadableStream<Part> {
  return new ReadableStream({
    start(controller) {
      for (const part of parts) controller.enqueue(part);
      controller.close();
    },
  });
}

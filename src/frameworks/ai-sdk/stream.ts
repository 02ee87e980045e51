import { append } from "../../adapters/common/stream.js";
import { type Ending, isClientCall, type Model, type Part } from "./protocol.js";
import { reasonOf, type Step } from "./step.js";

const LIVE = /^(?:tool-input-|raw$|ping$|error$)/;
const DROPPED: Ending = {
  finishReason: { unified: "other", raw: undefined },
  usage: { inputTokens: {}, outputTokens: {} },
};

export function textParts(delta: string): Part[] {
  const id = "toolgate-notice";
  return [
    { type: "text-start", id },
    { type: "text-delta", id, delta },
    { type: "text-end", id },
  ];
}

/** The model's stream, with its calls kept back until it has ended and the gate has decided. */
export function gatedStream(first: ReadableStream<Part>, model: Model, step: Step): ReadableStream<Part> {
  let reader = first.getReader();
  let isCancelled = false;

  async function* parts(): AsyncGenerator<Part> {
    let hasText = false;
    for (let isRetry = false; ; isRetry = true) {
      const kept: Part[] = [];
      const started = new Map<unknown, Part>();
      let finish: (Part & Ending) | undefined;
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        const part = read.value;
        track(started, part);
        hasText ||= part.type === "text-delta";
        if (part.type === "finish") finish = part as Part & Ending;
        // What follows a call waits with it, so that reasoning keeps its place. Arguments still stream live.
        else if (isClientCall(part) || (kept.length > 0 && !LIVE.test(part.type))) kept.push(part);
        else if (!isRetry || part.type !== "stream-start") yield part;
      }
      if (isCancelled) return;

      const unfinished = unfinishedCalls(started, kept);
      const reason = (finish && reasonOf(finish)) ?? null;
      const isVouched = unfinished.length === 0 || finish?.finishReason.unified === "length";
      const outcome = await step.conclude(
        [...kept, ...unfinished],
        finish ?? DROPPED,
        isVouched ? reason : null,
      );
      if (!outcome) {
        reader = (await model.doStream(step.params)).stream.getReader();
        continue;
      }
      const { notice, parts, ...ending } = outcome;
      if (notice) yield* textParts(hasText ? `\n\n${notice}` : notice);
      yield* parts;
      if (finish || parts.length > 0) yield { ...finish, type: "finish", ...ending };
      return;
    }
  }

  const source = parts();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await source.next();
      if (isCancelled) return;
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel(reason) {
      isCancelled = true;
      return reader.cancel(reason);
    },
  });
}

function track(started: Map<unknown, Part>, { type, id, toolName, delta, providerExecuted }: Part): void {
  if (type === "tool-input-start" && !providerExecuted) {
    started.set(id, { type: "tool-call", toolCallId: id, toolName, input: "" });
  } else if (type === "tool-input-delta") {
    append(started.get(id) ?? {}, "input", delta);
  }
}

/** Some providers say nothing more of a call that was cut. It spoils its round, and the model should hear of it. */
function unfinishedCalls(started: Map<unknown, Part>, kept: Part[]): Part[] {
  const sent = kept.filter(isClientCall).map(({ toolCallId }) => toolCallId);
  if (started.size <= sent.length) return [];
  for (const id of sent) started.delete(id);
  return [...started.values()];
}

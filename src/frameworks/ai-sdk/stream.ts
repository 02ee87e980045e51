import * as kit from "../../kit.js";
import { keepForNextStep } from "./failed-request.js";
import { type ModelCall, noteOutput, type Said, type StepOutput } from "./model-call.js";
import { emptyFinish, type Finish, failedFinish, isClientCall, type Model, type Part } from "./protocol.js";

const LIVE = /^(?:tool-input-start|tool-input-delta|ping|error)$/;

/** What has passed of one response's stream. */
class Response {
  readonly said: Said = { text: "", reasoning: "", otherCalls: [] };
  /** The calls, and what came after the first of them. */
  readonly kept: Part[] = [];
  finish: (Part & Finish) | undefined;
  private readonly started = new Map<unknown, Part>();

  /** The calls of a Chat stream as they came. The provider gives a call whose id is taken a new one. */
  private readonly wire = new kit.CallDeltas();
  private failure: Finish | undefined;

  constructor(
    private readonly model: Model,
    private readonly step: ModelCall,
  ) {}

  /** Takes an error, and says whether it is a server's parse error, which the model gets to try again after. */
  recovers(error: unknown): boolean {
    const failure = this.step.wantsCalls ? failedFinish(this.model, error) : undefined;
    this.failure ??= failure;
    return failure !== undefined;
  }

  /** Takes a part, and says whether it may go on at once. */
  add(part: Part): boolean {
    const { type, id, toolName, delta, providerExecuted } = part;
    // A provider may add an error of its own, about the stream that the first one ended.
    if (type === "error" && (this.recovers(part.error) || this.failure)) return false;
    if (type === "raw") return this.addRaw(kit.fieldsOf(part.rawValue));
    noteOutput(this.said, part);
    if (type === "text-delta") this.said.text += delta;
    else if (type === "reasoning-delta") this.said.reasoning += delta;
    else if (type === "tool-call" && providerExecuted) this.said.otherCalls.push(part);
    else if (type === "tool-input-delta") kit.append(this.started.get(id) ?? {}, "input", delta);
    else if (type === "tool-input-start" && !providerExecuted)
      this.started.set(id, { type: "tool-call", toolCallId: id, toolName, input: "", unfinished: true });

    const endsCall = isClientCall(part) || (type === "tool-input-end" && this.started.has(id));
    if (type === "finish") this.finish = part as Part & Finish;
    // What follows a call waits with it, so that reasoning keeps its place. Arguments still stream live.
    else if (endsCall || (this.kept.length > 0 && !LIVE.test(type))) this.kept.push(part);
    else return true;
    return false;
  }

  private addRaw({ choices }: kit.Fields): boolean {
    for (const { delta } of kit.firstAnswer(choices))
      for (const { index, id, function: body } of kit.objectsIn(kit.fieldsOf(delta).tool_calls))
        this.wire.add({ index, id, ...kit.fieldsOf(body) });
    return this.step.params.includeRawChunks === true;
  }

  /** The kept parts without each call that only repeats an earlier one under the id that the server gave both. */
  private withoutRepeats(): Part[] {
    const [sent, calls] = [this.wire.finish(), this.kept.filter(isClientCall)];
    if (sent.length !== calls.length) return this.kept;
    const identities = calls.map(({ toolName, input }, at) =>
      JSON.stringify([sent[at]?.call.id ?? at, toolName, input]),
    );
    const repeats = new Set<Part>(calls.filter((_, at) => identities.indexOf(identities[at] as string) < at));
    return this.kept.filter((part) => !repeats.has(part));
  }

  async conclude(): Promise<StepOutput | "retry"> {
    const parts = [...this.withoutRepeats(), ...this.unfinishedCalls()];
    const finish = this.failure ?? this.finish ?? emptyFinish(this.model);
    const output = await this.step.conclude(parts, this.said, finish, true);
    return output === "retry" ? output : { ...output, parts: this.withoutLooseEnds(output.parts) };
  }

  /** At an input's end that no call of its id follows, Mastra makes a call of its own from the deltas, and runs it. */
  private withoutLooseEnds(parts: Part[]): Part[] {
    const unended = new Set<unknown>(parts.filter(isClientCall).map(({ toolCallId }) => toolCallId));
    return parts.filter(
      ({ type, id }) => type !== "tool-input-end" || !this.started.has(id) || unended.delete(id),
    );
  }

  /** Some providers say nothing more of a call that was cut. It spoils its round, and the model should hear of it. */
  private unfinishedCalls(): Part[] {
    const sent = new Set<unknown>(this.kept.filter(isClientCall).map(({ toolCallId }) => toolCallId));
    // Some give a call another id at its end than at its start.
    if (this.started.size <= sent.size) return [];
    return [...this.started.values()].filter(({ toolCallId }) => !sent.has(toolCallId));
  }
}

/** The parts that end a stream. */
export function* partsOf(
  { notice, parts, ...finish }: StepOutput,
  original?: Part,
  isAfterText = false,
): Generator<Part> {
  if (notice) {
    const id = "toolgate-notice";
    yield { type: "text-start", id };
    yield { type: "text-delta", id, delta: isAfterText ? `\n\n${notice}` : notice };
    yield { type: "text-end", id };
  }
  yield* parts;
  if (original || notice || parts.length > 0) yield { ...original, type: "finish", ...finish };
}

/** Makes a request. A parse error that comes before there is a stream becomes a stream of that error. */
export async function openStream(model: Model, step: ModelCall): Promise<{ stream: ReadableStream<Part> }> {
  try {
    return await model.doStream(
      step.entry.isObserving ? step.params : { ...step.params, includeRawChunks: true },
    );
  } catch (error) {
    const response = new Response(model, step);
    if (!response.recovers(error)) throw error;
    if (!step.entry.isObserving)
      return {
        stream: streamOf(
          [
            { type: "stream-start", warnings: [] },
            { type: "error", error },
          ].values(),
        ),
      };
    await step.entry.observe(() => response.conclude());
    throw error;
  }
}

/** The model's stream, with its calls kept back until it has ended and the gate has decided. */
export function gatedStream(
  first: ReadableStream<Part>,
  model: Model,
  step: ModelCall,
): ReadableStream<Part> {
  let reader = first.getReader();
  let isCancelled = false;

  async function* parts(): AsyncGenerator<Part> {
    let hasText = false;
    for (let isRetry = false; ; isRetry = true) {
      const response = new Response(model, step);
      try {
        for (let read = await reader.read(); !read.done; read = await reader.read()) {
          if (response.add(read.value) && !(isRetry && read.value.type === "stream-start")) yield read.value;
        }
      } catch (error) {
        if (!response.recovers(error)) throw error;
      }
      if (isCancelled) return;
      hasText ||= response.said.text !== "";
      const output = await response.conclude();
      if (output !== "retry") return yield* partsOf(output, response.finish, hasText);
      // The SDK parses all the text of a step as its output.
      if (hasText && step.params.responseFormat?.type === "json")
        return yield* partsOf(step.handOver(), response.finish, hasText);
      try {
        reader = (await openStream(model, step)).stream.getReader();
      } catch (error) {
        if (!kit.fieldsOf(error).isRetryable) throw error;
        return yield* partsOf(step.handOver(keepForNextStep(error)), response.finish, hasText);
      }
    }
  }

  return streamOf(parts(), (reason) => {
    isCancelled = true;
    return reader.cancel(reason);
  });
}

/** The model's stream as it is. The gate sees it pass, and reports before its finish does. */
export function observedStream(
  stream: ReadableStream<Part>,
  model: Model,
  step: ModelCall,
): ReadableStream<Part> {
  const response = new Response(model, step);
  const observe = (): Promise<void> => step.entry.observe(() => response.conclude());
  return stream.pipeThrough(
    new TransformStream({
      async transform(part, controller) {
        response.add(part);
        if (part.type === "finish") await observe();
        controller.enqueue(part);
      },
      flush: () => (response.finish ? undefined : observe()),
    }),
  );
}

export function streamOf(
  source: AsyncIterator<Part> | Iterator<Part>,
  onCancel?: (reason: unknown) => Promise<void>,
): ReadableStream<Part> {
  let isCancelled = false;
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await source.next();
      if (isCancelled) return;
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel(reason) {
      isCancelled = true;
      return onCancel?.(reason);
    },
  });
}

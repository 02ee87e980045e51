import {
  type AgentOutputItem,
  type Model,
  ModelBehaviorError,
  type ModelRequest,
  type ModelResponse,
  type StreamEvent,
  Usage,
} from "@openai/agents-core";
import { fields, objects, tokens, word } from "../../adapters/common/wire.js";
import type { JsonObject } from "../../json.js";
import type { Finish } from "../../verdict.js";
import type { Referee } from "../common/referee.js";
import { rawCalls, reasonIn, StreamEnding } from "./finish.js";
import { HELD, lastRound, restored } from "./held.js";
import { callsIn, decidedOutput } from "./output.js";
import { specsOf } from "./tools.js";

type Done = Extract<StreamEvent, { type: "response_done" }>;

/** The model behind the gate. After a round that stopped, its answer is the notice, and the model is not asked. */
export class GatedModel implements Model {
  constructor(
    private readonly inner: Model,
    private readonly referee: Referee,
  ) {}

  get supportsPromptModelSelection(): boolean {
    return this.inner.supportsPromptModelSelection ?? false;
  }

  getRetryAdvice: NonNullable<Model["getRetryAdvice"]> = (args) => this.inner.getRetryAdvice?.(args);

  async getResponse(request: ModelRequest): Promise<ModelResponse> {
    const { notice } = lastRound(request.input);
    if (notice) return { usage: new Usage(), output: noticeOutput(notice, request) };
    const response = await this.inner.getResponse(outgoing(request));
    const { output, providerData, usage } = response;
    const finish = { finishReason: reasonIn(providerData), outputTokens: usage.outputTokens };
    return { ...response, output: await this.decide(request, output, finish, providerData?.model) };
  }

  async *getStreamedResponse(request: ModelRequest): AsyncIterable<StreamEvent> {
    const { notice } = lastRound(request.input);
    if (notice) {
      const output = noticeOutput(notice, request);
      yield { type: "output_text_delta", delta: notice };
      yield doneEvent({}, output);
      return;
    }
    const ending = new StreamEnding();
    let done: Done | undefined;
    try {
      for await (const event of this.inner.getStreamedResponse(outgoing(request))) {
        ending.add(event);
        if (event.type === "response_done") done = event;
        else yield event;
      }
    } catch (error) {
      const calls = rawCalls(ending.incomplete ?? {});
      if (!(error instanceof ModelBehaviorError) || calls.length === 0) throw error;
      done = doneEvent(ending.incomplete as JsonObject, calls);
    }
    if (!done) return;
    const { output, providerData, usage } = done.response;
    const finish = {
      finishReason: ending.reasonFor(ending.incomplete ?? providerData),
      outputTokens: usage.outputTokens,
    };
    const decided = await this.decide(request, output, finish, ending.model);
    yield { ...done, response: { ...done.response, output: decided as Done["response"]["output"] } };
  }

  private async decide(
    request: ModelRequest,
    output: AgentOutputItem[],
    finish: Finish,
    model: unknown,
  ): Promise<AgentOutputItem[]> {
    const decision = await this.referee.decide(
      this.referee.gateFor(specsOf({ ...request, tools: offeredTools(request) })),
      { calls: callsIn(output), ...finish, maxOutputTokens: request.modelSettings.maxTokens },
      {
        failedRounds: lastRound(request.input).failedRounds,
        ids: objects(request.input).flatMap(({ callId }) => callId ?? []),
        model: word(model),
      },
    );
    return decidedOutput(output, decision);
  }
}

function offeredTools({ tools }: ModelRequest): ModelRequest["tools"] {
  return tools.filter(({ name }) => name !== HELD);
}

function outgoing(request: ModelRequest): ModelRequest {
  return { ...request, input: restored(request.input), tools: offeredTools(request) };
}

function noticeOutput(text: string, { outputType }: ModelRequest): AgentOutputItem[] {
  // As a final output the notice would only fail the output's schema.
  if (outputType !== "text") throw new ModelBehaviorError(text);
  return [
    { type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text }] },
  ];
}

function doneEvent({ id, usage }: JsonObject, output: AgentOutputItem[]): Done {
  const inputTokens = tokens(fields(usage).input_tokens) ?? 0;
  const outputTokens = tokens(fields(usage).output_tokens) ?? 0;
  const counts = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens };
  return {
    type: "response_done",
    response: { id: word(id) ?? "", usage: counts, output } as Done["response"],
  };
}

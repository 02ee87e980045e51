import {
  type AgentOutputItem,
  type Model,
  ModelBehaviorError,
  type ModelRequest,
  type ModelResponse,
  type StreamEvent,
  Usage,
} from "@openai/agents-core";
import * as kit from "../../kit.js";
import { overlay } from "../shared/overlay.js";
import { failuresIn, restored } from "./held.js";
import { decidedOutput } from "./output.js";
import { offeredTools } from "./tools.js";
import { builtInTools, factsOf, RawResponse, rawCalls } from "./turn.js";

type Done = Extract<StreamEvent, { type: "response_done" }>;

/** What the model needs to know of its agent. */
interface Owner {
  tools(): readonly { type: string }[];
  beforeRequest(): void;
  bareRequest(request: ModelRequest): ModelRequest;
}

/** What a whole response and a stream's last event both have. */
interface Finished {
  output: AgentOutputItem[];
  providerData?: unknown;
  usage: { outputTokens: number };
}

const INNER = /* @__PURE__ */ Symbol.for("toolgate.agent-model");

/** The model behind the gate. It is an overlay, since a sandbox agent chooses its tools by the model's class and name. */
export function gatedModel(inner: Model, entry: kit.Entry, owner: Owner): Model {
  const requests = new GatedRequests(inner, entry, owner);
  return overlay(inner, {
    [INNER]: inner,
    getResponse: (request: ModelRequest) => requests.getResponse(request),
    getStreamedResponse: (request: ModelRequest) => requests.getStreamedResponse(request),
  });
}

export function withoutGate<Given>(model: Given): Given {
  return (Reflect.get(kit.fieldsOf(model), INNER) as Given | undefined) ?? model;
}

/** Asks a model, and checks its answers. After a round that stopped, the answer is the notice. */
class GatedRequests {
  constructor(
    private readonly inner: Model,
    private readonly entry: kit.Entry,
    private readonly owner: Owner,
  ) {}

  async getResponse(request: ModelRequest): Promise<ModelResponse> {
    const stopped = await this.noticeResponse(request);
    if (stopped) return stopped.response;
    let response: ModelResponse;
    try {
      response = await this.inner.getResponse(this.outgoing(request));
    } catch (error) {
      return { usage: new Usage(), output: await this.recover(request, error) };
    }
    return {
      ...response,
      output: await this.decide(request, response, new RawResponse(), response.responseId),
    };
  }

  async *getStreamedResponse(request: ModelRequest): AsyncIterable<StreamEvent> {
    const stopped = await this.noticeResponse(request, true);
    if (stopped) {
      const { responseId = "", usage, output } = stopped.response;
      yield { type: "output_text_delta", delta: stopped.notice };
      yield { type: "response_done", response: { id: responseId, usage, output } as Done["response"] };
      return;
    }
    const raw = new RawResponse();
    const decided = async (done: Done): Promise<Done> => {
      const output = await this.decide(request, done.response, raw, done.response.id);
      return { ...done, response: { ...done.response, output: output as Done["response"]["output"] } };
    };
    let done: Done | undefined;
    try {
      for await (const event of this.inner.getStreamedResponse(this.outgoing(request))) {
        raw.addEvent(event);
        if (event.type !== "response_done") yield event;
        // The Responses model sends its last raw event after this one, which has the same news.
        else if (raw.incomplete || !event.response.providerData?.status) done = event;
        else yield await decided(event);
      }
    } catch (error) {
      const calls = rawCalls(raw.incomplete ?? {});
      if (!(error instanceof ModelBehaviorError) || calls.length === 0) {
        yield doneEvent({}, await this.recover(request, error));
        return;
      }
      const retry = await decided(doneEvent(raw.incomplete as kit.Fields, calls));
      if (this.entry.isObserving) throw error;
      yield retry;
      return;
    }
    if (done) yield await decided(done);
  }

  /** The output after a server's parse error. Any other error is thrown again, as is each when observing. */
  private async recover(request: ModelRequest, error: unknown): Promise<AgentOutputItem[]> {
    const status = kit.parseErrorReason(error);
    const failed = { output: [], providerData: { status }, usage: { outputTokens: 0 } };
    const output = status ? await this.decide(request, failed, new RawResponse(), undefined) : [];
    if (output.length === 0) throw error;
    return output;
  }

  private async decide(
    request: ModelRequest,
    response: Finished,
    raw: RawResponse,
    responseId: string | undefined,
  ): Promise<AgentOutputItem[]> {
    const { entry } = this;
    const { output, providerData, usage } = response;
    const decide = async (): Promise<AgentOutputItem[]> => {
      const { failedRounds, reminders, offers } = failuresIn(request.input);
      const { maxTokens, toolChoice } = request.modelSettings;
      const facts = factsOf(output);
      const turn = kit.toTurn({
        ...facts,
        ...raw.finish(providerData, facts.calls.length, entry.missingReason),
        toolChoice,
        outputTokens: usage.outputTokens,
        maxOutputTokens: maxTokens,
      });
      const tools = await offeredTools({ ...request, tools: ownTools(request) }, this.owner.tools());
      const earlierIds = kit.objectsIn(request.input).flatMap(({ callId }) => callId ?? []);
      const decision = await entry.decide([...tools, ...builtInTools(output)], turn, {
        failedRounds,
        reminders,
        offers,
        earlierIds,
        model: raw.model,
        wantsJson: request.outputType !== "text",
      });
      return decidedOutput(output, decision, responseId);
    };
    return (await entry.enforce(decide)) ?? output;
  }

  /** The response that ends a run whose last round stopped. */
  private async noticeResponse(
    request: ModelRequest,
    isStreamed = false,
  ): Promise<{ notice: string; response: ModelResponse } | undefined> {
    const { notice, responseId } = failuresIn(request.input);
    if (!notice || this.entry.isObserving) return undefined;
    const last = this.isKeptByServer(request)
      ? await this.deliverResults(request, isStreamed)
      : { responseId, usage: new Usage() };
    // As a final output the notice would only fail the output's schema.
    if (request.outputType !== "text") throw new ModelBehaviorError(notice);
    const content = [{ type: "output_text" as const, text: notice }];
    return {
      notice,
      response: { ...last, output: [{ type: "message", role: "assistant", status: "completed", content }] },
    };
  }

  /** Whether the next run may go on from the server's copy of the history, as one from `lastResponseId` does. */
  private isKeptByServer({ conversationId, previousResponseId, modelSettings }: ModelRequest): boolean {
    return (
      Boolean(conversationId ?? previousResponseId) ||
      (this.inner.supportsPromptModelSelection === true && modelSettings.store !== false)
    );
  }

  /** The server rejects every later request until the refused and skipped calls have their results. What it answers is not used. */
  private async deliverResults(
    request: ModelRequest,
    isStreamed: boolean,
  ): Promise<Pick<ModelResponse, "responseId" | "usage">> {
    const outgoing = this.outgoing(request);
    const last = { ...outgoing, modelSettings: { ...outgoing.modelSettings, toolChoice: "none" } };
    if (!isStreamed) {
      const { responseId, usage } = await this.inner.getResponse(last);
      return { responseId, usage };
    }
    let done: Done | undefined;
    for await (const event of this.inner.getStreamedResponse(last))
      if (event.type === "response_done") done = event;
    return { responseId: done?.response.id, usage: new Usage(done?.response.usage) };
  }

  private outgoing(request: ModelRequest): ModelRequest {
    if (!this.entry.isObserving && !request.tools.some(({ name }) => name === kit.NOT_RUN))
      throw new TypeError(
        "toolgate: this model belongs to a gated agent, and cannot serve another. Pass that one to gateAgent.",
      );
    this.owner.beforeRequest();
    const { offers = [] } = failuresIn(request.input);
    const tools = ownTools(request).map((tool) => {
      if (tool.type !== "function" || offers.length === 0) return tool;
      // The SDK's tools are strict by default, and a strict tool has no optional key.
      return { ...kit.advertiseOffer(tool, "parameters", offers), strict: false };
    });
    return this.owner.bareRequest({ ...request, input: restored(request.input), tools });
  }
}

function ownTools({ tools }: ModelRequest): ModelRequest["tools"] {
  return tools.filter(({ name }) => name !== kit.NOT_RUN);
}

function doneEvent({ id, usage }: kit.Fields, output: AgentOutputItem[]): Done {
  const inputTokens = kit.tokenCount(kit.fieldsOf(usage).input_tokens) ?? 0;
  const outputTokens = kit.tokenCount(kit.fieldsOf(usage).output_tokens) ?? 0;
  const counts = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens };
  return {
    type: "response_done",
    response: { id: kit.nonEmpty(id) ?? "", usage: counts, output } as Done["response"],
  };
}

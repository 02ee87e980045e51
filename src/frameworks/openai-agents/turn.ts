import type { AgentOutputItem, StreamEvent } from "@openai/agents-core";
import type { Finish } from "../../index.js";
import * as kit from "../../kit.js";

/** The built-ins that the SDK runs on this machine. The gate knows each as a tool that is named for its type. */
const BUILT_IN_CALLS = ["computer_call", "shell_call", "apply_patch_call"];

/** Whether an item is such a call. A hosted shell sends its call and its output together. */
export function isBuiltInCall(item: kit.Fields, output: readonly object[]): boolean {
  const isItsOutput = (other: object): boolean =>
    other !== item && kit.fieldsOf(other).callId === item.callId;
  return BUILT_IN_CALLS.includes(`${item.type}`) && !output.some(isItsOutput);
}

/** The API itself holds a built-in to its schema, so what is left to check is its ending and its text. */
export function builtInTools(output: readonly AgentOutputItem[]): kit.EntryTool[] {
  const types = kit.objectsIn(output).flatMap((item) => (isBuiltInCall(item, output) ? `${item.type}` : []));
  return [...new Set(types)].map((type) => [type, BUILT_IN]);
}

const BUILT_IN = { schema: { type: "object" }, repairs: [], confirm: false };

/** Follows a raw response, or the raw events of a stream, of Chat Completions, Responses or the AI SDK. */
export class RawResponse {
  model: string | undefined;
  /** A response that was cut, on which the SDK's Responses model throws. */
  incomplete: kit.Fields | undefined;
  private readonly reasons = new kit.FinishReasons();
  private readonly deltas = new kit.CallDeltas({ call: (index) => this.reasons.callGrew(index) });
  private rawFinishReason: string | undefined;
  private reasoningTokens: number | undefined;
  private isChatStream = false;

  addEvent(event: StreamEvent): void {
    if (event.type !== "model") return;
    const raw = kit.fieldsOf(event.event);
    this.isChatStream ||= Array.isArray(raw.choices);
    this.model ??= kit.nonEmpty(raw.model ?? kit.fieldsOf(raw.response).model);
    if (raw.choices || raw.type === "finish") this.add(raw);
    if (kit.fieldsOf(raw.response).status === "incomplete") this.incomplete = kit.fieldsOf(raw.response);
  }

  /** `providerData` is the SDK's copy of the response. It makes one even of a Chat stream that was dropped. */
  finish(
    providerData: unknown,
    callCount: number,
    missingReason: null | undefined,
  ): Finish & Pick<kit.TurnFacts, "reasoningTokens"> {
    if (!this.isChatStream) {
      this.reasons.callGrew(callCount - 1);
      this.add(this.incomplete ?? kit.fieldsOf(providerData));
      this.reasons.end();
    }
    const { rawFinishReason, reasoningTokens } = this;
    return { ...this.reasons.finish(missingReason === null), rawFinishReason, reasoningTokens };
  }

  private add({ choices, status, incomplete_details, finishReason, usage, model }: kit.Fields): void {
    this.model ??= kit.nonEmpty(model);
    for (const { delta, message, finish_reason, native_finish_reason } of kit.firstAnswer(choices)) {
      for (const { index, id, function: body } of kit.objectsIn(kit.fieldsOf(delta ?? message).tool_calls))
        this.deltas.add({ index, id, ...kit.fieldsOf(body) });
      this.reasons.add(finish_reason);
      this.rawFinishReason ??= kit.nonEmpty(native_finish_reason);
    }
    const { unified = finishReason, raw } = kit.fieldsOf(finishReason);
    this.rawFinishReason ??= kit.nonEmpty(raw);
    // "unknown" is how the AI SDK writes "none".
    for (const reason of [kit.fieldsOf(incomplete_details).reason, status, unified])
      if (reason !== "unknown") this.reasons.add(reason);
    const { completion_tokens_details, output_tokens_details } = kit.fieldsOf(usage);
    this.reasoningTokens ??= kit.tokenCount(
      kit.fieldsOf(completion_tokens_details ?? output_tokens_details).reasoning_tokens,
    );
  }
}

/** The calls of the model's output, and what it says besides. */
export function factsOf(output: readonly AgentOutputItem[]): kit.TurnFacts {
  const items = kit.objectsIn(output);
  const textOf = (type: string): string =>
    kit.joinedText(
      items.flatMap((item) =>
        item.type === type
          ? kit.objectsIn([item.content, item.rawContent].flat()).map(({ text }) => text)
          : [],
      ),
    );
  const isCall = (item: kit.Fields): boolean => item.type === "function_call" || isBuiltInCall(item, output);
  const calls = items.filter(isCall).map((item) => ({
    ...(item.type === "function_call"
      ? kit.toCall(item.callId, item.name, item.arguments, item.namespace)
      : kit.toCall(item.callId, item.type, item.action ?? item.operation ?? { actions: item.actions })),
    unfinished: item.status === "incomplete",
  }));
  const otherCalls = items.filter((item) => !isCall(item) && /_call$|^program$/.test(`${item.type}`));
  const parts = items.flatMap(({ type, content }) => (type === "message" ? kit.objectsIn(content) : []));
  return {
    calls,
    otherCalls,
    message: output,
    hasHiddenReasoning: items.some(({ type }) => type === "reasoning"),
    hasOtherOutput:
      parts.some(({ type }) => type !== "output_text") ||
      items.some(({ type }) => !/^(?:message|reasoning|function_call)$/.test(`${type}`)),
    text: textOf("message"),
    reasoning: textOf("reasoning"),
  };
}

/** The calls of a raw response. Without their item ids, the API does not ask for the reasoning before them. */
export function rawCalls({ output }: kit.Fields): AgentOutputItem[] {
  return kit
    .objectsIn(output)
    .filter(({ type }) => type === "function_call")
    .map(({ call_id, name, namespace, arguments: text }) => ({
      type: "function_call",
      callId: kit.nonEmpty(call_id) ?? "",
      name: kit.nonEmpty(name) ?? "",
      arguments: kit.nonEmpty(text) ?? "",
      ...(kit.nonEmpty(namespace) && { namespace: kit.nonEmpty(namespace) }),
    }));
}

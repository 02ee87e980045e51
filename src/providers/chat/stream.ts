import * as kit from "../../kit.js";
import { mergeDelta } from "./merge.js";
import { factsOf, wordsIn } from "./turn.js";

/** A call whose signature takes longer than this is too long to wait for. */
const MOST_CHUNKS_AWAITED = 8;

export class ChatAssembler implements kit.Assembler {
  private readonly message: kit.Fields = { role: "assistant", content: null };
  private readonly header: kit.Fields = {};
  private readonly calls: kit.CallDeltas;
  private readonly legacy: kit.CallDeltas;
  /** OpenRouter gives the provider's own reason beside its translation. */
  private readonly nativeReasons = new kit.FinishReasons();
  private hasToolCalls = false;
  private hasAlternatives = false;
  private hasJustGrown = false;
  private chunksAwaited = 0;

  constructor(private readonly report: kit.StreamReport) {
    this.calls = new kit.CallDeltas(report);
    // Some servers repeat each tool call in the older field.
    this.legacy = new kit.CallDeltas({
      call: (...progress) => void (this.hasToolCalls || report.call(...progress)),
    });
  }

  add(chunk: kit.Fields): boolean {
    const { header, report } = this;
    this.hasJustGrown = false;
    header.model ||= chunk.model;
    header.id ||= chunk.id;
    header.usage = kit.chatUsageIn(chunk) ?? header.usage;
    this.hasAlternatives ||= kit.hasAlternatives(chunk.choices);
    for (const { delta, finish_reason, native_finish_reason } of kit.firstAnswer(chunk.choices)) {
      const { role: _, tool_calls, function_call, ...rest } = kit.fieldsOf(delta);
      mergeDelta(this.message, rest);
      report.words(wordsIn(rest));
      for (const call of kit.objectsIn(tool_calls)) this.addCall(call);
      if (kit.isFields(function_call))
        this.legacy.add({ index: 0, name: function_call.name, arguments: function_call.arguments });
      report.reasons.add(finish_reason);
      this.nativeReasons.add(native_finish_reason);
    }
    const error = kit.reportedError(chunk);
    if (error) report.reasons.fail(error);
    return Array.isArray(chunk.choices) || Boolean(error);
  }

  /** Behind some gateways, Gemini's signature comes one chunk after its call, which is rejected without it. */
  awaitsMore(): boolean {
    const details = kit.objectsIn(this.message.reasoning_details);
    if (!this.hasJustGrown || details.some(({ signature, data }) => signature || data)) return false;
    const isExpected = details.length > 0 || /gemini/i.test(`${this.header.model}`);
    return this.chunksAwaited++ < MOST_CHUNKS_AWAITED && (isExpected || this.calls.isLatestClosed);
  }

  finish(): kit.TurnFacts {
    const { message } = this;
    const [calls, legacy] = [this.calls, this.legacy].map(entriesOf) as [kit.Fields[], kit.Fields[]];
    if (calls.length > 0) message.tool_calls = calls;
    else if (legacy.length > 1) message.tool_calls = legacy;
    else if (legacy[0]) message.function_call = legacy[0].function;
    const rawFinishReason = this.nativeReasons.finish(false).finishReason ?? undefined;
    return { ...factsOf(message, this.header, this.hasAlternatives), rawFinishReason };
  }

  private addCall(delta: kit.Fields): void {
    const { index, id, type, function: _, custom: __, ...others } = delta;
    const body = kit.fieldsOf(kit.isCustomCall(delta) ? delta.custom : delta.function);
    const input = kit.isCustomCall(delta) ? body.input : body.arguments;
    this.hasToolCalls = true;
    this.hasJustGrown = true;
    const isText = type === "custom" || kit.isCustomCall(delta);
    const extra = this.calls.add({ index, id, name: body.name, arguments: input, isText });
    if (kit.nonEmpty(type)) extra.type ??= type;
    mergeDelta(extra, others);
  }
}

/** The entries of a message's `tool_calls`. */
function entriesOf(deltas: kit.CallDeltas): kit.Fields[] {
  return deltas.finish().map(({ call: { id, name, arguments: input }, isText, extra }) => ({
    ...(id && { id }),
    ...extra,
    ...(isText
      ? { type: "custom", custom: { name, input } }
      : { type: extra.type ?? "function", function: { name, arguments: input } }),
  }));
}

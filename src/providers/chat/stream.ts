import {
  type Assembler,
  CallDeltas,
  type Fields,
  fieldsOf,
  firstAnswer,
  hasAlternatives,
  isFields,
  objectsIn,
  type StreamReport,
  type TurnFacts,
  tokenCount,
} from "../../kit.js";
import { mergeDelta } from "./merge.js";
import { factsOf, failedCallCode, isCustom } from "./turn.js";

export class ChatAssembler implements Assembler {
  private readonly message: Fields = { role: "assistant", content: null };
  private readonly header: Fields = {};
  private readonly calls: CallDeltas;
  private readonly legacy: CallDeltas;
  private hasToolCalls = false;
  private hasAlternatives = false;

  constructor(private readonly report: StreamReport) {
    this.calls = new CallDeltas(report);
    // Some servers repeat each tool call in the older field.
    this.legacy = new CallDeltas({
      call: (...progress) => void (this.hasToolCalls || report.call(...progress)),
    });
  }

  add(chunk: Fields): boolean {
    const { header, report } = this;
    header.model ||= chunk.model;
    header.id ||= chunk.id;
    if (tokenCount(fieldsOf(chunk.usage).completion_tokens) !== undefined) header.usage = chunk.usage;
    this.hasAlternatives ||= hasAlternatives(chunk.choices);
    for (const { delta, finish_reason } of firstAnswer(chunk.choices)) {
      const { role: _, tool_calls, function_call, ...rest } = fieldsOf(delta);
      mergeDelta(this.message, rest);
      for (const call of objectsIn(tool_calls)) this.addCall(call);
      if (isFields(function_call))
        this.legacy.add({ index: 0, name: function_call.name, arguments: function_call.arguments });
      report.reasons.add(finish_reason);
    }
    if (chunk.error && !this.recover(chunk)) report.reasons.fail();
    return Array.isArray(chunk.choices) || Boolean(chunk.error);
  }

  recover(error: unknown): boolean {
    const code = failedCallCode(error);
    this.report.reasons.add(code);
    return code !== undefined;
  }

  finish(): TurnFacts {
    const { message } = this;
    const [calls, legacy] = [this.calls, this.legacy].map(entriesOf) as [Fields[], Fields[]];
    if (calls.length > 0) message.tool_calls = calls;
    else if (legacy.length > 1) message.tool_calls = legacy;
    else if (legacy[0]) message.function_call = legacy[0].function;
    return factsOf(message, this.header, this.hasAlternatives);
  }

  private addCall(delta: Fields): void {
    const { index, id, type, function: _, custom: __, ...others } = delta;
    const body = fieldsOf(isCustom(delta) ? delta.custom : delta.function);
    const input = isCustom(delta) ? body.input : body.arguments;
    this.hasToolCalls = true;
    mergeDelta(
      this.calls.add({
        index,
        id,
        name: body.name,
        arguments: input,
        isText: type === "custom" || isCustom(delta),
      }),
      others,
    );
  }
}

/** The entries of a message's `tool_calls`. */
function entriesOf(deltas: CallDeltas): Fields[] {
  return deltas.finish().map(({ call: { id, name, arguments: input }, isText, extra }) => ({
    ...(id && { id }),
    ...(isText
      ? { type: "custom", custom: { name, input } }
      : { type: "function", function: { name, arguments: input } }),
    ...extra,
  }));
}

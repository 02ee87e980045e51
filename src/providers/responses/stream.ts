import * as kit from "../../kit.js";
import { callIn, clientCallTest, factsOf, isCall, noteEnd, textKey } from "./turn.js";

type Slot = {
  item: kit.Fields;
  isDone: boolean;
  /** The event that ends a call's text has come. */
  hasWholeText?: boolean;
  /** The final response has listed it. */
  isListed?: boolean;
  /** A call's arguments or a message's text, as its deltas spell it. */
  text?: string;
  /** Its place among the calls, if it is a call for the client. */
  callIndex: number | undefined;
};

const ONLY_CLOSERS = /^[\s"\]}]+$/;

export class ResponsesAssembler implements kit.Assembler {
  private readonly slots: Slot[] = [];
  private readonly byIndex = new Map<unknown, Slot>();
  /** By `id` and by `call_id`. llama.cpp gives a call no other, and names that as its deltas' `item_id`. */
  private readonly byId = new Map<unknown, Slot>();
  private response: kit.Fields = {};
  private callCount = 0;
  private reasoningType: string | undefined;

  constructor(private readonly report: kit.StreamReport) {}

  add(event: kit.Fields): boolean {
    const type = kit.nonEmpty(event.type) ?? "";
    if (kit.isFields(event.response)) this.response = event.response;
    switch (type) {
      case "response.output_item.added":
        this.open(kit.fieldsOf(event.item), event.output_index);
        break;
      case "response.function_call_arguments.delta":
      case "response.custom_tool_call_input.delta":
        this.addText(this.find(event.output_index, event.item_id), event.delta);
        break;
      case "response.output_text.delta":
        this.addText(this.find(event.output_index, event.item_id), event.delta);
        this.report.words({ text: event.delta });
        break;
      case "response.reasoning_text.delta":
      case "response.reasoning_summary_text.delta":
        // A server that streams both would have the reasoning shown twice.
        this.reasoningType ??= type;
        if (type === this.reasoningType) this.report.words({ reasoning: event.delta });
        break;
      case "response.function_call_arguments.done":
      case "response.custom_tool_call_input.done": {
        const slot = this.find(event.output_index, event.item_id);
        if (!slot) break;
        slot.item = keepingText(slot.item, { ...slot.item, [textKey(slot.item)]: event[textKey(slot.item)] });
        slot.hasWholeText = true;
        break;
      }
      case "response.output_item.done":
        this.close(kit.fieldsOf(event.item), event.output_index, false);
        break;
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        for (const [index, item] of kit.objectsIn(this.response.output).entries())
          this.close(item, index, true);
        noteEnd(this.report.reasons, this.response, this.items);
        // Either the status or the event's own name can carry the bad news.
        this.report.reasons
          .add(type.slice("response.".length))
          .add(kit.parseErrorReason(this.response.error));
        break;
    }
    const isError = type === "error" || Boolean(event.error);
    if (isError) this.report.reasons.fail(event);
    return type.startsWith("response.") || isError;
  }

  finish(): kit.TurnFacts {
    return factsOf(this.items, this.response);
  }

  private get items(): kit.Fields[] {
    return this.slots.flatMap(itemOf);
  }

  private addText(slot: Slot | undefined, delta: unknown): void {
    if (!slot || typeof delta !== "string") return;
    kit.append(slot, "text", delta);
    if (slot.callIndex !== undefined) this.report.call(slot.callIndex, callIn(slot.item), delta);
  }

  /** Ids can repeat and, behind some gateways, change with each event. Indices can be missing, or all the same. */
  private find(index: unknown, id: unknown): Slot | undefined {
    const indexed = this.byIndex.get(index);
    return indexed && indexed.item.id === id ? indexed : (this.byId.get(id) ?? indexed);
  }

  /** The slot of a finished item. A call that is missed here would get a second slot, and run twice. */
  private slotOf(item: kit.Fields, index: unknown, isFinal: boolean): Slot | undefined {
    const isFree = (slot: Slot | undefined): boolean =>
      slot !== undefined && slot.item.type === item.type && !(isFinal ? slot.isListed : slot.isDone);
    const { call_id: callId } = item;
    const found = this.find(index, item.id ?? callId);
    if (isFree(found) && found?.item.call_id === callId) return found;
    const alike = this.slots.filter((slot) => slot.item.type === item.type);
    const named = callId ? alike.filter((slot) => slot.item.call_id === callId) : [];
    const isRepeat = (slot: Slot): boolean =>
      slot.item[textKey(item)] === item[textKey(item)] && slot.item.name === item.name;
    if (named.length > 0) return named.find(isFree) ?? named.find(isRepeat);
    // Its ids are new. If it may be a call that has been seen, it is taken for that one.
    const rivals = alike.filter((slot) => isFree(slot) && slot.item.name === item.name);
    return rivals.find(isRepeat) ?? (found && rivals.includes(found) ? found : rivals[0]);
  }

  private open(item: kit.Fields, index: unknown): Slot {
    const isClientCall = isCall(item) && clientCallTest(this.response, [])(item);
    const slot: Slot = { item, isDone: false, callIndex: isClientCall ? this.callCount++ : undefined };
    if (slot.callIndex !== undefined) this.report.call(slot.callIndex, callIn(item));
    this.slots.push(slot);
    this.byIndex.set(index, slot);
    for (const id of [item.call_id, item.id]) if (id) this.byId.set(id, slot);
    return slot;
  }

  private close(item: kit.Fields, index: unknown, isFinal: boolean): void {
    const slot = this.slotOf(item, index, isFinal) ?? this.open(item, index);
    slot.isListed ||= isFinal;
    // A reasoning item's `encrypted_content` is the one of its own `done` event.
    if (!slot.isDone || isCall(item)) slot.item = keepingText(slot.item, item);
    const hadNoDeltas = !slot.isDone && !slot.text;
    if (hadNoDeltas && slot.callIndex !== undefined)
      this.report.call(slot.callIndex, callIn(item), slot.item[textKey(item)]);
    slot.isDone = true;
  }
}

function saysNothing(item: kit.Fields): boolean {
  const text = item[textKey(item)];
  return (
    !text || (item.type === "function_call" && typeof text === "string" && /^\s*(?:\{\s*\}\s*)?$/.test(text))
  );
}

/** Some gateways end a call with `""` or `"{}"`. That never replaces the text that came before. */
function keepingText(earlier: kit.Fields, later: kit.Fields): kit.Fields {
  const key = textKey(later);
  return isCall(later) && saysNothing(later) && !saysNothing(earlier)
    ? { ...later, [key]: earlier[key] }
    : later;
}

/** An item that never finished is kept only if it is a call, which needs its answer, or text. */
function itemOf({ item, isDone, hasWholeText, text }: Slot): kit.Fields[] {
  if (!isCall(item)) {
    if (isDone) return [item];
    if (item.type !== "message" || !text) return [];
    return [{ ...item, status: "incomplete", content: [{ type: "output_text", text, annotations: [] }] }];
  }
  const key = textKey(item);
  const stated = item[key];
  // A call that was only announced is no call without arguments.
  if (!text) return [isDone || hasWholeText || !saysNothing(item) ? item : { ...item, status: "incomplete" }];
  // Where the final text only adds closers to the deltas, the server may have closed a cut call itself.
  const isClosedByServer =
    key === "arguments" &&
    typeof stated === "string" &&
    stated.startsWith(text) &&
    ONLY_CLOSERS.test(stated.slice(text.length));
  return [saysNothing(item) || isClosedByServer ? { ...item, [key]: text } : item];
}

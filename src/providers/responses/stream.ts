import * as kit from "../../kit.js";
import { callIn, clientCallTest, factsOf, isCall, noteEnd, textKey } from "./turn.js";

interface Slot {
  item: kit.Fields;
  isDone: boolean;
  /** A call's arguments or a message's text, as its deltas spell it. */
  text?: string;
  /** Its place among the calls, if it is a call for the client. */
  callIndex: number | undefined;
}

const ONLY_CLOSERS = /^[\s"\]}]+$/;

export class ResponsesAssembler implements kit.Assembler {
  private readonly slots: Slot[] = [];
  private readonly byIndex = new Map<unknown, Slot>();
  private readonly byId = new Map<unknown, Slot>();
  private response: kit.Fields = {};
  private callCount = 0;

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
      case "response.output_text.delta":
        this.addText(this.find(event.output_index, event.item_id), event.delta);
        break;
      case "response.function_call_arguments.done":
      case "response.custom_tool_call_input.done": {
        const slot = this.find(event.output_index, event.item_id);
        if (slot) slot.item = { ...slot.item, [textKey(slot.item)]: event[textKey(slot.item)] };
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
    slot.text = (slot.text ?? "") + delta;
    if (slot.callIndex !== undefined) this.report.call(slot.callIndex, callIn(slot.item), delta);
  }

  /** Ids can repeat and, behind some gateways, change with each event, so the index comes first. */
  private find(index: unknown, id: unknown): Slot | undefined {
    const indexed = this.byIndex.get(index);
    return indexed && indexed.item.id === id ? indexed : (this.byId.get(id) ?? indexed);
  }

  private open(item: kit.Fields, index: unknown): Slot {
    const isClientCall = isCall(item) && clientCallTest(this.response, [])(item);
    const slot: Slot = { item, isDone: false, callIndex: isClientCall ? this.callCount++ : undefined };
    if (slot.callIndex !== undefined) this.report.call(slot.callIndex, callIn(item));
    this.slots.push(slot);
    this.byIndex.set(index, slot);
    if (item.id) this.byId.set(item.id, slot);
    return slot;
  }

  private close(item: kit.Fields, index: unknown, isFinal: boolean): void {
    const isSame = (slot: Slot | undefined): boolean =>
      slot !== undefined && slot.item.type === item.type && (isFinal || !slot.isDone);
    let slot = this.find(index, item.id);
    // The final response may leave items out, which shifts the rest.
    if (isFinal && item.call_id && slot?.item.call_id !== item.call_id) {
      slot = this.slots.find((other) => other.item.call_id === item.call_id && isSame(other)) ?? slot;
    }
    if (!slot || !isSame(slot)) slot = this.open(item, index);
    // A reasoning item's `encrypted_content` is the one of its own `done` event.
    if (!slot.isDone || isCall(item)) slot.item = item;
    const hadNoDeltas = !slot.isDone && !slot.text;
    if (hadNoDeltas && slot.callIndex !== undefined)
      this.report.call(slot.callIndex, callIn(item), item[textKey(item)]);
    slot.isDone = true;
  }
}

/** An item that never finished is kept only if it is a call, which needs its answer, or text. */
function itemOf({ item, isDone, text }: Slot): kit.Fields[] {
  if (!isCall(item)) {
    if (isDone) return [item];
    if (item.type !== "message" || !text) return [];
    return [{ ...item, status: "incomplete", content: [{ type: "output_text", text, annotations: [] }] }];
  }
  const key = textKey(item);
  const stated = item[key];
  if (!text) return [item];
  // Where the final text only adds closers to the deltas, the server may have closed a cut call itself.
  const isClosedByServer =
    key === "arguments" &&
    typeof stated === "string" &&
    stated.startsWith(text) &&
    ONLY_CLOSERS.test(stated.slice(text.length));
  return [!stated || isClosedByServer ? { ...item, [key]: text } : item];
}

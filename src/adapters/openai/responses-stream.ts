import { isObject, type JsonObject } from "../../json.js";
import { type Assembler, append, laterReason } from "../common/stream.js";
import type { Found } from "../common/turn.js";
import { fields, objects, tokens, word } from "../common/wire.js";
import { foundIn, isCall, textKey } from "./responses-items.js";

interface Slot {
  item: JsonObject;
  isDone: boolean;
  /** A call's arguments or a message's text, as its deltas spell it. */
  text?: string;
}

const ONLY_CLOSERS = /^[\s"\]}]+$/;

export class ResponsesAssembler implements Assembler {
  private readonly slots: Slot[] = [];
  private readonly byIndex = new Map<unknown, Slot>();
  private readonly byId = new Map<unknown, Slot>();
  private response: JsonObject = {};
  private status: string | null = null;

  add(event: JsonObject): boolean {
    const type = word(event.type) ?? "";
    if (isObject(event.response)) this.response = event.response;
    switch (type) {
      case "response.output_item.added":
        this.open(fields(event.item), event.output_index);
        break;
      case "response.function_call_arguments.delta":
      case "response.custom_tool_call_input.delta":
      case "response.output_text.delta":
        append((this.find(event.output_index, event.item_id) ?? {}) as JsonObject, "text", event.delta);
        break;
      case "response.function_call_arguments.done":
      case "response.custom_tool_call_input.done": {
        const slot = this.find(event.output_index, event.item_id);
        if (slot) slot.item = { ...slot.item, [textKey(slot.item)]: event[textKey(slot.item)] };
        break;
      }
      case "response.output_item.done":
        this.close(fields(event.item), event.output_index, false);
        break;
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        for (const [index, item] of objects(this.response.output).entries()) this.close(item, index, true);
        // Either can carry the bad news.
        this.status = laterReason(
          laterReason(this.status, type.slice("response.".length)),
          this.response.status,
        );
        break;
      case "error":
        this.status = "error";
    }
    return type.startsWith("response.") || type === "error";
  }

  get maxOutputTokens(): number | undefined {
    return tokens(this.response.max_output_tokens) || undefined;
  }

  finish(): Found {
    return foundIn(this.slots.flatMap(itemOf), this.response, this.status);
  }

  /** Ids can repeat and, behind some gateways, change with each event, so the index comes first. */
  private find(index: unknown, id: unknown): Slot | undefined {
    const indexed = this.byIndex.get(index);
    return indexed && indexed.item.id === id ? indexed : (this.byId.get(id) ?? indexed);
  }

  private open(item: JsonObject, index: unknown): Slot {
    const slot: Slot = { item, isDone: false };
    this.slots.push(slot);
    this.byIndex.set(index, slot);
    if (item.id) this.byId.set(item.id, slot);
    return slot;
  }

  private close(item: JsonObject, index: unknown, isFinal: boolean): void {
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
    slot.isDone = true;
  }
}

/** An item that never finished is kept only if it is a call, which needs its answer, or text. */
function itemOf({ item, isDone, text }: Slot): JsonObject[] {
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
